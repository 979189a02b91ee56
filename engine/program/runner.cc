#include "engine/program/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/libdw.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/corpus.h"
#include "engine/detect/symbols.h"
#include "engine/exec/observed.h"
#include "engine/feedback/raw_counters.h"
#include "engine/process/process_info.h"
#include "engine/program/main_call.h"
#include "engine/program/sandbox/diversion.h"
#include "engine/watch/mailbox.h"
#include "sancov-hooks/modules.h"
#include "sancov-hooks/sites.h"
#include "sancov-hooks/watches.h"

extern "C" void CerebroObserve(const void* data, size_t size);

namespace cerebro::program {
namespace {

// One mutant in so many has a fork too, which costs a percent or two.
constexpr uint64_t kRunsPerComparison = 2048;
// An edge that depends on addresses or on chance passes for a lasting
// difference once in millions.
constexpr int kComparisons = 12;
// The loop is of no use if it has to give up nearly all of so many runs.
constexpr uint64_t kLeastRunsToJudge = 256;
constexpr double kNearlyAll = 0.95;

// Its signal is the kernel's, which the sandbox lets through.
void OpenWakePipe(Channel& channel) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return;
  for (const int i : {0, 1}) channel.wake_pipe[i] = MoveOutOfTheWay(ends[i]);
  fcntl(channel.wake_pipe[0], F_SETOWN, channel.watcher.load());
  fcntl(channel.wake_pipe[0], F_SETSIG, SIGCHLD);
  fcntl(channel.wake_pipe[0], F_SETFL, O_ASYNC | O_NONBLOCK);
}

bool IsHit(const std::string& counters, size_t edge) {
  return counters[edge] != 0;
}

}  // namespace

ProgramRunner::ProgramRunner(const Setting& setting,
                             const Invocation& invocation,
                             const Options& options, Executor& executor)
    : setting_(setting),
      invocation_(invocation),
      options_(options),
      executor_(executor),
      own_target_(executor.target()),
      is_fuzzing_(Mailbox::Of(executor.channel()).role ==
                  Mailbox::Role::kMember) {}

absl::StatusOr<std::unique_ptr<ProgramRunner>> ProgramRunner::Start(
    Stub& stub, Facts& facts, const Invocation& invocation,
    const WorkFolder::Plan& plan, const Options& options, Executor& executor,
    int log) {
  Channel& channel = executor.channel();
  channel.runs_program = true;
  const Mailbox& mailbox = Mailbox::Of(channel);
  const bool patches_libc = options.patch_hooks != 0;
  // A report is the better for what the program has said before it.
  const bool shows_stderr = mailbox.role == Mailbox::Role::kFirst ||
                            (channel.is_aside && !channel.knows_all_crashes);
  CEREBRO_ASSIGN_OR_RETURN(folder, WorkFolder::Claim(plan));
  // These last as long as the process.
  const Setting setting = {stub,
                           channel,
                           facts,
                           *folder.release(),
                           *new Streams(invocation, log, shows_stderr),
                           *new Libraries(facts)};
  std::unique_ptr<ProgramRunner> runner(
      new ProgramRunner(setting, invocation, options, executor));
  if (options.in_process == 0)
    facts.StopLooping("you have passed -in_process=0");
  if (!patches_libc) facts.StopLooping("you have passed -patch_hooks=0");
  if (const char* why = RunHeap::WhyImpossible()) facts.StopLooping(why);
  if (!CanFork()) facts.StopLooping("a library has started a thread");

  OpenWakePipe(channel);
  const Sandbox sandbox(options.sandbox != 0);
  CEREBRO_RETURN_IF_ERROR(sandbox.Enter(setting.folder.descriptor()));
  signal(SIGXFSZ, SIG_IGN);
  PrepareMain(stub, invocation.arguments(),
              EnvironmentFor(setting.folder.path()), patches_libc);
  if (patches_libc) {
    DivertWrites(setting.folder.path(), facts);
    Streams::Guard(is_in_main);
    Libraries::KeepAllLoaded();
  }
  // The engine may have yet to read paths that are relative to the user's.
  const std::string users_folder = CurrentDirectory();
  if (fchdir(setting.folder.descriptor()) != 0)
    return SystemError("cannot enter", setting.folder.path());
  setting.libraries.LoadNoted();
  setting.libraries.Settle();
  CEREBRO_ASSIGN_OR_RETURN(server, ForkServer::Start(setting, sandbox));
  runner->server_ = std::move(server);
  if (chdir(users_folder.c_str()) != 0)
    return SystemError("cannot enter", users_folder);
  CEREBRO_RETURN_IF_ERROR(sandbox.ConfineSignals());
  return runner;
}

