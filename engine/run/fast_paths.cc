#include "engine/run/fast_paths.h"

#include <unistd.h>

#include "analyzer/binary/machine_code.h"
#include "engine/base/log.h"
#include "engine/feedback/counter_scan.h"
#include "engine/heap/seam.h"
#include "engine/process/process_info.h"

namespace cerebro {
namespace {

constexpr char kUnknownProcessor[] =
    "the engine reads only x86-64 and AArch64 code";

void LogOff(const char* what, const char* why) {
  if (why != nullptr) Log("INFO: %s is off: %s\n", what, why);
}

}  // namespace

const char* WhyNoPatching(const Options& options) {
  if (!kCanReadMachineCode) return kUnknownProcessor;
  if (options.patch_hooks == 0) return "-patch_hooks=0";
  if (options.use_value_profile != 0)
    return "-use_value_profile needs them in every run";
  // It keeps its own copy of the code under each breakpoint.
  if (IsUnderDebugger(getpid())) return "a debugger is attached";
  return nullptr;
}

void LogMissingFastPaths(const Options& options) {
  if (VectorScans().empty())
    LogOff("the vector scan", "this processor has neither AVX2 nor NEON");
  if (!kCanReadMachineCode)
    LogOff("finding calls and strings in the code", kUnknownProcessor);
  LogOff("patching out hook calls", WhyNoPatching(options));
  const char* const by_flags = options.WhyNoFastHeap();
  LogOff("the fast heap",
         by_flags != nullptr ? by_flags : seam::WhyNoFastHeap());
}

void AllowFastPaths(Executor& executor, uint64_t random, bool logs) {
  executor.policy().AllowFastPaths(random);
  if (logs) LogOff("the fast heap", seam::WhyFastHeapStopped());
}

}  // namespace cerebro
