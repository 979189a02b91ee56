// Disassembles the functions that seeds run, a few at a time. That gives
// tokens, and what lies behind each branch of the frontier.

#include <algorithm>
#include <utility>

#include "analyzer/binary/code_constants.h"
#include "analyzer/binary/machine_code.h"
#include "engine/search/block_worth.h"
#include "engine/search/stage.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

// So much code may be read at once, and then a byte for so much counted cost of
// the runs: about a fiftieth of the time.
constexpr double kFreeBytes = 16 << 10;
constexpr double kCostPerByte = 2000;

constexpr size_t kMaxWholeValues = 1024;

// A worker that soon dies does not pay for them.
constexpr uint64_t kRunsUntilStartUpStrings = 2048;

template <typename T>
void AddNew(const std::vector<T>& values, std::vector<T>& known) {
  for (const T& value : values) {
    if (known.size() < kMaxWholeValues &&
        std::count(known.begin(), known.end(), value) == 0)
      known.push_back(value);
  }
}

class ReadStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (visit.stream != Visit::kWhole) return;
    if (options.tuning.start_up_strings &&
        evaluator.runs() >= kRunsUntilStartUpStrings)
      state.LearnStartUpStrings();
    const BinaryModel& binary = state.program.binary();
    Corpus::Seed& seed = state.corpus.seed(visit.seed);
    if (seed.edges_at_weighing == state.coverage.covered_edges()) return;
    seed.edges_at_weighing = state.coverage.covered_edges();
    FunctionId last = kNoFunction;
    for (const Feature claim : seed.claims) {
      const FunctionId id = binary.FunctionOfEdge(CounterOf(claim));
      if (id == kNoFunction || id == std::exchange(last, id)) continue;
      Read(id);
      const auto known = state.code.functions.find(id);
      if (known != state.code.functions.end()) {
        Weigh(known->second);
      } else {
        seed.edges_at_weighing = 0;
      }
    }
  }

  void OnTurnEnd(const Turn& turn, uint64_t runs) override {
    bytes_left_ += runs * (state.scheduler.Cost(turn.seed) / kCostPerByte);
  }

 private:
  void Read(FunctionId id) {
    if (bytes_left_ <= 0 || state.code.functions.contains(id)) return;
    const BinaryModel& binary = state.program.binary();
    const ProgramFunction& function = binary.program().functions[id];
    KnownCode::Function& known = state.code.functions[id];
    const hooks::LoadedObject object = hooks::StayingObjectAt(function.address);
    if (IsSupportCode(function) ||
        !IsReadable(object, function.address, function.code_size))
      return;
    bytes_left_ -= function.code_size;
    const std::vector<Instruction> code =
        Disassemble(function.address, function.code_size);
    known.graph = BuildBlockGraph(binary, id, code);
    if (options.use_cmp == 0) return;
    if (options.tuning.code_constants) {
      for (const std::string& token : HooklessConstants(object, code))
        state.sources.vocabulary.Add(Vocabulary::kCode, token);
    }
    if (mutants.format() != nullptr && options.tuning.code_constants) {
      AddNew(FloatConstants(object, code), state.sources.floats);
      AddNew(WholeLiterals(object, code), state.sources.literals);
    }
  }

  void Weigh(KnownCode::Function& known) const {
    if (options.schedule != Schedule::kCerebro ||
        !options.tuning.block_potential)
      return;
    const std::vector<BlockGraph::Node>& nodes = known.graph.nodes;
    if (std::exchange(known.edges_at_weighing,
                      state.coverage.covered_edges()) ==
        state.coverage.covered_edges())
      return;
    std::vector<bool> is_covered(nodes.size());
    size_t covered = 0;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (!state.coverage.WasEdgeCovered(nodes[i].edge)) continue;
      is_covered[i] = true;
      ++covered;
    }
    // A large function is weighed again only once it has changed by a part.
    if (covered <= known.weighed_with + known.weighed_with / 64) return;
    known.weighed_with = covered;
    const std::vector<float> worths = BlockWorths(
        known.graph, is_covered,
        [this](FunctionId id) { return state.scheduler.UncoveredBelow(id); },
        options.tuning.sanitizer_checks);
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (is_covered[i]) state.scheduler.SetWorth(nodes[i].edge, worths[i]);
    }
  }

  double bytes_left_ = kFreeBytes;
};

}  // namespace

std::unique_ptr<Stage> MakeReadStage(const Search& search) {
  return std::make_unique<ReadStage>(search);
}

}  // namespace cerebro
