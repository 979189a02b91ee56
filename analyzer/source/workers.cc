#include "analyzer/source/workers.h"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"

namespace cerebro::source {
namespace {

// Generated code nests deeply. Linux leaves 128 MiB free below the stack.
constexpr rlim_t kStackSize = 120 << 20;

struct Worker {
  size_t index;
  pid_t pid;
  int pipe;
  std::string output;
};

void PrepareWorker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  rlimit stack = {};
  if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < kStackSize) {
    stack.rlim_cur = std::min(kStackSize, stack.rlim_max);
    setrlimit(RLIMIT_STACK, &stack);
  }
}

absl::StatusOr<Worker> Start(size_t index,
                             absl::FunctionRef<std::string(size_t)> work) {
  int ends[2] = {-1, -1};
  const pid_t pid = pipe(ends) == 0 ? fork() : -1;
  if (pid < 0) {
    absl::Status status = absl::ResourceExhaustedError(
        absl::StrCat("cannot start a worker process: ", std::strerror(errno)));
    close(ends[0]);
    close(ends[1]);
    return status;
  }
  if (pid == 0) {
    close(ends[0]);
    PrepareWorker();
    _exit(WriteAll(ends[1], work(index)) ? 0 : 1);
  }
  close(ends[1]);
  return Worker{index, pid, ends[0], {}};
}

// Returns false once the worker has no more to say.
bool ReadSome(Worker& worker) {
  char buffer[1 << 16];
  const ssize_t count = read(worker.pipe, buffer, sizeof(buffer));
  if (count > 0) worker.output.append(buffer, count);
  return count > 0 || (count < 0 && errno == EINTR);
}

absl::StatusOr<std::string> Finish(Worker& worker) {
  close(worker.pipe);
  int status = 0;
  while (waitpid(worker.pid, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) {
    return absl::AbortedError(
        "the parser was killed; if memory ran out, try a lower -j");
  }
  if (status != 0) {
    return absl::AbortedError(absl::StrCat(
        "the parser crashed (",
        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited", ")"));
  }
  return std::move(worker.output);
}

}  // namespace

void RunInWorkers(
    size_t count, size_t parallel, absl::FunctionRef<std::string(size_t)> work,
    absl::FunctionRef<void(size_t, const absl::StatusOr<std::string>&)> done) {
  std::vector<Worker> running;
  size_t next = 0;
  while (next < count || !running.empty()) {
    while (next < count && running.size() < parallel) {
      absl::StatusOr<Worker> worker = Start(next, work);
      // Short of processes or descriptors: try again when one has ended.
      if (!worker.ok() && !running.empty()) break;
      if (worker.ok()) {
        running.push_back(*std::move(worker));
      } else {
        done(next, worker.status());
      }
      ++next;
    }
    std::vector<pollfd> pipes;
    pipes.reserve(running.size());
    for (const Worker& worker : running) {
      pipes.push_back({worker.pipe, POLLIN, 0});
    }
    if (pipes.empty() || poll(pipes.data(), pipes.size(), -1) < 0) continue;
    for (size_t i = running.size(); i-- > 0;) {
      if (pipes[i].revents == 0 || ReadSome(running[i])) continue;
      done(running[i].index, Finish(running[i]));
      running.erase(running.begin() + i);
    }
  }
}

size_t AvailableProcessors() {
  cpu_set_t set;
  return sched_getaffinity(0, sizeof(set), &set) == 0 ? CPU_COUNT(&set) : 1;
}

}  // namespace cerebro::source
