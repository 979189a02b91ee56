#include "engine/detect/trials.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/allocation_hooks.h"
#include "engine/feedback/raw_counters.h"
#include "sancov-hooks/modules.h"
#include "sancov-hooks/sites.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

cerebro::TargetFunction harness;
cerebro::Tamperer* tamperer;

int RunTapped(const uint8_t* data, size_t size) {
  cerebro::hooks::hook_calls = 0;
  if (tamperer != nullptr) tamperer->OnRunBegin();
  cerebro::SetTamperer(tamperer);
  const int result = harness(data, size);
  cerebro::SetTamperer(nullptr);
  return result;
}

}  // namespace
}  // namespace fuzzer

namespace cerebro {

Trials::Trials(Executor& executor, HookSwitch switch_hooks)
    : executor_(executor),
      switch_hooks_(std::move(switch_hooks)),
      module_changes_(hooks::module_changes),
      can_tap_malloc_(InstallTaps(executor.channel()) &&
                      fuzzer::CanLimitAllocations()) {
  // A witness may have to read the debug information.
  constexpr size_t kSignalStackBytes = size_t{4} << 20;
  fuzzer::ProvideSignalStack(kSignalStackBytes);
}

void Trials::Share(const BinaryModel& binary, TrialMemory& memory,
                   std::function<bool()> goes_on) {
  roles_.Share(binary, memory);
  memory_ = &memory;
  goes_on_ = std::move(goes_on);
}

void Trials::Run(absl::string_view body, const Plan& plan) {
  Channel& channel = executor_.channel();
  if (std::exchange(module_changes_, hooks::module_changes) != module_changes_)
    InstallTaps(channel);
  const std::string input =
      absl::StrCat(body, plan.trailer != nullptr ? plan.trailer->Text() : "");
  bytes_run_ += body.size();
  switch_hooks_(plan.scrubs_stack);
  ClearCounters();
  fuzzer::tamperer = plan.tamperer;
  fuzzer::harness = executor_.SwapTarget(fuzzer::RunTapped);
  channel.trailer_size = input.size() - body.size();
  if (!plan.checks_leaks) CallIfLinked(__lsan_disable);
  executor_.Run(input, plan.scrubs_stack ? hooks::kScrub : 0, Origin::kGiven);
  if (!plan.checks_leaks) {
    CallIfLinked(__lsan_enable);
  } else if (executor_.detects_leaks()) {
    // The first run may have freed what its predecessor had kept.
    ClearCounters();
    executor_.CheckForLeak(/*rerun_first=*/true);
  }
  executor_.SwapTarget(fuzzer::harness);
  fuzzer::witness = nullptr;
  channel.detector = Detector::kNone;
  channel.trial_seconds = 0;
  // An ending from now on has this input, without what was done to it.
  channel.inputs.Put(body);
  channel.trailer_size = 0;
}

void Trials::Blame(Detector detector, fuzzer::Witness& witness,
                   absl::string_view trigger, int64_t seconds) {
  Channel& channel = executor_.channel();
  channel.trigger[trigger.copy(channel.trigger, sizeof(channel.trigger) - 1)] =
      '\0';
  channel.detector = detector;
  channel.trial_seconds = seconds;
  fuzzer::witness = &witness;
}

int64_t Trials::SecondsFor(int64_t micros) {
  constexpr int64_t kLeastSeconds = 2;
  constexpr int64_t kHangFactor = 100;
  return kLeastSeconds + kHangFactor * micros / kMicrosPerSecond;
}

void Trials::Report(absl::string_view body, const Trailer& trailer,
                    Detector detector, Ending ending,
                    fuzzer::Witness& witness) {
  executor_.channel().inputs.Put(absl::StrCat(body, trailer.Text()));
  Blame(detector, witness, "", 0);
  fuzzer::EndWorker(ending);
}

void Trials::Note(absl::string_view line) const {
  if (memory_ != nullptr) return memory_->Note(line);
  Log("%s\n", line);
}

}  // namespace cerebro
