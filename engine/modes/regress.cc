// -regress: runs every file once, and lists those that fail.

#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/modes/modes.h"
#include "engine/watch/remote_target.h"
#include "engine/watch/replay_check.h"

namespace cerebro {

absl::StatusOr<ExitStatus> RunRegress(Supervisor& supervisor) {
  const Options& options = supervisor.options();
  CEREBRO_ASSIGN_OR_RETURN(listing, ListInputs(options.paths));
  if (listing.files.empty()) {
    return absl::InvalidArgumentError(
        "-regress found no file to run; check the folders");
  }
  RemoteTarget target(supervisor, RemoteTarget::Manner::kShown);
  std::vector<std::string> failures;
  ExitStatus status;
  const auto fail = [&](ExitStatus own, std::string line) {
    status.Update(own.value() > 0 ? own : ExitStatus::Unfinished());
    failures.push_back(std::move(line));
  };
  for (const std::string& warning : listing.warnings) {
    fail(ExitStatus::Unfinished(), absl::StrCat("unreadable: ", warning));
  }

  for (const FileEntry& file : listing.files) {
    if (supervisor.is_stop_requested()) return absl::CancelledError();
    const absl::StatusOr<std::string> input =
        ReadInput(file.path, options.max_len);
    if (!input.ok()) {
      fail(ExitStatus::Unfinished(),
           absl::StrCat("unreadable: ", input.status().message()));
      continue;
    }
    CEREBRO_ASSIGN_OR_RETURN(result, target.Run(*input));
    if (!result.failure && input->size() < file.size) {
      fail(ExitStatus::Unfinished(),
           absl::StrCat("cut: ", Printable(file.path), " (only ", input->size(),
                        " of ", file.size, " bytes ran; raise -max_len)"));
    }
    if (!result.failure) continue;
    const Outcome& failure = *result.failure;
    LogOutcome(failure, target.limits());
    Log("REGRESS: that was from running %s\n", Printable(file.path));
    Variant variant = {result.bug, *input, Variant::kAlone};
    if (!result.history.empty()) {
      variant = *CheckReplay(
          supervisor, {failure, result.bug, [&] { return result.history; }});
      ExplainReplay(variant, supervisor.artifacts());
    }
    fail(ExitStatus::Of(failure, options.exit_codes()),
         absl::StrCat(
             failure.artifact_kind(), ": ", Printable(file.path), " (",
             Printable(result.bug.signature.Title()),
             variant.replay > Variant::kUnchecked ? "; not alone)" : ")"));
  }
  CEREBRO_ASSIGN_OR_RETURN(status_at_exit, target.Finish());
  if (!status_at_exit.ok())
    fail(status_at_exit, "at exit: see the report above");

  for (const std::string& failure : failures) Log("FAILED %s\n", failure);
  Log("REGRESS: %d files, %d failed\n", listing.files.size(), failures.size());
  return status;
}

}  // namespace cerebro
