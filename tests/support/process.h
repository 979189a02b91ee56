#ifndef CEREBRO_TESTS_SUPPORT_PROCESS_H_
#define CEREBRO_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace cerebro::test {

struct Command {
  std::vector<std::string> arguments = {};  // The first is looked up in PATH.
  // "NAME=value", on top of ours less the sanitizers' options.
  std::vector<std::string> environment = {};
  std::string directory = {};
  // Only there to end a hang, so it is generous. Doubled under qemu-user.
  int deadline_seconds = 120;
};

struct Ended {
  static constexpr int kPastDeadline = 1000;

  int status = 0;  // The exit code, minus the signal, or kPastDeadline.
  std::string out;
  std::string log;  // Standard error.

  bool Logged(const std::string& text) const {
    return log.find(text) != std::string::npos;
  }
};

// Prints the status and the end of the log, for a failed expectation.
std::ostream& operator<<(std::ostream& stream, const Ended& ended);

// A program that runs without a shell, in a process group of its own. What is
// left of the group is killed at the end.
class Process {
 public:
  explicit Process(const Command& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  pid_t pid() const { return pid_; }
  void Signal(int number) const;
  void SignalGroup(int number) const;  // As a terminal does.
  // The live processes of the group.
  std::vector<pid_t> Members() const;

  std::string LogSoFar() const;

  // These return false if the process ends or the deadline passes first.
  bool WaitUntil(const std::function<bool()>& condition);
  bool WaitForLog(const std::string& text);

  Ended Wait();
  // After Wait(): whether the rest of the group ends too, unaided.
  bool WaitForGroup() const;

 private:
  bool HasEnded();

  const int out_;
  const int log_;
  const std::chrono::steady_clock::time_point deadline_;
  pid_t pid_;
  std::optional<int> status_;
};

Ended RunProcess(const Command& command);

// Whether this process runs under qemu-user, as do the programs that it builds.
bool IsEmulated();

// Whether PATH has this program.
bool HasProgram(const std::string& name);

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_PROCESS_H_
