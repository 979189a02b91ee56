#include "engine/program/streams.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/numbers.h"
#include "engine/base/files.h"
#include "engine/base/sanitizer.h"
#include "engine/base/scratch.h"
#include "engine/exec/observed.h"
#include "engine/program/libc.h"

namespace cerebro::program {
namespace {

constexpr int kCloseRange = 436;

const bool* is_guarding;

// In rising order, without the standard ones.
std::vector<int> OpenDescriptors() {
  std::vector<int> all;
  const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  ForEachEntry(folder, [&](const dirent64& entry) {
    if (int it = 0; absl::SimpleAtoi(entry.d_name, &it) && it > STDERR_FILENO &&
                    it != folder)
      all.push_back(it);
  });
  close(folder);
  std::ranges::sort(all);
  return all;
}

int CloseRange(unsigned first, unsigned last, int flags) {
  if (*is_guarding) last = std::min<unsigned>(last, kFirstEngineDescriptor - 1);
  return first > last
             ? 0
             : static_cast<int>(syscall(kCloseRange, first, last, flags));
}

int Close(int descriptor) {
  return *is_guarding && descriptor >= kFirstEngineDescriptor
             ? 0
             : static_cast<int>(syscall(SYS_close, descriptor));
}

}  // namespace

// The engine's shared memory is a file with no name.
Streams::Streams(const Invocation& invocation, int log, bool shows_stderr)
    : invocation_(invocation),
      log_(log),
      null_(MoveOutOfTheWay(open("/dev/null", O_RDWR | O_CLOEXEC))),
      error_(shows_stderr ? log : null_),
      kept_(MoveOutOfTheWay(memfd_create("output", MFD_CLOEXEC))) {
  for (const int it : OpenDescriptors()) {
    struct stat file = {};
    if (it != log && (fcntl(it, F_GETFL) & O_ACCMODE) != O_RDONLY &&
        !(it >= kFirstEngineDescriptor && fcntl(it, F_GETFD) == FD_CLOEXEC) &&
        (fstat(it, &file) != 0 || file.st_nlink > 0))
      dup2(null_, it);
  }
  ClaimReports();
}

void Streams::Guard(const bool& is_running) {
  is_guarding = &is_running;
  ReplaceInLibc("close", Close);
  ReplaceInLibc("close_range", CloseRange);
}

void Streams::ClaimReports() const {
  CallIfLinked(__sanitizer_set_report_fd,
               reinterpret_cast<void*>(static_cast<intptr_t>(log_)));
}

void Streams::Settle() {
  free_ranges_.clear();
  int first = STDERR_FILENO + 1;
  std::vector<int> taken = OpenDescriptors();
  taken.push_back(kFirstEngineDescriptor);
  for (const int it : taken) {
    const int last = std::min(it, kFirstEngineDescriptor) - 1;
    if (first <= last) free_ranges_.emplace_back(first, last);
    first = std::max(first, it + 1);
  }
}

void Streams::Connect(Output output) const {
  dup2(output == Output::kStdoutKept ? kept_ : null_, STDOUT_FILENO);
  dup2(output == Output::kStderrKept ? kept_ : error_, STDERR_FILENO);
  if (!invocation_.reads_stdin()) {
    dup2(null_, STDIN_FILENO);
    return;
  }
  syscall(SYS_close, STDIN_FILENO);
  syscall(SYS_openat, AT_FDCWD, invocation_.input_name().c_str(), O_RDONLY);
}

// Before Linux 5.9 there is no call for a range.
void Streams::CloseOthers() const {
  for (const auto& [first, last] : free_ranges_) {
    if (syscall(kCloseRange, first, last, 0) == 0) continue;
    for (int it = first; it <= last; ++it) syscall(SYS_close, it);
  }
}

std::string Streams::TakeKept() const {
  const off_t size = lseek(kept_, 0, SEEK_END);
  std::string text(size > 0 ? std::min<size_t>(size, observed::kMaxBytes) : 0,
                   '\0');
  syscall(SYS_pread64, kept_, text.data(), text.size(), 0);
  syscall(SYS_ftruncate, kept_, 0);
  lseek(kept_, 0, SEEK_SET);
  return text;
}

}  // namespace cerebro::program
