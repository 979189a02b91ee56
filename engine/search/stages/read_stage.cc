// Disassembles the functions that seeds run, for the constants that no hook
// shows.

#include "absl/container/flat_hash_set.h"
#include "analyzer/binary/code_constants.h"
#include "analyzer/binary/machine_code.h"
#include "engine/search/deterministic_stage.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

constexpr Ticks kCostPerByte = 40;
constexpr size_t kMaxWholeValues = 1024;

template <typename T>
void AddNew(const std::vector<T>& values, std::vector<T>& known) {
  for (const T& value : values) {
    if (known.size() < kMaxWholeValues &&
        std::count(known.begin(), known.end(), value) == 0)
      known.push_back(value);
  }
}

class ReadStage : public DeterministicStage {
 public:
  explicit ReadStage(const Search& search)
      : DeterministicStage(search, StageId::read,
                           {.prior = 0.03, .floor = 1, .runs = 4096}) {}

 private:
  void Examine(Subject& subject) override {
    const BinaryModel& binary = state.program.binary();
    for (const Feature feature :
         state.corpus.seed(subject.id.seed).unique_features) {
      const FunctionId id = binary.FunctionOfEdge(CounterOf(feature));
      if (id != kNoFunction && slice.GoesOn() && read_.insert(id).second)
        Read(binary.program().functions[id]);
    }
  }

  void Read(const ProgramFunction& function) {
    const hooks::LoadedObject object = hooks::StayingObjectAt(function.address);
    if (IsSupportCode(function) ||
        !IsReadable(object, function.address, function.code_size))
      return;
    const std::vector<Instruction> code =
        Disassemble(function.address, function.code_size);
    for (const std::string& token : HooklessConstants(object, code))
      state.sources.dictionary.Add(Dictionary::kCode, token);
    if (mutants.format() != nullptr) {
      AddNew(FloatConstants(object, code), state.sources.floats);
      AddNew(WholeLiterals(object, code), state.sources.literals);
    }
    slice.runner.Count(kCostPerByte * function.code_size);
    slice.runner.Lap();
  }

  absl::flat_hash_set<FunctionId> read_;
};

}  // namespace

std::unique_ptr<Stage> MakeReadStage(const Search& search) {
  return MakeIf<ReadStage>(
      search.options.tuning.code_constants && search.options.use_cmp != 0,
      search);
}

}  // namespace cerebro
