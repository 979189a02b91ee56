#include "engine/watch/supervisor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr size_t kRecentOutputBytes = size_t{1} << 20;

}  // namespace

SupervisedWorker::SupervisedWorker(ChannelMemory memory, int output_descriptor,
                                   pid_t pid, FinalStats& stats)
    : memory_(std::move(memory)),
      output_descriptor_(output_descriptor),
      watch_(pid, memory_.channel()),
      stats_(stats) {}

SupervisedWorker::~SupervisedWorker() {
  watch_.Kill();
  stats_.Add(watch_, channel());
  close(output_descriptor_);
}

std::string SupervisedWorker::ReadOutput() {
  const off_t end = lseek(output_descriptor_, 0, SEEK_END);
  if (end <= output_offset_) return "";
  std::string text(end - output_offset_, '\0');
  text.resize(std::max<ssize_t>(
      0, pread(output_descriptor_, text.data(), text.size(), output_offset_)));
  output_offset_ += text.size();
  fallocate(output_descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
            output_offset_);
  recent_output_ += text;
  if (recent_output_.size() > 2 * kRecentOutputBytes) {
    recent_output_.erase(0, recent_output_.size() - kRecentOutputBytes);
  }
  return text;
}

Supervisor::Supervisor(WorkerMain worker_main, const Options& options,
                       SignalInbox& inbox, const Launcher& launcher,
                       bool must_restart)
    : worker_main_(std::move(worker_main)),
      options_(options),
      inbox_(inbox),
      launcher_(launcher),
      must_restart_(must_restart),
      artifacts_(options.artifact_prefix, options.exact_artifact_path,
                 CurrentDirectory(), launcher.start_directory()),
      start_micros_(NowMicros()) {}

absl::StatusOr<std::unique_ptr<SupervisedWorker>> Supervisor::StartWorker(
    absl::FunctionRef<void(Channel&)> brief) {
  CEREBRO_ASSIGN_OR_RETURN(memory, ChannelMemory::Create(must_restart_));
  Channel& channel = memory.channel();
  brief(channel);
  // A file, not a pipe, so that a talkative target never has to wait.
  const int output = memfd_create("cerebro-output", MFD_CLOEXEC);
  if (output < 0)
    return SystemError("cannot capture the output of", options_.program);
  fcntl(output, F_SETFL, O_APPEND);
  const absl::StatusOr<pid_t> pid =
      must_restart_
          ? launcher_.Restart({.error = output}, kChannelVariable,
                              memory.descriptor())
          : launcher_.Fork({.error = output}, [&] { worker_main_(channel); });
  if (!pid.ok()) {
    close(output);
    return pid.status();
  }
  auto worker = std::make_unique<SupervisedWorker>(std::move(memory), output,
                                                   *pid, stats_);
  worker->watch().SetLimits(options_.limits());
  return worker;
}

void Supervisor::Wait(int64_t micros) {
  const int signal = inbox_.Wait(micros);
  if (signal == 0) return;
  if (options_.LeavesAlone(signal)) DieBySignal(signal);
  (signal == SIGINT || signal == SIGTERM ? is_interrupted_
                                         : is_stop_requested_) = true;
}

bool WasKilled(const Outcome& outcome) {
  return outcome.ending == Ending::kInterrupted || outcome.signal == SIGKILL ||
         outcome.signal == SIGTERM || outcome.signal == SIGINT;
}

bool Suspect::Spare(Outcome& outcome, std::optional<std::string> running) {
  const std::optional<std::string> last = std::exchange(input_, std::nullopt);
  if (!WasKilled(outcome)) return false;
  if (!running || running != last) {
    input_ = std::move(running);
    return true;
  }
  if (outcome.ending == Ending::kInterrupted) {
    outcome.ending = Ending::kDeadlySignal;
    outcome.detail = SIGTERM;
    outcome.input = std::move(running);
  }
  return false;
}

absl::Status WorkerFailure(const Outcome& outcome) {
  return absl::AbortedError(absl::StrCat(
      "a worker ended with ", outcome.signal != 0 ? "signal " : "exit code ",
      outcome.signal != 0 ? outcome.signal : outcome.exit_code,
      " while it was not running an input; see its output above"));
}

}  // namespace cerebro
