#ifndef CEREBRO_ENGINE_PROCESS_LAUNCHER_H_
#define CEREBRO_ENGINE_PROCESS_LAUNCHER_H_

#include <sys/types.h>

#include <map>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "engine/process/channel.h"
#include "engine/process/shared_memory.h"
#include "engine/process/signal_inbox.h"

namespace cerebro {

// Owns one Channel.
class ChannelMemory {
 public:
  // The longest input that a channel holds.
  static size_t InputCapacity();
  // Says how many channels this process will have at once.
  static void Expect(size_t count);

  static absl::StatusOr<ChannelMemory> Create(bool survives_exec);
  static absl::StatusOr<ChannelMemory> Attach(int descriptor);

  Channel& channel() const { return *static_cast<Channel*>(memory_.data()); }
  int descriptor() const { return memory_.descriptor(); }
  // For a forked child that has no use for it, and destroys nothing.
  void Unmap() const;

 private:
  explicit ChannelMemory(SharedMemory memory) : memory_(std::move(memory)) {}

  SharedMemory memory_;
};

// Starts child processes, never through a shell. Each starts in the directory
// and with the signal settings that this program started with, and is killed
// if this process dies.
class Launcher {
 public:
  // Where a child's output goes; -1 leaves it as it is.
  struct Output {
    int out = -1;
    int error = -1;
  };

  // `inbox` must outlive the launcher.
  Launcher(const SignalInbox& inbox, std::string start_directory);
  ~Launcher();
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  // Runs `body`, which must not return, in a copy of this process.
  absl::StatusOr<pid_t> Fork(Output output,
                             absl::FunctionRef<void()> body) const;

  // Starts this program afresh, or else `program` with this one's arguments. It
  // gets one more environment variable.
  absl::StatusOr<pid_t> Restart(Output output, const char* variable, int value,
                                const std::string& program = "") const;

  // As a container's first process, waits for those whose parents have died.
  void ReapOrphans() const;

  const std::string& start_directory() const { return start_directory_; }

 private:
  const SignalInbox& inbox_;
  const std::string start_directory_;
  // For each child, a pipe whose closing kills it. Unlike PR_SET_PDEATHSIG,
  // that holds after the child has changed its user.
  mutable std::map<pid_t, int> lifelines_;
};

// Returns the number that Launcher::Restart() put in `variable`, or -1, and
// removes it so that the target's own children do not see it.
int TakeRestartValue(const char* variable);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_LAUNCHER_H_
