// cerebro-ci: fuzzes a commit or a pull request, and writes what CI systems can
// show.

#include <unistd.h>

#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/scratch.h"
#include "engine/base/status_macros.h"
#include "engine/process/exit_status.h"
#include "tools/ci/results.h"

namespace cerebro::ci {
namespace {

constexpr int kRefused = 2;

// Returns the exit code of the first fuzzer that fails.
absl::StatusOr<int> Run(const std::vector<std::string>& words) {
  CEREBRO_ASSIGN_OR_RETURN(request, ParseRequest(words));
  if (!request.reply.empty())
    return WriteAll(STDOUT_FILENO, request.reply) ? 0 : kRefused;
  const Scratch scratch;
  CEREBRO_RETURN_IF_ERROR(scratch.status());
  const std::string folder = AbsolutePath(scratch.path());
  SignalInbox inbox;
  const Launcher launcher(inbox, CurrentDirectory());
  CEREBRO_ASSIGN_OR_RETURN(fuzzers, FindFuzzers(request, launcher, folder));
  CEREBRO_ASSIGN_OR_RETURN(change, ReadChange(launcher, request.base, folder));
  CEREBRO_RETURN_IF_ERROR(ClearOut(request));
  std::vector<Entrant> entrants;
  for (Fuzzer& fuzzer : fuzzers) {
    CEREBRO_ASSIGN_OR_RETURN(folders, MakeFolders(request, fuzzer));
    entrants.push_back({std::move(fuzzer), std::move(folders)});
  }
  CEREBRO_RETURN_IF_ERROR(
      RunJob(request, change, folder, launcher, inbox, entrants));
  CEREBRO_RETURN_IF_ERROR(Publish(request, entrants));
  for (const Entrant& it : entrants) {
    if (it.exit_code != 0) return it.exit_code;
    if (it.turns == 0) return ExitStatus::Interrupted().value();
  }
  return 0;
}

}  // namespace
}  // namespace cerebro::ci

int main(int argc, char** argv) {
  const absl::StatusOr<int> code = cerebro::ci::Run({argv + 1, argv + argc});
  if (!code.ok()) cerebro::Log("cerebro-ci: %s\n", code.status().message());
  return code.value_or(cerebro::ci::kRefused);
}
