#include "engine/program/fork_server.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "analyzer/binary/machine_code.h"
#include "engine/base/arena.h"
#include "engine/base/files.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/exec/crash_handlers.h"
#include "engine/feedback/raw_counters.h"
#include "engine/process/children.h"
#include "engine/process/signal_inbox.h"
#include "engine/program/libc.h"
#include "engine/program/main_call.h"
#include "sancov-hooks/modules.h"

// From library.ld.
extern "C" CEREBRO_HIDDEN char cerebro_run_state[], cerebro_run_state_end[];

namespace cerebro::program {
namespace {

constexpr size_t kCountersOffset = 64;
constexpr size_t kMaxCounters = size_t{1} << 26;

bool IsZeroPage(const void* page) {
  static const auto& zeros = *new std::string(getpagesize(), '\0');
  return std::memcmp(page, zeros.data(), zeros.size()) == 0;
}

// Most of it has never been touched.
bool ShareHookState() {
  const size_t size = cerebro_run_state_end - cerebro_run_state;
  const size_t page = getpagesize();
  std::vector<uint8_t> is_resident(size / page, 1);
  mincore(cerebro_run_state, size, is_resident.data());
  auto* const copy = static_cast<char*>(
      arena::MapAside(size, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE));
  if (copy == MAP_FAILED) return false;
  for (size_t i = 0; i < is_resident.size(); ++i) {
    if ((is_resident[i] & 1) != 0 && !IsZeroPage(cerebro_run_state + i * page))
      std::memcpy(copy + i * page, cerebro_run_state + i * page, page);
  }
  return syscall(SYS_mremap, copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
                 cerebro_run_state) != -1;
}

// With no signal at its end, so that a wait() of the program's in the loop does
// not see it. TSan has to know of a fork, and has no loop.
pid_t ForkUnseen() {
  return __tsan_acquire != nullptr
             ? fork()
             : static_cast<pid_t>(syscall(SYS_clone, 0, 0, 0, 0, 0));
}

template <typename T>
bool Transfer(int call, int socket, T& message) {
  return TEMP_FAILURE_RETRY(syscall(call, socket, &message, sizeof(message))) ==
         sizeof(message);
}

}  // namespace

absl::StatusOr<std::unique_ptr<ForkServer>> ForkServer::Start(
    const Setting& setting, const Sandbox& sandbox) {
  CEREBRO_ASSIGN_OR_RETURN(memory,
                           SharedMemory::Create(kCountersOffset + kMaxCounters,
                                                /*survives_exec=*/false));
  std::unique_ptr<ForkServer> server(
      new ForkServer(setting, std::move(memory)));
  active_ = server.get();
  int ends[2];
  const pid_t worker = getpid();
  const pid_t child =
      ShareHookState() &&
              socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0
          ? ForkUnseen()
          : -1;
  if (child < 0)
    return SystemError("cannot start a process of", ExecutablePath());
  close(ends[child == 0 ? 0 : 1]);
  server->socket_ = MoveOutOfTheWay(ends[child == 0 ? 1 : 0]);
  if (child > 0) return server;
  DieWith(worker);
  server->Serve(sandbox);
}

uint8_t* ForkServer::counters() const {
  return static_cast<uint8_t*>(memory_.data()) + kCountersOffset;
}

void ForkServer::Serve(const Sandbox& sandbox) {
  const pid_t self = getpid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  for (const int number : kRequests) signal(number, SIG_DFL);
  setting_.stub.await_input = AwaitInput;
  pthread_atfork(nullptr, nullptr,
                 [] { active_->setting_.streams.ClaimReports(); });
  ClearCounters();
  while (Transfer(SYS_read, socket_, request_)) {
    if (setting_.libraries.LoadNoted()) {
      setting_.libraries.Settle();
      ClearCounters();
    }
    module_count_ = hooks::ModuleCount();
    const pid_t child = ForkQuietly();
    if (child == 0) {
      DieWith(self);
      fuzzer::StandInForWorker();
      setting_.streams.ClaimReports();
      setting_.streams.Connect(request_.output);
      if (!sandbox.ConfineSignals().ok())
        ExitNow(ExitStatus::Unfinished().value());
      if (request_.pace.allowed != 0) {
        StartPacing(setting_.facts, setting_.channel, /*borders=*/nullptr, [] {
          active_->report() = {true, {.is_cut_short = true}};
          ExitNow(0);
        });
      }
      BeginPacedRun(request_.pace);
      LeaveEngineCode();
      CallMain(EndRun, request_.has_clean_stack);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child)
      break;
    setting_.channel.stand_in = 0;
    // A child of the program's may be in the middle of a report.
    while (setting_.channel.is_sanitizer_reporting() &&
           setting_.channel.ending == Ending::kNone &&
           waitpid(-1, nullptr, 0) > 0)
      continue;
    KillChildren();
    Transfer(SYS_write, socket_, status);
  }
  ExitNow(0);
}

// The program's own children get here too, and add their counters.
void ForkServer::EndRun(int code) {
  ForkServer& server = *active_;
  EnterEngineCode();
  LeaveMain();
  ExportCounters(server.counters(), server.module_count_);
  if (syscall(SYS_getpid) != server.setting_.channel.stand_in) ExitNow(code);
  server.setting_.libraries.NoteNew();
  server.report() = {true, {code, StackDepth()}};
  if (server.setting_.channel.has_raced)
    fuzzer::EndWorker(Ending::kSanitizerReport);
  if (server.request_.checks_leaks) {
    ClearSpareRegisters();
    if (CallIfLinked(__lsan_do_recoverable_leak_check) != 0)
      fuzzer::EndWorker(Ending::kLeak);
  }
  ExitNow(0);
}

void ForkServer::AwaitInput(unsigned) {
  if (std::exchange(active_->has_had_input_, true)) {
    fflush(stdout);
    EndRun(0);
  }
  ClearCounters();
  ResetStackDepth();
}

RunEnd ForkServer::Run(RunRequest request) {
  report() = {};
  int status = 0;
  // Something has killed the server. This worker's successor has a new one.
  if (!Transfer(SYS_write, socket_, request) ||
      !Transfer(SYS_read, socket_, status))
    DieBySignal(SIGKILL);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  const int code = signal != 0 ? 128 + signal : WEXITSTATUS(status);
  if (IsCrashSignal(signal)) DieBySignal(signal);
  if (setting_.channel.ending != Ending::kNone ||
      setting_.channel.is_sanitizer_reporting())
    ExitNow(code != 0 ? code : ExitStatus::Unfinished().value());
  ImportCounters(counters());
  return report().has_ended ? report().end : RunEnd{code, 0};
}

}  // namespace cerebro::program
