#ifndef CEREBRO_ENGINE_PROGRAM_SANDBOX_SANDBOX_H_
#define CEREBRO_ENGINE_PROGRAM_SANDBOX_SANDBOX_H_

#include "absl/status/status.h"

namespace cerebro::program {

// Keeps a process, and all that it starts, from writing outside of one folder,
// from the network and from other processes. It needs no privileges.
class Sandbox {
 public:
  // What the kernel offers; 0 if it has no Landlock.
  static int LandlockVersion();

  // One that is not `wanted` does nothing.
  explicit Sandbox(bool wanted, int version = LandlockVersion())
      : wanted_(wanted), version_(version) {}

  // An error names the flag that does without.
  absl::Status Check() const;
  // For this thread. `folder` is a descriptor.
  absl::Status Enter(int folder) const;
  // Also call this in each process that runs the program. With an old kernel it
  // then cannot signal its own children either.
  absl::Status ConfineSignals() const;

 private:
  const bool wanted_;
  const int version_;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_SANDBOX_SANDBOX_H_
