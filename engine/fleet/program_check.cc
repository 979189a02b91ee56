#include "engine/fleet/program_check.h"

#include "absl/strings/match.h"
#include "engine/base/command.h"
#include "engine/base/log.h"
#include "engine/process/process_info.h"
#include "engine/report/outcome_log.h"
#include "engine/watch/fuzzed_program.h"

namespace cerebro {
namespace {

// The real program knows no limits and no trials, so for those a fork has the
// last word.
bool ShowsInRealProgram(absl::string_view artifact_kind) {
  return artifact_kind == "crash" || artifact_kind == "leak";
}

}  // namespace

std::optional<Variant> ProgramCheck::Confirm(const ReplayRequest& request,
                                             const SupervisedWorker& worker) {
  constexpr uint64_t kRunsOfUsefulWorker = 1000;
  const Outcome& outcome = request.outcome;
  const bool is_programs_own = ShowsInRealProgram(outcome.artifact_kind());
  if (!is_programs_own || fuzzed_program->Fails(supervisor_, *outcome.input)) {
    // A replay gives the report.
    std::optional<Variant> variant = CheckReplay(supervisor_, request);
    if (variant && is_programs_own) variant->replay = Variant::kAlone;
    if (variant && variant->can_be_replayed()) return variant;
  }
  if (logged_fingerprints_.insert(outcome.fingerprint).second) {
    Log("INFO: an input has failed (%s), but does not in a new process. That "
        "is no finding.\n",
        Printable(request.bug.signature.Title()));
  }
  // The loop is of use as long as workers get somewhere between those.
  if (worker.channel().runs >= kRunsOfUsefulWorker) strikes_ = 0;
  if (++strikes_ == kMaxStrikes)
    fuzzed_program->StopLooping("inputs fail again and again only in a loop");
  return std::nullopt;
}

void ProgramCheck::LogCommand(const Variant& variant,
                              const std::string& path) const {
  const char* const setting =
      absl::StrContains(variant.bug.report, " runtime error: ")
          ? "UBSAN_OPTIONS=halt_on_error=1"
          : "";
  Log("To reproduce it:\n  $ %s\n",
      ShowsInRealProgram(variant.bug.artifact_kind)
          ? fuzzed_program->Command(supervisor_, path, setting)
          : ReplayCommand("", OwnCommandLine(), ShellWord(path)));
}

}  // namespace cerebro
