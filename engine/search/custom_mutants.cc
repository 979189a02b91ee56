// Mutants from the harness's own mutator and cross-over.

#include "engine/base/log.h"
#include "engine/exec/sanitizer.h"
#include "engine/search/builtin_mutants.h"
#include "engine/search/format_mutants.h"

extern "C" {
__attribute__((weak)) size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                     size_t limit,
                                                     unsigned seed);
__attribute__((weak)) size_t LLVMFuzzerCustomCrossOver(
    const uint8_t* first, size_t first_size, const uint8_t* second,
    size_t second_size, uint8_t* out, size_t limit, unsigned seed);
}

namespace fuzzer {
namespace {

struct CustomCall {
  const uint8_t* first;  // Null for the mutator, which works on `out`.
  size_t first_size;
  const uint8_t* second;
  size_t second_size;
  uint8_t* out;
  size_t limit;
  unsigned seed;
  size_t result;
};

void CallCustomCode(void* argument) {
  CustomCall& call = *static_cast<CustomCall*>(argument);
  call.result = call.first == nullptr
                    ? LLVMFuzzerCustomMutator(call.out, call.first_size,
                                              call.limit, call.seed)
                    : LLVMFuzzerCustomCrossOver(
                          call.first, call.first_size, call.second,
                          call.second_size, call.out, call.limit, call.seed);
}

}  // namespace
}  // namespace fuzzer

namespace cerebro {
namespace {

constexpr int64_t kCustomEditsInARow = 5;  // libFuzzer's -mutate_depth.
constexpr int kMaxCustomTries = 100;

class CustomMutants : public BuiltinMutants {
 public:
  // Seeds in a custom mutator's format are no use as donors to its parts.
  explicit CustomMutants(const Context& context)
      : BuiltinMutants(context, /*splices=*/!HasCustomMutator()) {}

  void BeginTurn(absl::string_view parent, size_t focus,
                 size_t limit) override {
    edits_in_a_row_ = 0;
    BuiltinMutants::BeginTurn(parent, focus, limit);
  }

  Mutant Make(absl::string_view parent) override {
    const std::vector<std::string>* donors = context_.sources.donors;
    const bool can_cross = LLVMFuzzerCustomCrossOver != nullptr &&
                           donors != nullptr && !donors->empty();
    label_ = nullptr;
    if (!HasCustomMutator() && !(can_cross && context_.random.OneIn(8))) {
      return BuiltinMutants::Make(parent);
    }
    const int64_t depth =
        HasCustomMutator()
            ? ValueOr(context_.options.mutate_depth, kCustomEditsInARow)
            : 1;
    if (edits_in_a_row_++ % depth == 0) size_ = Load(parent);
    // If the harness keeps declining, the input runs as it is.
    for (int tries = 0; tries < kMaxCustomTries; ++tries) {
      const bool crosses_over =
          can_cross && (!HasCustomMutator() || context_.random.OneIn(2));
      label_ = crosses_over ? "1 CustomCrossOver-" : "1 Custom-";
      if (const size_t size = Call(crosses_over); size > 0) {
        size_ = size;
        break;
      }
      size_ = Load(parent);
    }
    context_.coverage
        .ClearCounters();  // The harness's mutator is instrumented too.
    if (context_.options.only_ascii != 0) ForceAscii(buffer_.data(), size_);
    return {bytes(), Edit::kNoFocus};
  }

  std::string Reward(bool found_edge) override {
    edits_in_a_row_ = 0;
    return label_ != nullptr ? label_ : BuiltinMutants::Reward(found_edge);
  }

  bool allows_byte_edits() const override { return !HasCustomMutator(); }

 private:
  size_t Call(bool crosses_over) {
    fuzzer::CustomCall call = {};
    call.first_size = size_;
    call.out = buffer_.data();
    call.limit = limit_;
    call.seed = context_.random.Next();
    std::string first;
    if (crosses_over) {
      first = std::string(bytes());
      const std::string& second =
          context_.random.Pick(*context_.sources.donors);
      call.first = reinterpret_cast<const uint8_t*>(first.data());
      call.second = reinterpret_cast<const uint8_t*>(second.data());
      call.second_size = second.size();
      CallIfLinked(__msan_unpoison, call.first, call.first_size);
      CallIfLinked(__msan_unpoison, call.second, call.second_size);
    }
    CallIfLinked(__msan_unpoison, buffer_.data(), size_);
    context_.executor.RunCustomMutator(bytes(), call.seed,
                                       fuzzer::CallCustomCode, &call);
    if (call.result > limit_) {
      Log("ERROR: %s returned %d, but its buffer holds %d bytes; it must keep "
          "to its size limit\n",
          crosses_over ? "LLVMFuzzerCustomCrossOver"
                       : "LLVMFuzzerCustomMutator",
          call.result, limit_);
      fuzzer::FinishWorker(context_.executor.channel(),
                           ExitStatus::Unfinished());
    }
    return call.result;
  }

  int64_t edits_in_a_row_ = 0;   // A custom mutator builds on its last result.
  const char* label_ = nullptr;  // Null if the last mutant is a built-in one.
};

}  // namespace

bool HasCustomMutator() { return LLVMFuzzerCustomMutator != nullptr; }

std::unique_ptr<MutantSource> MakeMutantSource(
    const MutantSource::Context& context) {
  if (HasCustomMutator() || LLVMFuzzerCustomCrossOver != nullptr) {
    return std::make_unique<CustomMutants>(context);
  }
  if (context.format != nullptr && context.options.tuning.value_edits)
    return std::make_unique<FormatMutants>(context);
  return std::make_unique<BuiltinMutants>(context, /*splices=*/true);
}

size_t MutateForHarness(uint8_t* data, size_t size, size_t limit) {
  Mutator*& mutator = BuiltinMutants::active;
  if (mutator == nullptr) {  // Called from the target, in a replay.
    mutator = new Mutator({}, *new Random(1), *new EditSources());
  }
  size = mutator->MutateValue(data, size, limit);
  CallIfLinked(__msan_unpoison, data, size);
  return size;
}

}  // namespace cerebro
