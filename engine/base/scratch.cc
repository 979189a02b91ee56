#include "engine/base/scratch.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace cerebro {
namespace {

// What lies deeper is moved up into `top`, to be removed in the next round. So
// no depth exhausts the stack or the descriptors. Returns whether to go on.
bool Remove(int folder, const char* name, int top, int depth) {
  constexpr int kMaxDepth = 16;
  if (unlinkat(folder, name, 0) == 0 || errno != EISDIR) return false;
  fchmodat(folder, name, 0700, 0);
  if (depth == kMaxDepth) {
    static uint64_t count;
    return renameat(folder, name, top,
                    absl::StrCat("deep-", ++count).c_str()) == 0;
  }
  const int inner =
      openat(folder, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  bool has_moved = false;
  do {
    has_moved = false;
    ForEachEntry(inner, [&](const dirent64& entry) {
      has_moved |=
          Remove(inner, entry.d_name, depth == 0 ? inner : top, depth + 1);
    });
  } while (has_moved && depth == 0);
  close(inner);
  unlinkat(folder, name, AT_REMOVEDIR);
  return has_moved;
}

}  // namespace

void ForEachEntry(int folder, absl::FunctionRef<void(const dirent64&)> visit) {
  alignas(dirent64) char buffer[8192];
  lseek(folder, 0, SEEK_SET);
  for (long size = 0;
       (size = syscall(SYS_getdents64, folder, buffer, sizeof(buffer))) > 0;) {
    for (long at = 0; at < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(buffer + at);
      at += entry.d_reclen;
      if (const absl::string_view name = entry.d_name;
          name != "." && name != "..")
        visit(entry);
    }
  }
}

void RemoveTree(int folder, const char* name) { Remove(folder, name, -1, 0); }

Scratch::Scratch(const std::string& parent)
    : path_(JoinPath(parent, "cerebro-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr)
    status_ = SystemError("cannot create a folder in", parent);
}

Scratch::~Scratch() {
  if (status_.ok()) RemoveTree(AT_FDCWD, path_.c_str());
}

}  // namespace cerebro
