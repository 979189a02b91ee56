#ifndef CEREBRO_ENGINE_BASE_FILES_H_
#define CEREBRO_ENGINE_BASE_FILES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro {

inline constexpr int kMaxFolderDepth = 200;

// The running executable, even if a rebuild has replaced its file.
inline constexpr char kOwnExecutable[] = "/proc/self/exe";

// "<action> '<path>': <the system's text for errno>".
absl::Status SystemError(absl::string_view action, absl::string_view path);

// Opens a file to be read later, under a number that the target's own files
// will not want. Returns -1 if it cannot.
int OpenOutOfTheWay(const std::string& path);

// Likewise for a descriptor that is open, which it closes.
int MoveOutOfTheWay(int low);
// The engine's lasting descriptors are from here on, where the limit allows.
inline constexpr int kFirstEngineDescriptor = 800;

// Retries short and interrupted writes. Safe in a signal handler.
bool WriteAll(int descriptor, absl::string_view bytes);

enum class PathKind { kMissing, kDirectory, kFile };
// Follows links. Anything that exists and is not a directory is a file.
PathKind KindOfPath(const std::string& path);
// 0 if there is no such file.
uint64_t FileSize(const std::string& path);
// Whether `path` was modified after `other`. False if either is missing.
bool IsNewer(const std::string& path, const std::string& other);

std::string JoinPath(absl::string_view directory, absl::string_view name);
// "." for a bare name. For "a/b/" it is "a/b".
std::string DirectoryOf(absl::string_view path);
// What follows the last slash.
inline std::string NameOf(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}
// Without "." and, where the text allows, "..". Resolves no links.
std::string NormalPath(absl::string_view path);
std::string CurrentDirectory();
// Resolves no links, and keeps a trailing slash.
std::string AbsolutePath(absl::string_view path);
// Resolves all links. Returns `path` if it cannot.
std::string RealPath(const std::string& path);
std::string TemporaryDirectory();
std::string ExecutablePath();

absl::Status CreateDirectories(const std::string& path);

// Reads at most `limit` bytes and ignores the rest.
absl::StatusOr<std::string> ReadFileStart(const std::string& path,
                                          size_t limit);
// Refuses a file of more than `limit` bytes.
absl::StatusOr<std::string> ReadFile(const std::string& path, size_t limit);
absl::StatusOr<std::string> ReadStandardInput(size_t limit);

// Gives `path` its content in one step: whatever happens to the process or the
// disk, no part-written file appears under that name.
absl::Status WriteFileAtomically(const std::string& path,
                                 absl::string_view content);

struct FileEntry {
  std::string path;
  uint64_t size;
};

struct FileListing {
  std::vector<FileEntry> files;
  // Why an entry that a user would expect to be listed is not.
  std::vector<std::string> warnings;
};

// Lists the regular files below `directory`, in the order of their names. Dot
// directories and unfinished files of WriteFileAtomically() are left out.
// So are the paths for which `skip` holds, without a look at the disk.
absl::StatusOr<FileListing> ListFiles(
    const std::string& directory,
    absl::FunctionRef<bool(absl::string_view path)> skip =
        [](absl::string_view) { return false; });

// Forty lower-case hexadecimal digits.
std::string Sha1(absl::string_view content);
// Empty if the file cannot be read.
std::string Sha1OfFile(const std::string& path);
bool IsSha1(absl::string_view text);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_FILES_H_
