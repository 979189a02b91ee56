#include "engine/process/children.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/sanitizer.h"

namespace cerebro {

// glibc has _Fork() from 2.34 on.
pid_t ForkQuietly() {
  static const auto bare_fork = [] {
    void* const function =
        __tsan_acquire == nullptr ? dlsym(RTLD_NEXT, "_Fork") : nullptr;
    dlerror();  // Or the target would see it.
    return function != nullptr ? reinterpret_cast<pid_t (*)()>(function) : fork;
  }();
  return bare_fork();
}

void DieWith(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) ExitNow(1);
}

void KillChildren(pid_t spared) {
  constexpr size_t kMaxListBytes = size_t{1} << 20;
  siginfo_t info = {};
  for (bool has_killed = true;
       has_killed &&
       waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;) {
    const std::string list =
        ReadFileStart(absl::StrCat("/proc/self/task/", getpid(), "/children"),
                      kMaxListBytes)
            .value_or("");
    std::vector<pid_t> killed;
    for (const absl::string_view word : absl::StrSplit(list, ' ')) {
      if (pid_t child = 0; absl::SimpleAtoi(word, &child) && child > 0 &&
                           child != spared && kill(child, SIGKILL) == 0)
        killed.push_back(child);
    }
    for (const pid_t child : killed) waitpid(child, nullptr, __WALL);
    has_killed = !killed.empty();
  }
}

}  // namespace cerebro
