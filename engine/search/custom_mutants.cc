#include "engine/search/custom_mutants.h"

#include <algorithm>

#include "engine/base/log.h"
#include "engine/exec/sanitizer.h"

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

Mutator* active_mutator;

}  // namespace

bool HasCustomMutator() { return LLVMFuzzerCustomMutator != nullptr; }

size_t MutateForHarness(uint8_t* data, size_t size, size_t limit) {
  if (active_mutator == nullptr) {  // Called from the target, in a replay.
    active_mutator = new Mutator({}, *new Random(1), *new EditSources());
  }
  size = active_mutator->Mutate(data, size, limit);
  CallIfLinked(__msan_unpoison, data, size);
  return size;
}

MutantMaker::MutantMaker(const Options& options, Random& random,
                         EditSources& sources, Executor& executor,
                         CoverageMap& coverage)
    : options_(options),
      random_(random),
      sources_(sources),
      executor_(executor),
      coverage_(coverage),
      // Seeds in a custom mutator's format are no use as donors to its parts.
      mutator_({.cross_over = options.cross_over != 0 && !HasCustomMutator(),
                .only_ascii = options.only_ascii != 0,
                .max_stack = static_cast<size_t>(
                    ValueOr(options.mutate_depth, Mutator::kMaxStack))},
               random, sources),
      has_custom_code_(HasCustomMutator() ||
                       LLVMFuzzerCustomCrossOver != nullptr) {
  active_mutator = &mutator_;
}

MutantMaker::~MutantMaker() { active_mutator = nullptr; }

void MutantMaker::BeginTurn(absl::string_view parent, size_t focus,
                            size_t limit) {
  limit_ = limit;
  if (buffer_.size() < limit) buffer_.resize(limit);
  edits_in_a_row_ = 0;
  mutator_.BeginTurn(parent, focus);
}

std::string MutantMaker::Reward(bool found_edge) {
  edits_in_a_row_ = 0;
  if (custom_label_ != nullptr) return custom_label_;
  mutator_.Reward(found_edge);
  return mutator_.DescribeLast();
}

bool MutantMaker::MakeCustom(absl::string_view parent) {
  const bool can_cross = LLVMFuzzerCustomCrossOver != nullptr &&
                         sources_.donors != nullptr &&
                         !sources_.donors->empty();
  custom_label_ = nullptr;
  if (!HasCustomMutator() && !(can_cross && random_.OneIn(8))) return false;

  const int64_t depth = HasCustomMutator()
                            ? ValueOr(options_.mutate_depth, kCustomEditsInARow)
                            : 1;
  if (edits_in_a_row_++ % depth == 0) size_ = Load(parent);
  // If the harness keeps declining, the input runs as it is.
  for (int tries = 0; tries < kMaxCustomTries; ++tries) {
    const bool crosses_over =
        can_cross && (!HasCustomMutator() || random_.OneIn(2));
    custom_label_ = crosses_over ? "1 CustomCrossOver-" : "1 Custom-";
    if (const size_t size = CallCustom(crosses_over); size > 0) {
      size_ = size;
      break;
    }
    size_ = Load(parent);
  }
  coverage_.ClearCounters();  // The harness's mutator is instrumented too.
  if (options_.only_ascii != 0) ForceAscii(buffer_.data(), size_);
  return true;
}

size_t MutantMaker::CallCustom(bool crosses_over) {
  fuzzer::CustomCall call = {};
  call.first_size = size_;
  call.out = buffer_.data();
  call.limit = limit_;
  call.seed = random_.Next();
  std::string first;
  if (crosses_over) {
    first = std::string(mutant());
    const std::string& second = random_.Pick(*sources_.donors);
    call.first = reinterpret_cast<const uint8_t*>(first.data());
    call.second = reinterpret_cast<const uint8_t*>(second.data());
    call.second_size = second.size();
    CallIfLinked(__msan_unpoison, call.first, call.first_size);
    CallIfLinked(__msan_unpoison, call.second, call.second_size);
  }
  CallIfLinked(__msan_unpoison, buffer_.data(), size_);
  executor_.RunCustomMutator(mutant(), fuzzer::CallCustomCode, &call);
  if (call.result > limit_) {
    Log("ERROR: %s returned %d, but its buffer holds %d bytes; it must keep "
        "to its size limit\n",
        crosses_over ? "LLVMFuzzerCustomCrossOver" : "LLVMFuzzerCustomMutator",
        call.result, limit_);
    fuzzer::FinishWorker(executor_.channel(), kExitUsageError);
  }
  return call.result;
}

}  // namespace cerebro
