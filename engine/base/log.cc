#include "engine/base/log.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "absl/strings/ascii.h"
#include "engine/base/files.h"

namespace cerebro {
namespace {

// Far above the numbers that a target's own files get.
constexpr int kPreferredLogDescriptor = 900;

int log_descriptor = STDERR_FILENO;
struct stat log_file;
bool wipes_status_line = false;

bool (*should_give_up)();

// A pipe with any room takes PIPE_BUF bytes at once.
bool WriteUnlessGivenUp(absl::string_view text) {
  constexpr int kPatienceMillis = 500;
  static bool has_given_up;
  while (!text.empty()) {
    pollfd writable = {log_descriptor, POLLOUT, 0};
    const int ready = poll(&writable, 1, has_given_up ? 0 : kPatienceMillis);
    if (ready == 0) has_given_up = should_give_up();
    if (ready == 0 && has_given_up) return false;
    if (ready <= 0) continue;
    if (!WriteAll(log_descriptor, text.substr(0, PIPE_BUF))) return false;
    text.remove_prefix(std::min<size_t>(text.size(), PIPE_BUF));
  }
  return true;
}

// Some targets close every descriptor that they do not know.
bool WriteToLog(absl::string_view text) {
  if (should_give_up != nullptr) return WriteUnlessGivenUp(text);
  if (WriteAll(log_descriptor, text)) return true;
  struct stat now = {};
  return errno == EBADF && fstat(STDERR_FILENO, &now) == 0 &&
         now.st_dev == log_file.st_dev && now.st_ino == log_file.st_ino &&
         WriteAll(STDERR_FILENO, text);
}

}  // namespace

int DetachLogFromStderr() {
  int copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, kPreferredLogDescriptor);
  if (copy < 0) copy = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3);
  if (copy >= 0) log_descriptor = copy;
  fstat(log_descriptor, &log_file);
  return log_descriptor;
}

void ResetLog() {
  log_descriptor = STDERR_FILENO;
  wipes_status_line = false;
}

void SetLogWipesStatusLine(bool wipes) { wipes_status_line = wipes; }

void SetLogGivesUp(bool (*test)()) { should_give_up = test; }

bool LogText(absl::string_view text) {
  if (wipes_status_line && !text.empty()) WriteToLog("\r\033[K");
  return WriteToLog(text);
}

bool LogBuffer::Flush() {
  const bool written = LogText({bytes_, size_});
  size_ = 0;
  return written;
}

void AbslFormatFlush(LogBuffer* buffer, absl::string_view text) {
  for (char c : text) {
    if (buffer->size_ == sizeof(buffer->bytes_)) {
      WriteToLog({buffer->bytes_, buffer->size_});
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
