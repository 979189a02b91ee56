#include "engine/detect/growth/profile.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "engine/base/clock.h"
#include "engine/base/thread_timer.h"
#include "engine/detect/symbols.h"
#include "engine/detect/taps.h"
#include "engine/exec/stack_trace.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

struct Sample {
  uintptr_t pcs[24];
  size_t size;
  bool is_allocating;
};

constexpr size_t kMaxSamples = 4096;

Sample* samples;
size_t sample_count;
size_t handler_frames;

void TakeSample(int) {
  if (sample_count == kMaxSamples) return;
  const int error = errno;
  Sample& sample = samples[sample_count++];
  sample.size = Unwind(absl::MakeSpan(sample.pcs));
  sample.is_allocating = cerebro::IsAllocating();
  if (handler_frames == 0)
    handler_frames =
        std::ranges::find(sample.pcs, InterruptedPc()) - sample.pcs;
  errno = error;
}

}  // namespace
}  // namespace fuzzer

namespace cerebro {
namespace {

using fuzzer::Sample;
using Stack = absl::Span<const uintptr_t>;

constexpr int64_t kIntervalMicros = 1000;
constexpr size_t kLeastSamples = 16;
// Code that runs a linear number of times has far less.
constexpr double kLeastShareOfLoop = 0.06;

void SampleDuring(absl::FunctionRef<void()> work) {
  const int number = VerdictSignal() - 1;
  struct sigaction action = {};
  action.sa_handler = fuzzer::TakeSample;
  action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(number, &action, nullptr);
  // A timer of the thread's own time cuts no sleep short, but is coarse.
  const int timer = CreateThreadTimer(CLOCK_THREAD_CPUTIME_ID, number);
  StartTimer(timer, kIntervalMicros, /*repeats=*/true);
  work();
  syscall(SYS_timer_delete, timer);
}

class Places {
 public:
  struct Place {
    uintptr_t function;
    bool is_targets;
    bool is_sanitizers;
  };

  const Place& Of(uintptr_t pc) {
    const auto [entry, is_new] = places_.try_emplace(pc);
    if (!is_new) return entry->second;
    const CodePlace place = CodePlace::Of(pc);
    const bool is_sanitizers = place.IsSanitizers();
    return entry->second = {
               place.function,
               !is_sanitizers && !place.IsInLibc() && !place.IsEngines(),
               // It stands in for libc's.
               is_sanitizers &&
                   !absl::StrContains(place.name, "internal_memmove")};
  }

 private:
  absl::flat_hash_map<uintptr_t, Place> places_;
};

// A function that takes a fair share itself runs more than a linear number of
// times. Of those, the one that is most often on the stack holds the loop.
std::vector<uintptr_t> LoopOf(const std::vector<Stack>& stacks,
                              Places& places) {
  struct Count {
    size_t within = 0;
    size_t itself = 0;
  };
  std::map<uintptr_t, Count> counts;
  for (const Stack stack : stacks) {
    ++counts[places.Of(stack[0]).function].itself;
    std::set<uintptr_t> functions;
    for (const uintptr_t pc : stack) functions.insert(places.Of(pc).function);
    for (const uintptr_t function : functions) ++counts[function].within;
  }
  const uintptr_t loop =
      std::ranges::max_element(counts, {}, [&](const auto& it) {
        const Count& count = it.second;
        return std::tuple(count.itself >= kLeastShareOfLoop * stacks.size(),
                          count.within, count.itself);
      })->first;
  std::map<uintptr_t, std::pair<size_t, Stack>> by_pc;
  for (const Stack stack : stacks) {
    const auto own = std::ranges::find_if(
        stack, [&](uintptr_t pc) { return places.Of(pc).function == loop; });
    if (own != stack.end())
      by_pc[*own] = {by_pc[*own].first + 1, stack.subspan(own - stack.begin())};
  }
  const Stack hottest = std::ranges::max_element(by_pc, {}, [](const auto& it) {
                          return it.second.first;
                        })->second.second;
  return {hottest.begin(), hottest.end()};
}

}  // namespace

Profile Profile::Of(absl::FunctionRef<void()> work) {
  if (fuzzer::samples == nullptr)
    fuzzer::samples = new Sample[fuzzer::kMaxSamples];
  fuzzer::sample_count = 0;
  SampleDuring(work);
  Places places;
  std::vector<Stack> stacks;
  for (const Sample& sample :
       absl::MakeSpan(fuzzer::samples, fuzzer::sample_count)) {
    if (sample.is_allocating || sample.size <= fuzzer::handler_frames) continue;
    const Stack stack =
        Stack(sample.pcs, sample.size).subspan(fuzzer::handler_frames);
    const auto own = std::ranges::find_if(
        stack, [&](uintptr_t pc) { return places.Of(pc).is_targets; });
    if (own != stack.end() && !places.Of(stack[0]).is_sanitizers)
      stacks.push_back(stack.subspan(own - stack.begin()));
  }
  if (fuzzer::sample_count < kLeastSamples) return {};
  return {1.0 * stacks.size() / fuzzer::sample_count,
          stacks.empty() ? std::vector<uintptr_t>() : LoopOf(stacks, places)};
}

}  // namespace cerebro
