#include "engine/exec/executor.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>

#include "analyzer/binary/machine_code.h"
#include "engine/base/arena.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/exec/trailer.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/function_entries.h"
#include "sancov-hooks/library_gate.h"
#include "sancov-hooks/modules.h"

namespace fuzzer {
namespace {

// Called through CallUserCode(), as reports show where the input was allocated
// and freed.
void AllocateInput(uint8_t** block, size_t size) {
  *block = static_cast<uint8_t*>(malloc(size));
  asm volatile("");  // No tail call: this frame explains the report.
}

void FreeInput(uint8_t* block) {
  free(block);
  asm volatile("");
}

}  // namespace
}  // namespace fuzzer

namespace cerebro {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
// After so many checks in vain, the next waits for this part of all runs.
constexpr int kMaxCleanLeakChecks = 1000;
constexpr uint64_t kRunsPerLeakPause = 4;
// Behind the input there are zeros, so that what a read past its end gets does
// not depend on earlier inputs.
constexpr size_t kZerosBehindInput = 64;
constexpr size_t kCheckedAtEachEnd = 32;

template <typename T>
uintptr_t Word(T* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

bool IsIntact(const uint8_t* copy, absl::string_view input) {
  if (input.size() <= kCheckedAtEachEnd) {
    return std::memcmp(copy, input.data(), input.size()) == 0;
  }
  const size_t tail = input.size() - kCheckedAtEachEnd;
  return std::memcmp(copy, input.data(), kCheckedAtEachEnd) == 0 &&
         std::memcmp(copy + tail, input.data() + tail, kCheckedAtEachEnd) == 0;
}

// With no sanitizer, a write there would have corrupted libFuzzer's heap.
bool AreZerosIntact(const uint8_t* zeros) {
  uint64_t words[kZerosBehindInput / sizeof(uint64_t)];
  std::memcpy(words, zeros, sizeof(words));
  return std::reduce(std::begin(words), std::end(words), uint64_t{0},
                     std::bit_or()) == 0;
}

}  // namespace

Executor::Executor(TargetFunction target, Channel& channel,
                   const Options& options)
    : target_(target),
      channel_(channel),
      options_(options),
      exact_blocks_(SanitizerOwnsHeap()),
      detect_leaks_(options.detect_leaks &&
                    __lsan_do_recoverable_leak_check != nullptr),
      policy_(channel, options.handlers.limits, options.fast_heap),
      buffer_(4096) {
  fuzzer::InstallCrashHandlers(channel, options.handlers);
  fuzzer::InstallAllocationHooks(channel, options.handlers.limits);
  hooks::library_gate.Close();
  channel.peak_rss_bytes = OwnPeakRssBytes();
  channel.phase = Phase::kEngine;
}

inline void Executor::Publish(absl::string_view input) {
  if ((channel_.attention.load(kRelaxed) & kEndingBegun) != 0) {
    fuzzer::WaitForEnd();
  }
  if (input.size() > largest_input_) {
    largest_input_ = input.size();
    if (!exact_blocks_ && input.size() + kZerosBehindInput > buffer_.size()) {
      buffer_ = std::vector<uint8_t>(input.size() + input.size() / 8 +
                                     kZerosBehindInput);
    }
    NoteEngineMemory();
  }
  channel_.inputs.Put(input);
}

inline void Executor::EnterUserCode(Phase phase) {
  channel_.calls.store(++calls_, kRelaxed);
  channel_.phase.store(phase, std::memory_order_release);
  hooks::library_gate.Open();
  LeaveEngineCode();
  CallIfLinked(__msan_unpoison_param, 8);
}

inline void Executor::LeaveUserCode() {
  // A child of the target that returns to us must not fuzz on beside us.
  if (fuzzer::is_forked_child) _exit(0);
  EnterEngineCode();
  hooks::library_gate.Close();
}

inline void Executor::FollowPolicy(Origin origin) {
  if (!policy_.NeedsSwitch(origin)) return;
  // If glibc finds its heap corrupted, that is the target's doing.
  channel_.phase = Phase::kTarget;
  policy_.Switch();
}

Executor::Result Executor::Run(absl::string_view input, uint8_t hook_mode,
                               Origin origin) {
  FollowPolicy(origin_ = origin);
  Publish(input);
  input = channel_.input();
  channel_.runs.store(++runs_, kRelaxed);
  input.remove_suffix(channel_.trailer_size);
  const Result result = Call(input, hook_mode, /*fills_blocks=*/false);
  channel_.inputs.Commit();
  if (!input.empty())
    (result.accepted ? channel_.has_accepted : channel_.has_rejected)
        .store(true, kRelaxed);
  return result;
}

// Until the heap is as in a search: its blocks are reused, and not zeros.
void Executor::RepeatOnFastHeap(absl::string_view input) {
  const int64_t end = NowMicros() + kMicrosPerSecond;
  Publish(input);
  for (int i = 0;
       i < kTrailerRuns && NowMicros() < end && policy_.ForceFastHeap(); ++i)
    Call(BodyOf(input), 0, /*fills_blocks=*/true);
  FollowPolicy(Origin::kGiven);
}

inline Executor::Result Executor::Call(absl::string_view input,
                                       uint8_t hook_mode, bool fills_blocks) {
  FastHeap* const heap = policy_.fast_heap();
  if (heap != nullptr) heap->BeginRun(fills_blocks);
  fuzzer::allocation_balance = 0;
  uint8_t* copy = buffer_.data();
  if (exact_blocks_) {
    fuzzer::CallUserCode(Word(&copy), input.size(),
                         Word(fuzzer::AllocateInput));
    CallIfLinked(__msan_unpoison, copy, input.size());
  } else {
    // One store of a fixed size is enough for most runs, and needs no call.
    std::memset(copy + input.size(), 0, kZerosBehindInput);
    if (buffer_used_ > input.size() + kZerosBehindInput)
      std::memset(copy + input.size(), 0, buffer_used_ - input.size());
    buffer_used_ = input.size();
  }
  std::memcpy(copy, input.data(), input.size());
  fuzzer::targets_input = {reinterpret_cast<char*>(copy), input.size()};
  ++hooks::run_stamp;

  EnterUserCode(Phase::kTarget);
  // Aligns this whole frame, so that its distance from the target's is the same
  // wherever the stack starts.
  alignas(128) volatile char anchor = 0;
  const uintptr_t stack_top = Word(&anchor);
  __sancov_lowest_stack = stack_top - least_stack_bytes_;
  hooks::SetMode(hook_mode);
  const int result =
      fuzzer::CallUserCode(Word(copy), input.size(), Word(target_));
  hooks::SetMode(0);
  const size_t stack_bytes = stack_top - __sancov_lowest_stack;
  LeaveUserCode();

  if (!IsIntact(copy, input) ||
      !(exact_blocks_ || AreZerosIntact(copy + input.size()))) {
    fuzzer::CallUserCode(static_cast<uintptr_t>(Ending::kOverwroteInput), 0,
                         Word(fuzzer::EndWorker));
  }
  if (exact_blocks_)
    fuzzer::CallUserCode(Word(copy), 0, Word(fuzzer::FreeInput));
  int64_t balance = fuzzer::allocation_balance;
  if (heap != nullptr) balance += heap->EndRun();
  suspects_leak_ = detect_leaks_ && balance > 0;
  channel_.phase.store(Phase::kEngine, kRelaxed);
  return {result != -1, stack_bytes};
}

void Executor::RunAgain(absl::string_view input) {
  --runs_;
  Run(input, 0, Origin::kGiven);
}

// The last input again, with blocks that LeakSanitizer ignores.
void Executor::RunUnwatched(Origin origin) {
  CallIfLinked(__lsan_disable);
  --runs_;
  Run(channel_.input(), 0, origin);
  CallIfLinked(__lsan_enable);
}

// A plain run's blocks have their whole stacks, so they stand in for those of
// the fast heap. What it does not allocate again is left to a later check.
void Executor::CheckForLeak(bool rerun_first) {
  FastHeap* const heap = policy_.fast_heap();
  if (heap == nullptr) return AskLeakSanitizer(rerun_first);
  heap->HideSurvivors(true);
  if (rerun_first) RunUnwatched(Origin::kMutant);
  if (suspects_leak_) RunAgain(channel_.input());
  if (suspects_leak_) {
    AskLeakSanitizer(rerun_first);
  } else {
    channel_.inputs.Keep(channel_.input());
  }
  heap->HideSurvivors(false);
}

void Executor::AskLeakSanitizer(bool rerun_first) {
  if (rerun_first) {
    RunUnwatched(Origin::kGiven);
    if (!suspects_leak_) return;
  }
  ClearSpareRegisters();
  if (CallIfLinked(__lsan_do_recoverable_leak_check) != 0) {
    fuzzer::EndWorker(Ending::kLeak);
  }
  if (++clean_leak_checks_ < kMaxCleanLeakChecks) return;
  next_leak_check_ = runs_ + runs_ / kRunsPerLeakPause;
  if (clean_leak_checks_ == kMaxCleanLeakChecks) {
    Log("INFO: libFuzzer disabled leak detection after every mutation.\n"
        "      The target keeps memory between runs without leaking it. Leaks "
        "are now\n"
        "      looked for after an input with new coverage, and now and "
        "then.\n");
  }
}

void Executor::RunCustomMutator(absl::string_view input, uint32_t seed,
                                void (*function)(void*), void* argument) {
  Publish(input);
  channel_.mutator_seed.store(seed, kRelaxed);
  EnterUserCode(Phase::kCustomMutator);
  fuzzer::CallUserCode(Word(argument), 0, Word(function));
  LeaveUserCode();
  channel_.phase.store(Phase::kEngine, kRelaxed);
}

bool Executor::Attend() {
  const uint8_t attention = channel_.attention.fetch_and(~kTick);
  if ((attention & kEndingBegun) != 0) fuzzer::WaitForEnd();
  if ((attention & kInterrupt) != 0) fuzzer::EndWorker(Ending::kInterrupted);
  CheckPeakMemory();
  PurgeAllocator();
  return (attention & (kStop | kStopRequested)) == 0;
}

// The input is in memory twice more: in the channel, and for the target.
void Executor::NoteEngineMemory() {
  channel_.engine_bytes = arena::PeakBytes() +
                          (exact_blocks_ ? 2 : 1) * largest_input_ +
                          channel_.inputs.history_bytes() +
                          channel_.fleet_bytes + policy_.held_bytes();
}

// The watcher sees only the present. This catches a peak between its looks.
void Executor::CheckPeakMemory() {
  NoteEngineMemory();
  const auto limit_mb = static_cast<uint64_t>(options_.handlers.limits.rss_mb);
  const uint64_t allowed = (limit_mb << 20) + channel_.engine_bytes;
  if (limit_mb == 0 || UsagePeakBytes() <= allowed) return;
  if (const uint64_t peak = OwnPeakRssBytes(); peak > allowed) {
    fuzzer::EndWorker(Ending::kRssLimit,
                      (peak - channel_.engine_bytes + (1 << 20) - 1) >> 20);
  }
}

void Executor::PurgeAllocator() {
  if (__sanitizer_purge_allocator == nullptr ||
      options_.purge_interval_seconds < 0 || NowMicros() < next_purge_micros_) {
    return;
  }
  const auto limit_mb = static_cast<uint64_t>(options_.handlers.limits.rss_mb);
  if (limit_mb == 0 ||
      ReadProcessState(getpid()).rss_bytes >> 20 > limit_mb / 2) {
    CallIfLinked(__sanitizer_purge_allocator);
  }
  next_purge_micros_ =
      NowMicros() + options_.purge_interval_seconds * kMicrosPerSecond;
}

}  // namespace cerebro
