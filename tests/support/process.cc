#include "tests/support/process.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMicros = 2000;
constexpr int kSlowness = IS_EMULATED ? 2 : 1;

int NewCapture() {
  const int descriptor = memfd_create("capture", MFD_CLOEXEC);
  fcntl(descriptor, F_SETFL, O_APPEND);
  return descriptor;
}

std::string ReadCapture(int descriptor) {
  return ReadWholeFile("/proc/self/fd/" + std::to_string(descriptor));
}

bool IsAArch64Program(const std::string& path) {
  Elf64_Ehdr header = {};
  std::ifstream(path).read(reinterpret_cast<char*>(&header), sizeof(header));
  return header.e_machine == EM_AARCH64;
}

[[noreturn]] void Become(Command command, int out, int log) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  // A test runner in the background has some of these ignored.
  for (int number = 1; number < SIGRTMIN; ++number) signal(number, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  for (const char* name :
       {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS", "TSAN_OPTIONS",
        "UBSAN_OPTIONS", "DEBUGINFOD_URLS"}) {
    unsetenv(name);
  }
  for (std::string& setting : command.environment) putenv(setting.data());
  if (IsEmulated() && IsAArch64Program(command.arguments[0])) {
    command.arguments.insert(command.arguments.begin(), "qemu-aarch64");
    // LeakSanitizer needs ptrace(), which the emulator lacks.
    setenv("ASAN_OPTIONS", "detect_leaks=0", /*replace=*/0);
  }
  std::vector<char*> argv;
  argv.reserve(command.arguments.size() + 1);
  for (std::string& word : command.arguments) argv.push_back(word.data());
  argv.push_back(nullptr);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0) {
    execvp(argv[0], argv.data());
  }
  perror(argv[0]);
  _exit(127);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Ended& ended) {
  constexpr size_t kShownBytes = 5000;
  const size_t shown = std::min(ended.log.size(), kShownBytes);
  return stream << "status " << ended.status << ", log:\n"
                << ended.log.substr(ended.log.size() - shown);
}

Process::Process(const Command& command)
    : out_(NewCapture()),
      log_(NewCapture()),
      deadline_(Clock::now() +
                std::chrono::seconds(command.deadline_seconds) * kSlowness),
      pid_(fork()) {
  if (pid_ < 0) {
    perror("fork");
    abort();
  }
  if (pid_ == 0) Become(command, out_, log_);
  setpgid(pid_, pid_);  // Either side may come first.
}

Process::~Process() {
  SignalGroup(SIGKILL);
  waitpid(pid_, nullptr, 0);
  close(out_);
  close(log_);
}

void Process::Signal(int number) const { kill(pid_, number); }

void Process::SignalGroup(int number) const { kill(-pid_, number); }

std::vector<pid_t> Process::Members() const {
  std::vector<pid_t> members;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t pid = strtol(entry.path().filename().c_str(), nullptr, 10);
    if (pid <= 0 || getpgid(pid) != pid_) continue;
    const std::string stat = ReadWholeFile(entry.path() / "stat");
    if (!stat.empty() && stat.find(") Z ") == std::string::npos) {
      members.push_back(pid);
    }
  }
  return members;
}

std::string Process::LogSoFar() const { return ReadCapture(log_); }

// The process is not reaped, so that nothing else can get its number.
bool Process::HasEnded() {
  siginfo_t info = {};
  if (!status_ &&
      waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid == pid_) {
    status_ = info.si_code == CLD_EXITED ? info.si_status : -info.si_status;
  }
  return status_.has_value();
}

bool Process::WaitUntil(const std::function<bool()>& condition) {
  while (!HasEnded() && Clock::now() < deadline_) {
    if (condition()) return true;
    usleep(kPollMicros);
  }
  return condition();
}

bool Process::WaitForLog(const std::string& text) {
  return WaitUntil([&] { return LogSoFar().find(text) != std::string::npos; });
}

Ended Process::Wait() {
  WaitUntil([] { return false; });
  if (!status_) SignalGroup(SIGKILL);
  return {status_.value_or(Ended::kPastDeadline), ReadCapture(out_),
          LogSoFar()};
}

bool Process::WaitForGroup() const {
  const Clock::time_point end = Clock::now() + std::chrono::seconds(20);
  while (!Members().empty() && Clock::now() < end) usleep(kPollMicros);
  return Members().empty();
}

Ended RunProcess(const Command& command) { return Process(command).Wait(); }

bool IsEmulated() { return IS_EMULATED; }

bool HasProgram(const std::string& name) {
  const char* path = getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((std::filesystem::path(folder) / name).c_str(), X_OK) == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace cerebro::test
