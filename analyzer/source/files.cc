#include "analyzer/source/files.h"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace cerebro::source {
namespace {

namespace fs = std::filesystem;

absl::Status Failure(absl::string_view action, const std::string& path,
                     int error) {
  return absl::InvalidArgumentError(
      absl::StrCat("cannot ", action, " ", path, ": ", std::strerror(error)));
}

absl::StatusOr<std::string> FromUtf16(std::string bytes,
                                      const std::string& path) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  if (converter != reinterpret_cast<iconv_t>(-1)) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left > 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot read ", path, " as UTF-16; save it as UTF-8"));
  }
  text.resize(text.size() - out_left);
  return text;
}

bool IsSpecialFile(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

}  // namespace

std::string RealPath(const std::string& directory, const std::string& path) {
  std::error_code error;
  const fs::path joined = fs::absolute(fs::path(directory) / path, error);
  const fs::path real = fs::weakly_canonical(joined, error);
  return error ? joined.lexically_normal() : real;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return Failure("read", path, errno);
  std::string text;
  char buffer[1 << 16];
  ssize_t count = 0;
  while ((count = read(descriptor, buffer, sizeof(buffer))) > 0) {
    text.append(buffer, count);
  }
  const int error = errno;
  close(descriptor);
  if (count < 0) return Failure("read", path, error);
  if (absl::StartsWith(text, "\xFF\xFE") ||
      absl::StartsWith(text, "\xFE\xFF")) {
    return FromUtf16(std::move(text), path);
  }
  if (absl::StartsWith(text, "\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

bool WriteAll(int descriptor, absl::string_view data) {
  while (!data.empty()) {
    const ssize_t count = write(descriptor, data.data(), data.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) data.remove_prefix(count);
  }
  return true;
}

absl::Status CheckWritable(const std::string& path) {
  if (IsSpecialFile(path)) return absl::OkStatus();
  std::error_code error;
  if (fs::is_directory(path, error) || absl::EndsWith(path, "/")) {
    return Failure("write", path, EISDIR);
  }
  const fs::path directory = fs::path(RealPath(".", path)).parent_path() / ".";
  if (access(directory.c_str(), W_OK) != 0) {
    return Failure("write", path, errno);
  }
  return absl::OkStatus();
}

absl::Status WriteFileAtomically(const std::string& path,
                                 absl::string_view contents) {
  const bool in_place = IsSpecialFile(path);
  const std::string target = RealPath(".", path);
  const std::string written =
      in_place ? path
               : (fs::path(target).parent_path() /
                  absl::StrCat(".cerebro-analyze.", getpid(), ".tmp"))
                     .string();
  const int descriptor =
      open(written.c_str(),
           O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_EXCL), 0666);
  if (descriptor < 0) return Failure("write", path, errno);
  bool ok = WriteAll(descriptor, contents);
  ok = ok && (in_place || fsync(descriptor) == 0);
  ok = close(descriptor) == 0 && ok;
  ok = ok && (in_place || rename(written.c_str(), target.c_str()) == 0);
  if (ok) return absl::OkStatus();
  const int error = errno;
  if (!in_place) unlink(written.c_str());
  return Failure("write", path, error);
}

}  // namespace cerebro::source
