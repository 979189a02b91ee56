#include "engine/fleet/detection.h"

#include <utility>

#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {

absl::Status Detection::Begin() {
  if (supervisor_.options().detectors.empty()) return absl::OkStatus();
  CEREBRO_ASSIGN_OR_RETURN(
      shared,
      SharedMemory::Create(sizeof(TrialMemory), supervisor_.must_restart()));
  shared_.emplace(std::move(shared));
  return absl::OkStatus();
}

void Detection::Brief(MemberNotes& notes) const {
  if (!shared_) return;
  notes.trial_descriptor = shared_->descriptor();
  if (!supervisor_.must_restart()) notes.trial_memory = &memory();
}

void Detection::LogNotes() {
  for (; shared_ && logged_notes_ < memory().notes.size(); ++logged_notes_) {
    const TrialMemory::Text* const note = memory().notes.At(logged_notes_);
    if (note == nullptr) return;
    Log("%s\n", memory().TextOf(*note));
  }
}

void Detection::LogOmissions() const {
  if (shared_ && supervisor_.options().runs == 0) {
    Log("WARNING: -detect has checked nothing, as its trials count against "
        "-runs=0; give it a time with -max_total_time\n");
    return;
  }
  if (!supervisor_.options().Detects(Detector::kAlloc)) return;
  if (const size_t faults = memory().faults.size(); faults > 0) {
    Log("INFO: -detect=alloc: %d of the %d faults that the seeds offer were "
        "tried\n",
        memory().faults.taken(), faults);
  } else if (!memory().has_taken_census) {
    Log("WARNING: the run ended before -detect=alloc had begun\n");
  } else {
    Log("WARNING: -detect=alloc has had no call to fail. It takes those of "
        "instrumented code outside of the harness's own source file, in a "
        "program that is not stripped.\n");
  }
}

}  // namespace cerebro
