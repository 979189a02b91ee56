#include "engine/watch/stop_rules.h"

#include <algorithm>

#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// Without a -timeout, the end of a run waits this long for an input, and so
// many times as long as the slowest has taken.
constexpr int64_t kLastTimeoutSeconds = 10;
constexpr int64_t kLastTimeoutFactor = 10;

}  // namespace

StopRules::StopRules(const Options& options)
    : deadline_micros_(options.max_total_time > 0
                           ? NowMicros() +
                                 options.max_total_time * kMicrosPerSecond
                           : INT64_MAX),
      stop_file_(options.stop_file.empty() ? ""
                                           : AbsolutePath(options.stop_file)),
      least_last_timeout_(options.timeout == Options::kUnset
                              ? kLastTimeoutSeconds
                              : kShortTimeoutSeconds),
      plateau_seconds_(options.stop_on_plateau) {}

bool StopRules::IsDue() {
  return is_due_ = is_due_ || (NowMicros() >= deadline_micros_ && !is_held_) ||
                   (!stop_file_.empty() && FileSize(stop_file_) > 0);
}

void StopRules::NoteProgress(const Channel& channel) {
  if (plateau_seconds_ == 0 || is_due_) return;
  if (channel.covered_features > features_ || channel.seeds_left > 0 ||
      last_find_micros_ == 0) {
    features_ = std::max<uint64_t>(features_, channel.covered_features);
    last_find_micros_ = NowMicros();
  }
  is_due_ =
      NowMicros() - last_find_micros_ >= plateau_seconds_ * kMicrosPerSecond;
  if (is_due_) Log("INFO: nothing new for %d s; stopping\n", plateau_seconds_);
}

int64_t StopRules::LastTimeout(const WorkerWatch& watch) const {
  return std::max(
      least_last_timeout_,
      kLastTimeoutFactor * watch.slowest_call_micros() / kMicrosPerSecond);
}

void Tend(WorkerWatch& watch, const Tending& tending) {
  if (const auto preview = watch.Preview()) tending.save_early(*preview);
  if (const auto unit = watch.TakeSlowUnit()) {
    Log("Slowest unit: %d s:\n", unit->seconds);
    tending.artifacts.Announce(
        tending.artifacts.Save("slow-unit", unit->input,
                               /*may_use_exact_path=*/false),
        unit->input);
  }
  tending.rules.NoteProgress(watch.channel());
  if (!tending.rules.IsDue()) return;
  watch.channel().attention |= kStop;
  watch.SetLastTimeout(tending.rules.LastTimeout(watch));
}

}  // namespace cerebro