void ProgramRunner::Refuse(const absl::Status& error) {
  fuzzer::FinishWorker(executor_.channel(), ExitStatus::Of(error));
}

void ProgramRunner::PutInput() {
  if (!loop_ || !loop_->is_suspended()) setting_.folder.Tidy();
  if (const absl::Status status = setting_.folder.PutInput(input_);
      !status.ok())
    Refuse(status);
}

void ProgramRunner::ForgetRun() {
  ClearCounters();
  hooks::hook_calls = 0;
  hooks::watches.Reset();
  if ((hooks::Mode() & hooks::kRecord) != 0) hooks::ResetCompareLog();
  if (request_.output != Streams::Output::kMuted) setting_.streams.TakeKept();
}

// A library's counters are handed over once this process has it too.
RunEnd ProgramRunner::InFork() {
  for (;; ForgetRun()) {
    setting_.libraries.LoadNoted();
    PutInput();
    const RunEnd end = server_->Run(request_);
    if (!setting_.facts.has_read_input && setting_.folder.WasInputRead())
      setting_.facts.has_read_input = true;
    if (!setting_.libraries.LoadNoted()) return end;
  }
}

std::optional<RunEnd> ProgramRunner::InLoop() {
  if (!loop_ && setting_.facts.may_loop()) loop_.emplace(setting_);
  if (!setting_.facts.may_loop()) return std::nullopt;
  PutInput();
  ++loop_runs_;
  const std::optional<RunEnd> end = loop_->Run(request_);
  if (end || loop_->deed() == nullptr) return end;
  ForgetRun();
  if (++given_up_runs_ > kNearlyAll * std::max(loop_runs_, kLeastRunsToJudge)) {
    setting_.facts.StopLooping(absl::StrCat("the program ", loop_->deed()));
  } else {
    setting_.facts.Note(Facts::kSomeForks,
                        {"INFO: an input runs in a fork if the program ",
                         loop_->deed(), " for it"});
  }
  return std::nullopt;
}

RunEnd ProgramRunner::InLoopOrFork() {
  const std::optional<RunEnd> end = InLoop();
  return end ? *end : InFork();
}

std::optional<size_t> ProgramRunner::LastingDifference(
    const std::string& in_fork, const std::string& in_loop) {
  if (in_loop == in_fork) return std::nullopt;
  std::vector<size_t> edges;
  for (size_t edge = 0; edge < in_fork.size(); ++edge) {
    if (IsHit(in_fork, edge) != IsHit(in_loop, edge) &&
        !unsteady_edges_.contains(edge))
      edges.push_back(edge);
  }
  request_.has_clean_stack = true;
  for (int i = 0; i < 2 * kComparisons && !edges.empty(); ++i) {
    const bool forks = i % 2 == 0;
    ClearCounters();
    if (forks) {
      InFork();
    } else if (!InLoop()) {
      edges.clear();
    }
    const std::string counters = ReadCounters();
    std::erase_if(edges, [&](size_t edge) {
      const bool is_unsteady =
          (IsHit(counters, edge) == IsHit(in_fork, edge)) != forks;
      if (is_unsteady) unsteady_edges_.insert(edge);
      return is_unsteady;
    });
  }
  request_.has_clean_stack = false;
  return edges.empty() ? std::nullopt : std::optional(edges[0]);
}

