#ifndef CEREBRO_ENGINE_BASE_LOG_H_
#define CEREBRO_ENGINE_BASE_LOG_H_

#include <cstddef>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/strings/string_view.h"

namespace cerebro {

// Moves the log from descriptor 2 to a private copy of it, which the target
// can neither redirect nor mute. Returns the copy.
int DetachLogFromStderr();

// Sends the log to descriptor 2 again, as plain lines.
void ResetLog();

// On a terminal, makes each log line first wipe the live status line.
void SetLogWipesStatusLine(bool wipes);

// While `should_give_up` is set and returns true, text that nothing reads is
// dropped after a moment.
void SetLogGivesUp(bool (*should_give_up)());

// Returns false if the text could not be written.
bool LogText(absl::string_view text);

// Collects one message so that it is written in one piece.
class LogBuffer {
 public:
  bool Flush();
  friend void AbslFormatFlush(LogBuffer* buffer, absl::string_view text);

 private:
  char bytes_[2048];
  size_t size_ = 0;
};

// Like printf. Allocates nothing, so a signal handler may call it.
template <typename... Args>
bool Log(const absl::FormatSpec<Args...>& format, const Args&... args) {
  LogBuffer buffer;
  absl::Format(&buffer, format, args...);
  return buffer.Flush();
}

// Escapes control characters, so that a user's text can neither forge a log
// line nor drive the terminal.
std::string Printable(absl::string_view text);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_LOG_H_
