#include "engine/watch/supervisor.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"

namespace cerebro {
namespace {

constexpr size_t kRecentOutputBytes = size_t{1} << 20;
// A worker waits when this much of its output is unread.
constexpr int kPipeBytes = 1 << 20;
constexpr size_t kReadBytes = size_t{32} << 10;
constexpr int64_t kHelperMicros = 30 * kMicrosPerSecond;

// Of the workers that this process has.
std::vector<const ChannelMemory*>& LiveChannels() {
  static auto& channels = *new std::vector<const ChannelMemory*>;
  return channels;
}

}  // namespace

SupervisedWorker::SupervisedWorker(ChannelMemory memory, int output_descriptor,
                                   pid_t pid, FinalStats* stats,
                                   bool& is_talkative)
    : memory_(std::move(memory)),
      output_descriptor_(output_descriptor),
      watch_(pid, memory_.channel()),
      stats_(stats),
      is_talkative_(is_talkative) {
  LiveChannels().push_back(&memory_);
}

SupervisedWorker::~SupervisedWorker() {
  std::erase(LiveChannels(), &memory_);
  watch_.Kill();
  if (stats_ != nullptr) stats_->Add(watch_, channel());
  close(output_descriptor_);
}

std::string SupervisedWorker::ReadOutput() {
  std::string text;
  char buffer[kReadBytes];
  for (ssize_t size = 0;
       text.size() < kPipeBytes &&
       (size = read(output_descriptor_, buffer, sizeof(buffer))) > 0;) {
    text.append(buffer, size);
  }
  is_talkative_ |= text.size() >= kReadBytes;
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
      start_micros_(NowMicros()),
      bugs_(options.skip_frames) {}

absl::StatusOr<std::unique_ptr<SupervisedWorker>> Supervisor::StartWorker(
    absl::FunctionRef<void(Channel&)> brief, bool is_aside,
    const std::string& program) {
  const bool restarts = must_restart_ || !program.empty();
  CEREBRO_ASSIGN_OR_RETURN(memory, ChannelMemory::Create(restarts));
  Channel& channel = memory.channel();
  bugs_.ShareKnownCrashes(channel);
  Mailbox::Of(channel).leaves_code_alone = leaves_code_alone_;
  channel.keeps_fake_stack = keeps_fake_stack_;
  channel.is_aside = is_aside;
  brief(channel);

  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return SystemError("cannot capture the output of", options_.program);
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  fcntl(ends[0], F_SETPIPE_SZ, kPipeBytes);
  const Launcher::Output output = {
      is_aside ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1, ends[1]};
  const absl::StatusOr<pid_t> pid =
      restarts ? launcher_.Restart(output, kChannelVariable,
                                   memory.descriptor(), program)
               : launcher_.Fork(output, [&] {
                   for (int end : {ends[0], ends[1], output.out}) close(end);
                   // Under ulimit -v, the target needs the room.
                   for (const ChannelMemory* other : LiveChannels())
                     other->Unmap();
                   worker_main_(channel);
                 });
  for (int end : {output.out, output.error}) close(end);
  if (!pid.ok()) {
    close(ends[0]);
    return pid.status();
  }
  auto worker = std::make_unique<SupervisedWorker>(
      std::move(memory), ends[0], *pid, is_aside ? nullptr : &stats_,
      has_talkative_worker_);
  worker->watch().SetLimits(options_.limits());
  return worker;
}

StageCounts Supervisor::CountStages() const {
  StageCounts sums = stats_.stages;
  for (const ChannelMemory* memory : LiveChannels())
    AddStageCounts(memory->channel().stages, sums);
  return sums;
}

bool Supervisor::IsBatchDue() {
  const int64_t now = elapsed_micros();
  if (now - last_batch_micros_ < SeedWriter::kBatchMicros) return false;
  last_batch_micros_ = now;
  return true;
}

void Supervisor::StopPatching() {
  if (std::exchange(leaves_code_alone_, true)) return;
  Log("WARNING: the target fails only once the engine has patched its code, "
      "which it seems to check. That is no finding; the run goes on as with "
      "-patch_hooks=0.\n");
}

void Supervisor::KeepFakeStack() {
  if (std::exchange(keeps_fake_stack_, true)) return;
  Log("INFO: an input has overflowed the stack, but only without ASan's fake "
      "stack. That is no finding; from now on all runs have one.\n");
}

void Supervisor::WithLibraries(absl::FunctionRef<void()> work) {
  if (libraries_.empty()) return work();
  const absl::StatusOr<pid_t> helper = launcher_.Fork({}, [&] {
    for (const std::string& path : libraries_) {
      if (dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) continue;
      Log("WARNING: the functions of a library are left out of the records: "
          "%s\n",
          Printable(dlerror()));
      break;  // A later one would get its numbers.
    }
    work();
    ExitNow(0);
  });
  const int64_t deadline = NowMicros() + kHelperMicros;
  while (helper.ok() && waitpid(*helper, nullptr, WNOHANG) == 0) {
    if (NowMicros() > deadline) kill(*helper, SIGKILL);
    Wait();
  }
}

void Supervisor::Wait(int64_t micros) {
  if (std::exchange(has_talkative_worker_, false))
    micros = std::min(micros, kMicrosPerMilli / 4);
  const int signal = inbox_.Wait(micros);
  launcher_.ReapOrphans();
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
  if (outcome.ending == Ending::kEngineFailure)
    return absl::InternalError("the work ends, as the engine has failed");
  return absl::AbortedError(absl::StrCat(
      "a worker ended with ", outcome.signal != 0 ? "signal " : "exit code ",
      outcome.signal != 0 ? outcome.signal : outcome.exit_code,
      " while it was not running an input; see its output above"));
}

}  // namespace cerebro
