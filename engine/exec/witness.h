#ifndef CEREBRO_ENGINE_EXEC_WITNESS_H_
#define CEREBRO_ENGINE_EXEC_WITNESS_H_

#include <cstdint>

#include "engine/exec/stack_trace.h"
#include "engine/process/channel.h"

// See crash_handlers.h for the namespace.
namespace fuzzer {

// Speaks for a trial of -detect, should the worker end in a run that the trial
// has had a hand in. It is called from the crash handlers.
class Witness {
 public:
  // Tells apart the ways in which trials have brought one crash about.
  virtual uint64_t Fingerprint() const = 0;
  // Writes the trial's part of the report.
  virtual void Testify(LineWriter write) = 0;
  // The target is ending by `signal`, or exiting if that is 0. Returns whether
  // that is its policy, and so no finding.
  virtual bool Excuses(int /*signal*/) { return false; }
  // The worker ends, for whatever reason.
  virtual void OnEnding(cerebro::Ending /*ending*/) {}

 protected:
  ~Witness() = default;
};

inline Witness* witness;

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_WITNESS_H_
