#include "engine/base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sha1.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <set>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr absl::string_view kUnfinishedPrefix = ".cerebro-unfinished-";

// Writes a file that has no name and then links it, so that a killed process
// leaves nothing behind. Fails if `path` exists or the file system cannot.
bool WriteUnnamedThenLink(const std::string& path, absl::string_view content) {
  const int fd =
      open(DirectoryOf(path).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0) return false;
  const bool linked =
      WriteAll(fd, content) &&
      linkat(AT_FDCWD, absl::StrCat("/proc/self/fd/", fd).c_str(), AT_FDCWD,
             path.c_str(), AT_SYMLINK_FOLLOW) == 0;
  close(fd);
  return linked;
}

// Leaves the cause of a failure in errno.
bool WriteAndClose(const std::string& path, int flags,
                   absl::string_view content) {
  const int fd = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0) return false;
  const bool written = WriteAll(fd, content);
  const int write_error = errno;
  const bool closed = close(fd) == 0;
  if (!written) errno = write_error;
  return written && closed;
}

bool Holds(const std::string& path, absl::string_view content) {
  if (FileSize(path) != content.size()) return false;
  const absl::StatusOr<std::string> held = ReadFile(path, content.size());
  return held.ok() && *held == content;
}

// Not by opendir(), which calls malloc. A rescan comes at a time that the clock
// picks, so moving the target's heap would make a run unrepeatable.
std::vector<std::string> NamesIn(int directory) {
  std::vector<std::string> names;
  std::vector<char> buffer(size_t{32} << 10);
  for (;;) {
    const ssize_t size =
        syscall(SYS_getdents64, directory, buffer.data(), buffer.size());
    if (size <= 0) return names;
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[at]);
      names.emplace_back(entry->d_name);
      at += entry->d_reclen;
    }
  }
}

class DirectoryWalk {
 public:
  explicit DirectoryWalk(absl::FunctionRef<bool(absl::string_view)> skip)
      : skip_(skip) {}

  absl::Status Visit(const std::string& directory, int depth) {
    if (depth > kMaxFolderDepth) {
      return absl::OutOfRangeError(
          absl::StrCat("folders are nested more than ", kMaxFolderDepth,
                       " deep at '", Printable(directory), "'; flatten them"));
    }
    const int fd = open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0) return SystemError("cannot list", directory);
    struct stat info = {};
    fstat(fd, &info);
    std::vector<std::string> names;
    if (visited_.emplace(info.st_dev, info.st_ino).second) names = NamesIn(fd);
    close(fd);
    std::sort(names.begin(), names.end());

    for (const std::string& name : names) {
      std::string path = JoinPath(directory, name);
      if (absl::StartsWith(name, kUnfinishedPrefix) || skip_(path)) continue;
      if (stat(path.c_str(), &info) != 0) {
        const absl::Status error = SystemError("skipping", path);
        // Another fuzzer may just have replaced the file.
        if (errno != ENOENT || lstat(path.c_str(), &info) == 0) Warn(error);
      } else if (S_ISREG(info.st_mode)) {
        listing.files.push_back(
            {std::move(path), static_cast<uint64_t>(info.st_size)});
      } else if (!S_ISDIR(info.st_mode)) {
        listing.warnings.push_back(absl::StrCat("skipping '", Printable(path),
                                                "': not a regular file"));
      } else if (name[0] != '.') {
        absl::Status status = Visit(path, depth + 1);
        if (absl::IsOutOfRange(status)) return status;
        if (!status.ok()) Warn(status);
      }
    }
    return absl::OkStatus();
  }

  FileListing listing;

 private:
  void Warn(const absl::Status& status) {
    listing.warnings.emplace_back(status.message());
  }

  absl::FunctionRef<bool(absl::string_view)> skip_;
  std::set<std::pair<dev_t, ino_t>> visited_;  // Links can form loops.
};

absl::StatusOr<std::string> ReadStart(int fd, const std::string& path,
                                      size_t limit) {
  struct stat info = {};
  fstat(fd, &info);
  // One byte more than expected shows the end; pipes report no size.
  std::string content(std::min<size_t>(limit, info.st_size + 1), '\0');
  size_t size = 0;
  while (size < limit) {
    if (size == content.size()) {
      content.resize(std::min(limit, 2 * size + 4096));
    }
    const ssize_t count = read(fd, &content[size], content.size() - size);
    if (count == 0) break;
    if (count > 0) {
      size += count;
    } else if (errno != EINTR) {
      return SystemError("cannot read", path);
    }
  }
  content.resize(size);
  return content;
}

absl::Status TooLarge(const std::string& path, size_t limit) {
  return absl::OutOfRangeError(absl::StrCat("'", Printable(path),
                                            "' is larger than the limit of ",
                                            limit >> 20, " MiB"));
}

}  // namespace

absl::Status SystemError(absl::string_view action, absl::string_view path) {
  const int error = errno;
  absl::Status status(
      error == ENOENT ? absl::StatusCode::kNotFound
                      : absl::StatusCode::kUnavailable,
      absl::StrCat(action, " '", Printable(path), "': ", strerror(error)));
  errno = error;
  return status;
}

