#ifndef CEREBRO_ENGINE_FLEET_DETECTION_H_
#define CEREBRO_ENGINE_FLEET_DETECTION_H_

#include <optional>

#include "absl/status/status.h"
#include "engine/fleet/member_notes.h"
#include "engine/process/shared_memory.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// The supervisor's side of -detect. Without that flag it does nothing.
class Detection {
 public:
  explicit Detection(const Supervisor& supervisor) : supervisor_(supervisor) {}

  absl::Status Begin();
  void Brief(MemberNotes& notes) const;
  // Logs what the trials have had to say since the last call.
  void LogNotes();
  // For a run that has reached its limit.
  void LogOmissions() const;

 private:
  TrialMemory& memory() const {
    return *static_cast<TrialMemory*>(shared_->data());
  }

  const Supervisor& supervisor_;
  std::optional<SharedMemory> shared_;
  size_t logged_notes_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_DETECTION_H_
