#include "engine/base/log.h"

#include <fcntl.h>
#include <unistd.h>

#include "absl/strings/ascii.h"
#include "engine/base/files.h"

namespace cerebro {
namespace {

// Far above the numbers that a target's own files get.
constexpr int kPreferredLogDescriptor = 900;

int log_descriptor = STDERR_FILENO;
bool wipes_status_line = false;

}  // namespace

int DetachLogFromStderr() {
  int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, kPreferredLogDescriptor);
  if (copy < 0) copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  if (copy >= 0) log_descriptor = copy;
  return log_descriptor;
}

void ResetLog() {
  log_descriptor = STDERR_FILENO;
  wipes_status_line = false;
}

void SetLogWipesStatusLine(bool wipes) { wipes_status_line = wipes; }

bool LogText(absl::string_view text) {
  if (wipes_status_line && !text.empty()) WriteAll(log_descriptor, "\r\033[K");
  return WriteAll(log_descriptor, text);
}

bool LogBuffer::Flush() {
  const bool written = LogText({bytes_, size_});
  size_ = 0;
  return written;
}

void AbslFormatFlush(LogBuffer* buffer, absl::string_view text) {
  for (char c : text) {
    if (buffer->size_ == sizeof(buffer->bytes_)) {
      WriteAll(log_descriptor, {buffer->bytes_, buffer->size_});
      buffer->size_ = 0;
    }
    buffer->bytes_[buffer->size_++] = c;
  }
}

std::string Printable(absl::string_view text) {
  std::string result;
  for (char c : text) {
    if (absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&result, "\\x%02X", c);
    } else {
      result.push_back(c);
    }
  }
  return result;
}

}  // namespace cerebro