// The hooks see only the run in the loop. A harness with __AFL_LOOP keeps its
// state on purpose.
RunEnd ProgramRunner::InBoth() {
  const uint8_t mode = hooks::Mode();
  hooks::SetMode(0);
  InFork();
  request_.checks_leaks = false;
  std::string in_fork = ReadCounters();
  ClearCounters();
  hooks::SetMode(mode);
  const std::optional<RunEnd> end = InLoop();
  if (!end) return InFork();
  if (setting_.stub.has_afl_loop) return *end;

  std::string in_loop = ReadCounters();
  hooks::SetMode(0);
  const std::optional<size_t> edge = LastingDifference(in_fork, in_loop);
  hooks::SetMode(mode);
  if (setting_.facts.NoteComparison(/*agrees=*/!edge)) {
    ClearCounters();
    ImportCounters(
        reinterpret_cast<uint8_t*>(edge ? in_fork.data() : in_loop.data()));
    return *end;
  }
  const absl::string_view function = CodePlace::Of(EdgePc(*edge)).name;
  setting_.facts.StopLooping(
      absl::StrCat("the program covers other edges in a loop",
                   function.empty() ? "" : ", as in ", function));
  ForgetRun();
  return InFork();
}

// The search runs a given input again for its time, which has to be the loop's.
RunEnd ProgramRunner::Choose() {
  if (executor_.target() != own_target_) {
    LoadLibdw();  // Or a trial would, in the middle of a run.
    if (const std::optional<RunEnd> end = InLoop()) return *end;
    setting_.facts.Note(Facts::kDetect,
                        {"WARNING: -detect=alloc and uninit do not reach "
                         "inputs that run in a fork"});
    return InFork();
  }
  const bool is_given = executor_.origin() == Origin::kGiven;
  request_.checks_leaks = is_given && options_.detect_leaks != 0;
  // A run that is bounded by -runs has to repeat.
  if (!is_given && options_.runs < 0 && options_.tuning.debt)
    request_.pace = Pace::Of(executor_.expected_time(), setting_.facts);
  if (!is_fuzzing_ || !setting_.facts.may_loop()) return InFork();
  if (is_given) {
    const uint64_t hash = ContentHash(input_) | 1;
    return std::exchange(compared_input_, hash) != hash ? InBoth()
                                                        : InLoopOrFork();
  }
  const RunEnd end = InLoopOrFork();
  if (end.is_cut_short || setting_.stub.has_afl_loop ||
      loop_runs_ % kRunsPerComparison != 0)
    return end;
  ForgetRun();
  request_.pace = {};
  return InBoth();
}

// It may look at the size first, and no seed may have had the right one.
void ProgramRunner::CheckThatItReads() {
  constexpr size_t kProbeBytes = 4096;
  constexpr size_t kShownBytes = 200;
  const std::string input(input_);
  const std::string probe(kProbeBytes, '\n');
  executor_.channel().inputs.Put(input_ = probe);
  request_.output = Streams::Output::kStderrKept;
  const RunEnd end = InFork();
  const std::string said = setting_.streams.TakeKept();
  if (!setting_.facts.has_read_input) {
    Refuse(absl::FailedPreconditionError(absl::StrCat(
        "the program never reads its input, which is ",
        invocation_.reads_stdin()
            ? "on stdin. Put @@ where it takes the name of a file"
            : "the file @@. Check its arguments, or drop @@ if it reads stdin",
        ". It exits with code ", end.exit_code,
        said.empty() ? "" : " and says: ",
        Printable(absl::StripAsciiWhitespace(
            absl::string_view(said).substr(0, kShownBytes))))));
  }
  ForgetRun();
  executor_.channel().inputs.Put(input);
}

void ProgramRunner::Run(absl::string_view input) {
  EnterEngineCode();
  const uintptr_t least_stack = __sancov_lowest_stack;
  if (!std::exchange(has_entered_, true) &&
      fchdir(setting_.folder.descriptor()) != 0)
    Refuse(SystemError("cannot enter", setting_.folder.path()));
  input_ = input;
  if (!setting_.facts.has_read_input && is_fuzzing_ &&
      executor_.origin() == Origin::kMutant)
    CheckThatItReads();
  input_ = input;
  const bool has_result = observed::IsOn() || executor_.target() != own_target_;
  request_ = {has_result ? Streams::Output::kStdoutKept
                         : Streams::Output::kMuted};
  const RunEnd end = Choose();
  if (end.is_cut_short) ForgetRun();
  if (has_result) {
    const std::string result = absl::StrCat("exit code ", end.exit_code & 0xFF,
                                            "\n", setting_.streams.TakeKept());
    CerebroObserve(result.data(), result.size());
  }
  __sancov_lowest_stack = std::min(
      least_stack, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) -
                       end.stack_depth);
  LeaveEngineCode();
}

}  // namespace cerebro::program
