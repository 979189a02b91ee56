#ifndef CEREBRO_ENGINE_PROCESS_SIGNAL_INBOX_H_
#define CEREBRO_ENGINE_PROCESS_SIGNAL_INBOX_H_

#include <array>
#include <csignal>
#include <cstdint>

namespace cerebro {

// The watcher's one way to wait. It takes signals as events, whichever thread
// they arrive on. There is one inbox in a process.
class SignalInbox {
 public:
  // Blocks the signals that Wait() returns, and ignores those that a failed
  // write raises. After SIGINT or SIGTERM, a blocked log holds nothing up.
  SignalInbox();

  // Returns SIGINT, SIGTERM, SIGUSR1 or SIGUSR2 if one arrives in time. Returns
  // 0 when the time is up, a child has ended or a worker wakes the watcher.
  int Wait(int64_t micros);

  // Puts back what the constructor changed; for a child.
  void Restore() const;

 private:
  static constexpr std::array kAwaited = {SIGCHLD, SIGINT, SIGTERM, SIGUSR1,
                                          SIGUSR2};

  sigset_t awaited_;
  sigset_t old_mask_;
  struct sigaction old_actions_[kAwaited.size()];
  struct sigaction old_pipe_, old_file_size_;
};

// Ends this process as `number` would with no handler, but with no core dump.
[[noreturn]] void DieBySignal(int number);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_SIGNAL_INBOX_H_
