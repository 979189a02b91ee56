#include "engine/flags/options.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "engine/base/sanitizer.h"

namespace cerebro {
namespace {

constexpr int64_t kDefaultTimeoutSeconds = 1200;

constexpr std::pair<int, int64_t Options::*> kSignalFlags[] = {
    {SIGSEGV, &Options::handle_segv}, {SIGBUS, &Options::handle_bus},
    {SIGABRT, &Options::handle_abrt}, {SIGILL, &Options::handle_ill},
    {SIGFPE, &Options::handle_fpe},   {SIGTRAP, &Options::handle_trap},
    {SIGINT, &Options::handle_int},   {SIGTERM, &Options::handle_term},
    {SIGXFSZ, &Options::handle_xfsz}, {SIGUSR1, &Options::handle_usr1},
    {SIGUSR2, &Options::handle_usr2}};

uint64_t HandledSignals(const Options& options) {
  uint64_t signals = 0;
  for (const auto& [number, flag] : kSignalFlags) {
    if (options.*flag != 0) signals |= uint64_t{1} << (number - 1);
  }
  return signals;
}

}  // namespace

Limits Options::limits() const {
  const int64_t rss_mb = std::max<int64_t>(0, rss_limit_mb);
  return {.timeout_seconds =
              std::max<int64_t>(0, ValueOr(timeout, kDefaultTimeoutSeconds)),
          .slow_unit_seconds = std::max<int64_t>(0, report_slow_units),
          .rss_mb = rss_mb,
          .malloc_mb = malloc_limit_mb == 0
                           ? rss_mb
                           : std::max<int64_t>(0, malloc_limit_mb)};
}

ExitCodes Options::exit_codes() const {
  return {static_cast<int>(error_exitcode), static_cast<int>(timeout_exitcode)};
}

// A suspect's report takes a patch to hold back, and a replay to replace.
const char* Options::WhyNoFastHeap() const {
  if (fast_heap == 0) return "-fast_heap=0";
  if (!SanitizerOwnsHeap()) return nullptr;
  if (patch_hooks == 0) return "-patch_hooks=0";
  return replay_findings == 0 ? "-replay_findings=0" : nullptr;
}

Executor::Options Options::executor_options() const {
  return {.handlers = {.limits = limits(),
                       .signals = HandledSignals(*this),
                       .may_patch_code = patch_hooks != 0,
                       .may_exit = allow_exit != 0,
                       .exit_codes = exit_codes()},
          // A program's runner sees to its leaks, and to glibc's heap.
          .detect_leaks = detect_leaks != 0 && !runs_program,
          .fast_heap = WhyNoFastHeap() == nullptr &&
                       (SanitizerOwnsHeap() || !runs_program),
          .purge_interval_seconds = purge_allocator_interval};
}

bool Options::LeavesAlone(int signal) const {
  return std::any_of(std::begin(kSignalFlags), std::end(kSignalFlags),
                     [&](const auto& entry) {
                       return entry.first == signal && this->*entry.second == 0;
                     });
}

}  // namespace cerebro
