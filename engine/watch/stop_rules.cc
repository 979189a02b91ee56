#include "engine/watch/stop_rules.h"

#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr int64_t kGraceMicros = 700 * kMicrosPerMilli;

void SaveSlowUnit(const ArtifactWriter& artifacts,
                  const WorkerWatch::SlowUnit& unit) {
  Log("Slowest unit: %d s:\n", unit.seconds);
  artifacts.Announce(
      artifacts.Save("slow-unit", unit.input, /*may_use_exact_path=*/false),
      unit.input);
}

}  // namespace

StopRules::StopRules(const Options& options)
    : deadline_micros_(options.max_total_time > 0
                           ? NowMicros() +
                                 options.max_total_time * kMicrosPerSecond
                           : INT64_MAX),
      stop_file_(options.stop_file.empty() ? ""
                                           : AbsolutePath(options.stop_file)),
      waits_for_timeout_(HasShortTimeout(options)) {}

bool StopRules::IsDue() {
  if (due_since_micros_ == 0 &&
      (NowMicros() >= deadline_micros_ ||
       (!stop_file_.empty() && FileSize(stop_file_) > 0))) {
    due_since_micros_ = NowMicros();
  }
  return due_since_micros_ != 0;
}

bool StopRules::ShouldAbandon(const WorkerWatch& watch) const {
  return due_since_micros_ != 0 && !waits_for_timeout_ && watch.is_in_run() &&
         NowMicros() - due_since_micros_ > kGraceMicros;
}

bool Tend(WorkerWatch& watch, const Tending& tending) {
  Channel& channel = watch.channel();
  if (const auto preview = watch.Preview()) tending.save_early(*preview);
  if (const auto unit = watch.TakeSlowUnit())
    SaveSlowUnit(tending.artifacts, *unit);
  if (tending.rules.IsDue()) channel.attention |= kStop;
  if (channel.watcher_is_sidecar || !tending.rules.ShouldAbandon(watch))
    return true;
  watch.Kill();
  if (channel.phase == Phase::kCustomMutator) {
    Log("WARNING: time is up, and the custom mutator has not returned. It "
        "hangs, not the target.\n");
    tending.artifacts.Announce(
        tending.artifacts.Save("mutator-input", channel.input(),
                               /*may_use_exact_path=*/false),
        channel.input());
    return false;
  }
  Log("WARNING: time is up, and an input is still running. Pass -timeout=N to "
      "have a hang reported.\n");
  SaveSlowUnit(tending.artifacts, {std::string(channel.input()),
                                   watch.call_micros() / kMicrosPerSecond});
  return false;
}

}  // namespace cerebro
