#include "engine/exec/hang_site.h"

#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>

#include "analyzer/binary/machine_code.h"
#include "engine/base/clock.h"
#include "engine/base/thread_timer.h"

namespace fuzzer {
namespace {

// Well within the time that a watcher gives a worker to start its report.
constexpr int64_t kWatchMicros = 60 * cerebro::kMicrosPerMilli;
constexpr int64_t kIntervalMicros = 100;
// A busy machine may pause the worker for all of that time.
constexpr int kLeastSamples = 64;
constexpr size_t kMaxDepth = 256;

// From the interrupted frame outward.
struct Stack {
  uintptr_t functions[kMaxDepth];
  uintptr_t pcs[kMaxDepth];
  size_t size;
};

Stack first;
Stack latest;
size_t common_depth;
uint64_t hanging_call;
int64_t end_micros;
int samples;
int timer;

_Unwind_Reason_Code AddFrame(_Unwind_Context* context, void*) {
  int is_interrupted = 0;
  const uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted);
  if (latest.size > 0 || is_interrupted != 0) {
    latest.functions[latest.size] = _Unwind_GetRegionStart(context);
    latest.pcs[latest.size++] = pc;
  }
  return latest.size < kMaxDepth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

bool SampleHang(cerebro::Channel& channel) {
  channel.site_pc = 0;
  latest.size = 0;
  _Unwind_Backtrace(AddFrame, nullptr);
  if (latest.size == 0 || latest.size == kMaxDepth) return false;
  if (end_micros == 0) {
    first = latest;
    common_depth = latest.size;
    hanging_call = channel.calls;
    end_micros = cerebro::NowMicros() + kWatchMicros;
    timer =
        cerebro::CreateThreadTimer(CLOCK_MONOTONIC, cerebro::VerdictSignal());
    if (timer < 0) return false;
  }
  size_t depth = 0;
  while (depth < std::min(common_depth, latest.size)) {
    const size_t then = first.size - 1 - depth;
    const size_t now = latest.size - 1 - depth;
    if (first.functions[then] != latest.functions[now]) break;
    ++depth;
    if (first.pcs[then] != latest.pcs[now]) break;  // Its callee has returned.
  }
  common_depth = depth;
  if (depth == 0 || channel.calls != hanging_call) return false;
  channel.site_pc = latest.pcs[latest.size - depth];
  // A sleep that a handler returns to is over, and the hang with it.
  ++samples;
  if ((cerebro::NowMicros() >= end_micros && samples >= kLeastSamples) ||
      cerebro::FollowsSystemCall(latest.pcs[0])) {
    return false;
  }
  // Until this handler returns, or the next sample could be of the handler.
  const uint64_t blocked = uint64_t{1} << (cerebro::VerdictSignal() - 1);
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, nullptr, sizeof(blocked));
  return cerebro::StartTimer(timer, kIntervalMicros, /*repeats=*/false);
}

}  // namespace fuzzer
