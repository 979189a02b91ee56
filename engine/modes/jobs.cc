// -jobs: whole runs of this program, a few at a time.

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "engine/aim/aim.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/modes/modes.h"

namespace cerebro {
namespace {

std::string LogPath(int job) { return absl::StrCat("fuzz-", job, ".log"); }

size_t JobsAtATime(const Options& options) {
  if (options.workers > 0) return options.workers;
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof(cores), &cores);
  return std::max(1, CPU_COUNT(&cores) / 2);
}

absl::StatusOr<pid_t> StartJob(const Launcher& launcher, int job) {
  const std::string path = LogPath(job);
  const int log = open(
      path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
  if (log < 0) return SystemError("cannot write", path);
  Log("INFO: job %d logs to %s\n", job, path);
  absl::StatusOr<pid_t> pid = launcher.Restart({log, log}, kJobVariable, job);
  close(log);
  return pid;
}

void EchoLog(int job) {
  const int log = open(LogPath(job).c_str(), O_RDONLY | O_CLOEXEC);
  char buffer[16384];
  for (ssize_t size = 0; (size = read(log, buffer, sizeof(buffer))) > 0;) {
    LogText({buffer, static_cast<size_t>(size)});
  }
  close(log);
}

}  // namespace

absl::StatusOr<ExitStatus> RunJobs(Supervisor& supervisor) {
  const Options& options = supervisor.options();
  if (!options.diff.empty())
    CEREBRO_RETURN_IF_ERROR(ReadDiff(options.diff).status());
  std::map<pid_t, int> running;
  absl::Status problem;
  int next_job = 0;
  bool has_failed = false;
  int sent_signal = 0;
  for (;;) {
    while (next_job < options.jobs && running.size() < JobsAtATime(options) &&
           sent_signal == 0 && problem.ok()) {
      const absl::StatusOr<pid_t> pid =
          StartJob(supervisor.launcher(), next_job);
      problem = pid.status();
      if (pid.ok()) running[*pid] = next_job++;
    }
    if (running.empty()) break;
    supervisor.Wait(kMicrosPerSecond);
    const int signal = supervisor.is_interrupted()      ? SIGTERM
                       : supervisor.is_stop_requested() ? SIGUSR1
                                                        : 0;
    std::erase_if(running, [&](const auto& entry) {
      const auto [pid, job] = entry;
      int status = 0;
      if (waitpid(pid, &status, WNOHANG) != pid) {
        if (signal != sent_signal) kill(pid, signal);
        return false;
      }
      const int code =
          WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      Log("================== Job %d exited with exit code %d ============\n",
          job, code);
      EchoLog(job);
      has_failed |= code != 0;
      return true;
    });
    sent_signal = signal;
  }
  if (supervisor.is_interrupted()) return absl::CancelledError();
  if (!problem.ok()) return problem;
  return has_failed ? ExitStatus::Unfinished() : ExitStatus();
}

}  // namespace cerebro