int OpenOutOfTheWay(const std::string& path) {
  return MoveOutOfTheWay(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

int MoveOutOfTheWay(int low) {
  const int high =
      low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, kFirstEngineDescriptor);
  if (high < 0) return low;
  close(low);
  return high;
}

bool WriteAll(int descriptor, absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable = {descriptor, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

PathKind KindOfPath(const std::string& path) {
  struct stat info = {};
  if (stat(path.c_str(), &info) != 0) return PathKind::kMissing;
  return S_ISDIR(info.st_mode) ? PathKind::kDirectory : PathKind::kFile;
}

uint64_t FileSize(const std::string& path) {
  struct stat info = {};
  return stat(path.c_str(), &info) == 0 ? info.st_size : 0;
}

bool IsNewer(const std::string& path, const std::string& other) {
  struct stat first = {};
  struct stat second = {};
  return stat(path.c_str(), &first) == 0 && stat(other.c_str(), &second) == 0 &&
         std::pair(first.st_mtim.tv_sec, first.st_mtim.tv_nsec) >
             std::pair(second.st_mtim.tv_sec, second.st_mtim.tv_nsec);
}

std::string JoinPath(absl::string_view directory, absl::string_view name) {
  return absl::StrCat(directory, absl::EndsWith(directory, "/") ? "" : "/",
                      name);
}

std::string DirectoryOf(absl::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == absl::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string NormalPath(absl::string_view path) {
  std::vector<absl::string_view> parts;
  for (absl::string_view part : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (part != ".") {
      parts.push_back(part);
    }
  }
  return absl::StrCat(absl::StartsWith(path, "/") ? "/" : "",
                      absl::StrJoin(parts, "/"));
}

std::string CurrentDirectory() {
  char path[PATH_MAX];
  return getcwd(path, sizeof(path)) != nullptr ? path : ".";
}

std::string AbsolutePath(absl::string_view path) {
  if (absl::StartsWith(path, "/")) return std::string(path);
  if (absl::StartsWith(path, "./")) path.remove_prefix(2);
  return JoinPath(CurrentDirectory(), path);
}

std::string RealPath(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? resolved : path;
}

std::string TemporaryDirectory() {
  const char* path = getenv("TMPDIR");
  return path != nullptr && path[0] != '\0' ? path : "/tmp";
}

std::string ExecutablePath() {
  char path[PATH_MAX];
  const ssize_t size = readlink(kOwnExecutable, path, sizeof(path));
  return {path, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

absl::Status CreateDirectories(const std::string& path) {
  for (size_t end = 1; end <= path.size(); ++end) {
    if (end < path.size() && path[end] != '/') continue;
    const std::string prefix = path.substr(0, end);
    if (mkdir(prefix.c_str(), 0777) == 0) continue;
    absl::Status error = SystemError("cannot create the folder", prefix);
    if (KindOfPath(prefix) != PathKind::kDirectory) return error;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadFileStart(const std::string& path,
                                          size_t limit) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return SystemError("cannot read", path);
  const absl::Cleanup closer = [fd] { close(fd); };
  return ReadStart(fd, path, limit);
}

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit) {
  if (FileSize(path) <= limit) {
    absl::StatusOr<std::string> content = ReadFileStart(path, limit + 1);
    if (!content.ok() || content->size() <= limit) return content;
  }
  return TooLarge(path, limit);
}

absl::StatusOr<std::string> ReadStandardInput(size_t limit) {
  const std::string name = "standard input";
  absl::StatusOr<std::string> content =
      ReadStart(STDIN_FILENO, name, limit + 1);
  if (!content.ok() || content->size() <= limit) return content;
  return TooLarge(name, limit);
}

absl::Status WriteFileAtomically(const std::string& path,
                                 absl::string_view content) {
  struct stat info = {};
  if (lstat(path.c_str(), &info) != 0) {
    if (WriteUnnamedThenLink(path, content)) return absl::OkStatus();
  } else if (!S_ISREG(info.st_mode)) {
    // Renaming would destroy a link, a pipe or a device such as /dev/null.
    if (WriteAndClose(path, O_CREAT | O_TRUNC, content))
      return absl::OkStatus();
    return SystemError("cannot write", path);
  } else if (Holds(path, content)) {
    return absl::OkStatus();
  }
  // The time keeps apart machines that share a folder.
  const std::string unfinished =
      JoinPath(DirectoryOf(path),
               absl::StrCat(kUnfinishedPrefix, getpid(), "-", NowMicros()));
  if (WriteAndClose(unfinished, O_CREAT | O_EXCL, content) &&
      rename(unfinished.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status error = SystemError("cannot write", path);
  unlink(unfinished.c_str());
  return error;
}

absl::StatusOr<FileListing> ListFiles(
    const std::string& directory,
    absl::FunctionRef<bool(absl::string_view)> skip) {
  DirectoryWalk walk(skip);
  CEREBRO_RETURN_IF_ERROR(walk.Visit(directory, 0));
  return std::move(walk.listing);
}

std::string Sha1(absl::string_view content) {
  SHA1_CTX context;
  uint8_t digest[SHA1_DIGEST_LENGTH];
  SHA1Init(&context);
  SHA1Update(&context, reinterpret_cast<const uint8_t*>(content.data()),
             content.size());
  SHA1Final(digest, &context);
  return absl::BytesToHexString(
      {reinterpret_cast<const char*>(digest), sizeof(digest)});
}

bool IsSha1(absl::string_view text) {
  return text.size() == 2 * SHA1_DIGEST_LENGTH &&
         std::all_of(text.begin(), text.end(), absl::ascii_isxdigit);
}

std::string Sha1OfFile(const std::string& path) {
  char digest[SHA1_DIGEST_STRING_LENGTH];
  return SHA1File(path.c_str(), digest) != nullptr ? digest : "";
}

}  // namespace cerebro
