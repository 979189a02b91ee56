#ifndef CEREBRO_ENGINE_PROGRAM_STREAMS_H_
#define CEREBRO_ENGINE_PROGRAM_STREAMS_H_

#include <string>
#include <utility>
#include <vector>

#include "engine/program/invocation.h"

namespace cerebro::program {

// The program's descriptors. The current directory has to be the work folder.
class Streams {
 public:
  enum class Output : uint8_t { kMuted, kStdoutKept, kStderrKept };

  // Takes away all descriptors but `log` through which the program could write
  // to something of the user's. If it `shows_stderr`, that leads to the log.
  Streams(const Invocation& invocation, int log, bool shows_stderr);

  // Keeps the program from closing the engine's descriptors while
  // `is_running` holds. It patches libc.
  static void Guard(const bool& is_running);
  // The sanitizers write their reports to the log, from this process.
  void ClaimReports() const;
  // Those that are open now stay, whatever CloseOthers() does.
  void Settle();

  // Sets up the three standard ones for a run.
  void Connect(Output output) const;
  void CloseOthers() const;
  // What the last run has written, if that was to be kept.
  std::string TakeKept() const;

 private:
  const Invocation& invocation_;
  const int log_;
  const int null_;
  const int error_;
  const int kept_;
  std::vector<std::pair<int, int>> free_ranges_;  // First and last.
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_STREAMS_H_
