#include "engine/program/real_run.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/sanitizer.h"
#include "engine/base/scratch.h"
#include "engine/base/text.h"
#include "engine/process/children.h"
#include "engine/program/main_call.h"
#include "engine/program/sandbox/sandbox.h"
#include "engine/program/streams.h"

namespace cerebro::program {
namespace {

// Addresses differ between tries.
constexpr int kTries = 3;
constexpr int kExitFails = 0;
constexpr int kExitPasses = 1;
constexpr char kReportName[] = "sanitizer-report";

// The reports go to files, since the program may print anything and exit with
// any code. They need no names.
std::vector<std::string> Environment(const WorkFolder& folder,
                                     const Facts& facts,
                                     const Options& options) {
  std::vector<std::string> settings = EnvironmentFor(folder.path());
  for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
                           "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
    const std::string start = absl::StrCat(name, "=");
    std::erase_if(settings,
                  [&](const std::string& it) { return it.starts_with(start); });
    settings.push_back(
        absl::StrCat(start, absl::NullSafeStringView(getenv(name)),
                     ":symbolize=0:log_exe_name=0:log_path='",
                     JoinPath(folder.path(), kReportName), "'",
                     options.detect_leaks != 0 ? "" : ":detect_leaks=0"));
  }
  if (facts.has_diverted)
    settings.push_back(
        absl::StrCat(kLibraryVariable, "=", getenv(kLibraryVariable)));
  return settings;
}

bool HasReport(const WorkFolder& folder) {
  constexpr size_t kMaxBytes = size_t{1} << 20;
  bool has_report = false;
  ForEachEntry(folder.descriptor(), [&](const dirent64& entry) {
    const char* const name = entry.d_name;
    if (!absl::StartsWith(name, kReportName)) return;
    const std::string text = ReadFileStart(name, kMaxBytes).value_or("");
    has_report |= absl::StrContains(text, "SUMMARY: ") ||
                  absl::StrContains(text, "ERROR: ") ||
                  absl::StrContains(text, "runtime error: ");
  });
  return has_report;
}

// In a process of its own.
bool Try(const Options& options, const Invocation& invocation,
         const WorkFolder::Plan& plan, const Facts& facts,
         absl::string_view input) {
  const auto folder = WorkFolder::Claim(plan);
  if (!folder.ok() || fchdir((*folder)->descriptor()) != 0) return false;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::vector<std::string> arguments = invocation.arguments();
  std::vector<std::string> settings = Environment(**folder, facts, options);
  const pid_t self = getpid();
  for (int i = 0; i < kTries; ++i) {
    (*folder)->Tidy();
    const pid_t child = (*folder)->PutInput(input).ok() ? ForkQuietly() : -1;
    if (child == 0) {
      DieWith(self);
      Streams(invocation, /*log=*/-1, /*shows_stderr=*/false)
          .Connect(Streams::Output::kMuted);
      signal(SIGXFSZ, SIG_IGN);
      const Sandbox sandbox(options.sandbox != 0);
      if (sandbox.Enter((*folder)->descriptor()).ok() &&
          sandbox.ConfineSignals().ok())
        execve(kOwnExecutable, AsArgv(arguments).data(),
               AsArgv(settings).data());
      ExitNow(kExitPasses);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) return false;
    KillChildren();
    if ((WIFSIGNALED(status) && IsCrashSignal(WTERMSIG(status))) ||
        HasReport(**folder))
      return true;
  }
  return false;
}

}  // namespace

bool FailsByItself(Supervisor& supervisor, const Invocation& invocation,
                   const WorkFolder::Plan& plan, const Facts& facts,
                   absl::string_view input) {
  constexpr int64_t kSpareSeconds = 5;
  const Options& options = supervisor.options();
  const absl::StatusOr<pid_t> helper = supervisor.launcher().Fork({}, [&] {
    ExitNow(Try(options, invocation, plan, facts, input) ? kExitFails
                                                         : kExitPasses);
  });
  const int64_t seconds = options.limits().timeout_seconds;
  const int64_t deadline =
      seconds > 0 ? NowMicros() + (seconds + kSpareSeconds) * kMicrosPerSecond
                  : INT64_MAX;
  int status = -1;
  while (helper.ok() && waitpid(*helper, &status, WNOHANG) == 0) {
    if (NowMicros() > deadline) kill(*helper, SIGKILL);
    supervisor.Wait();
  }
  // An interruption must not lose a finding.
  return status == kExitFails || supervisor.is_interrupted();
}

}  // namespace cerebro::program
