#ifndef CEREBRO_ENGINE_PROCESS_EXIT_STATUS_H_
#define CEREBRO_ENGINE_PROCESS_EXIT_STATUS_H_

#include "absl/status/statusor.h"
#include "engine/process/ending.h"

namespace cerebro {

// What the flags say about exit codes.
struct ExitCodes {
  int error = 77;
  int timeout = 70;
};

// How the process is to end. Every exit code is decided here; all but the
// engine's failure are libFuzzer's.
class ExitStatus {
 public:
  ExitStatus() = default;  // Success.

  // For a worker that has ended. A sanitizer's report keeps its own code.
  static ExitStatus Of(const Outcome& outcome, const ExitCodes& codes);
  // Logs an error: a user's mistake, an interruption, or with an internal
  // status the engine's failure.
  static ExitStatus Of(const absl::StatusOr<ExitStatus>& result);
  // For a finding whose value() was put on record.
  static ExitStatus OfRecord(int value, const ExitCodes& codes) {
    return ExitStatus(value > 0 ? value : codes.error);
  }
  static ExitStatus BySignal(int signal) { return ExitStatus(-signal); }
  // The work could not all be done, and the log says why.
  static constexpr ExitStatus Unfinished() { return ExitStatus(1); }
  static constexpr ExitStatus Interrupted() { return ExitStatus(72); }
  static constexpr ExitStatus EngineFailure() { return ExitStatus(73); }

  // The first failure stands.
  void Update(ExitStatus later) {
    if (ok()) *this = later;
  }

  bool ok() const { return value_ == 0; }
  // The exit code, or minus the signal to die by.
  constexpr int value() const { return value_; }

 private:
  explicit constexpr ExitStatus(int value) : value_(value) {}

  int value_ = 0;
};

void LogInterrupted(pid_t pid);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_EXIT_STATUS_H_
