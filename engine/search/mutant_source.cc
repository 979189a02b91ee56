#include "engine/search/mutant_source.h"

#include <algorithm>

#include "engine/base/log.h"
#include "engine/base/sanitizer.h"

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

Mutator* active_mutator;  // For LLVMFuzzerMutate, which is given no context.

}  // namespace

MutantSource::MutantSource(const Options& options, Random& random,
                           EditSources& sources, Executor& executor,
                           CoverageMap& coverage, const InputFormat* format)
    : options_(options),
      random_(random),
      sources_(sources),
      executor_(executor),
      coverage_(coverage),
      format_(format),
      has_others_(HasCustomMutator() || LLVMFuzzerCustomCrossOver != nullptr ||
                  format != nullptr),
      // Seeds in a custom mutator's format are no use as donors to its parts.
      mutator_({.cross_over = !HasCustomMutator() && options.cross_over != 0,
                .only_ascii = options.only_ascii != 0,
                .max_stack = static_cast<size_t>(
                    ValueOr(options.mutate_depth, Mutator::kMaxStack)),
                .tuning = options.tuning},
               random, sources) {
  active_mutator = &mutator_;
}

MutantSource::~MutantSource() { active_mutator = nullptr; }

bool MutantSource::allows_byte_edits() const { return !HasCustomMutator(); }

void MutantSource::BeginTurn(absl::string_view parent, size_t focus,
                             size_t limit) {
  edits_in_a_row_ = 0;
  limit_ = limit;
  if (buffer_.size() < limit) buffer_.resize(limit);
  mutator_.BeginTurn(parent, focus);
}

bool MutantSource::MakeOtherwise(absl::string_view parent) {
  const bool can_cross = LLVMFuzzerCustomCrossOver != nullptr &&
                         sources_.donors != nullptr &&
                         !sources_.donors->empty();
  if (!HasCustomMutator() && !(can_cross && random_.OneIn(8))) {
    if (format_ == nullptr || !options_.tuning.value_edits ||
        options_.only_ascii != 0)
      return false;
    const std::optional<std::string> edited =
        format_->Edit(parent, sources_, random_);
    if (!edited) return false;
    label_ = "1 EditValue-";
    const size_t asked = options_.max_len > 0
                             ? 0
                             : std::min(format_->longest(),
                                        executor_.channel().inputs.capacity());
    size_ = std::min(edited->size(), std::max(limit_, asked));
    if (buffer_.size() < size_) buffer_.resize(size_);
    edited->copy(reinterpret_cast<char*>(buffer_.data()), size_);
    return true;
  }
  const int64_t depth = HasCustomMutator()
                            ? ValueOr(options_.mutate_depth, kCustomEditsInARow)
                            : 1;
  if (edits_in_a_row_++ % depth == 0) size_ = Load(parent);
  // If the harness keeps declining, the input runs as it is.
  for (int tries = 0; tries < kMaxCustomTries; ++tries) {
    const bool crosses_over =
        can_cross && (!HasCustomMutator() || random_.OneIn(2));
    label_ = crosses_over ? "1 CustomCrossOver-" : "1 Custom-";
    if (const size_t size = CallHarness(crosses_over); size > 0) {
      size_ = size;
      break;
    }
    size_ = Load(parent);
  }
  coverage_.ClearCounters();  // The harness's mutator is instrumented too.
  if (options_.only_ascii != 0) ForceAscii(buffer_.data(), size_);
  return true;
}

std::string MutantSource::Reward(bool found_edge) {
  edits_in_a_row_ = 0;
  if (label_ != nullptr) return label_;
  mutator_.Reward(found_edge);
  return mutator_.DescribeLast();
}

size_t MutantSource::CallHarness(bool crosses_over) {
  fuzzer::CustomCall call = {};
  call.first_size = size_;
  call.out = buffer_.data();
  call.limit = limit_;
  call.seed = random_.Next();
  std::string first;
  if (crosses_over) {
    first = std::string(bytes());
    const std::string& second = random_.Pick(*sources_.donors);
    call.first = reinterpret_cast<const uint8_t*>(first.data());
    call.second = reinterpret_cast<const uint8_t*>(second.data());
    call.second_size = second.size();
    CallIfLinked(__msan_unpoison, call.first, call.first_size);
    CallIfLinked(__msan_unpoison, call.second, call.second_size);
  }
  CallIfLinked(__msan_unpoison, buffer_.data(), size_);
  executor_.RunCustomMutator(bytes(), call.seed, fuzzer::CallCustomCode, &call);
  if (call.result > limit_) {
    Log("ERROR: %s returned %d, but its buffer holds %d bytes; it must keep "
        "to its size limit\n",
        crosses_over ? "LLVMFuzzerCustomCrossOver" : "LLVMFuzzerCustomMutator",
        call.result, limit_);
    fuzzer::FinishWorker(executor_.channel(), ExitStatus::Unfinished());
  }
  return call.result;
}

bool HasCustomMutator() { return LLVMFuzzerCustomMutator != nullptr; }

size_t MutateForHarness(uint8_t* data, size_t size, size_t limit) {
  Mutator*& mutator = active_mutator;
  if (mutator == nullptr) {  // Called from the target, in a replay.
    mutator = new Mutator({}, *new Random(1), *new EditSources());
  }
  size = mutator->MutateValue(data, size, limit);
  CallIfLinked(__msan_unpoison, data, size);
  return size;
}

}  // namespace cerebro
