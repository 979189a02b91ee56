#include "engine/program/sandbox/diversion.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "engine/program/libc.h"

// This runs on any thread of the program's, so it allocates nothing. See
// exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::program::Facts;

const char* work_folder;
Facts* facts;

int OpenPlainly(int folder, const char* path, int flags, mode_t mode) {
  return static_cast<int>(syscall(SYS_openat, folder, path, flags, mode));
}

// What follows `prefix`, if that is one name.
absl::string_view NameAfter(absl::string_view prefix, absl::string_view path) {
  return absl::ConsumePrefix(&path, prefix) && !absl::StrContains(path, '/')
             ? path
             : "";
}

bool ReplaceLink(int folder, const char* path, bool copies) {
  const int from =
      copies ? OpenPlainly(folder, path, O_RDONLY | O_NONBLOCK, 0) : -1;
  const bool is_removed = unlinkat(folder, path, 0) == 0;
  const int to = is_removed && from >= 0
                     ? OpenPlainly(folder, path, O_WRONLY | O_CREAT, 0600)
                     : -1;
  while (sendfile(to, from, nullptr, INT_MAX) > 0) continue;
  for (const int it : {from, to}) syscall(SYS_close, it);
  return is_removed;
}

// Returns -1 if it is none of the two cases.
int OpenElsewhere(int folder, const char* path, int flags, mode_t mode,
                  int error) {
  if ((flags & O_TMPFILE) == O_TMPFILE)
    return OpenPlainly(AT_FDCWD, work_folder, flags, mode);
  if (error == EACCES && path[0] != '/')
    return ReplaceLink(folder, path, (flags & O_TRUNC) == 0)
               ? OpenPlainly(folder, path, flags | O_CREAT, mode | 0600)
               : -1;
  const absl::string_view name =
      std::max(NameAfter("/tmp/", path), NameAfter("/var/tmp/", path));
  if (name.empty() || access(path, F_OK) == 0) return -1;
  char diverted[PATH_MAX];
  absl::SNPrintF(diverted, sizeof(diverted), "%s/tmp-%s", work_folder, name);
  return OpenPlainly(AT_FDCWD, diverted, flags, mode);
}

int OpenAt(int folder, const char* path, int flags, mode_t mode) {
  const int result = OpenPlainly(folder, path, flags, mode);
  const int error = errno;
  const bool is_refused = error == EACCES && (flags & O_ACCMODE) != O_RDONLY;
  if (result >= 0 || !(is_refused || (error == ENOENT && facts->has_diverted)))
    return result;
  const int other = OpenElsewhere(folder, path, flags, mode, error);
  if (other >= 0) {
    facts->has_diverted = true;
  } else if (is_refused) {
    facts->Note(
        Facts::kRefusedWrite,
        {"INFO: the sandbox has kept the program from writing '", path,
         "'. If it needs to, name a file with no folder, or /dev/null."});
  }
  errno = error;
  return other;
}

int Open(const char* path, int flags, mode_t mode) {
  return OpenAt(AT_FDCWD, path, flags, mode);
}
int Create(const char* path, mode_t mode) {
  return Open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

}  // namespace
}  // namespace fuzzer

void cerebro::program::DivertWrites(const std::string& work_folder,
                                    Facts& facts) {
  fuzzer::work_folder = (new std::string(work_folder))->c_str();
  fuzzer::facts = &facts;
  ReplaceInLibc("open64", fuzzer::Open);
  ReplaceInLibc("openat64", fuzzer::OpenAt);
  ReplaceInLibc("creat64", fuzzer::Create);
}
