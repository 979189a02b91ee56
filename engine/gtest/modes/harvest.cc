#include "engine/gtest/modes/harvest.h"

#include <sys/stat.h>
#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/exec/trailer.h"
#include "engine/gtest/modes/signing.h"

namespace cerebro::gtest {

Harvest::Harvest(Subject& subject, const SavedInputs& saved, Sandbox& sandbox,
                 const Options& options)
    : subject_(subject),
      saved_(saved),
      sandbox_(sandbox),
      options_(options),
      before_(List()) {}

Harvest::Artifacts Harvest::List() const {
  Artifacts artifacts;
  const auto add = [&artifacts](const std::string& path) {
    if (struct stat file = {}; stat(path.c_str(), &file) == 0) {
      artifacts[path] = {file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    }
  };
  add(options_.exact_artifact_path);
  const std::string& prefix = options_.artifact_prefix;
  const std::string start = prefix.substr(prefix.rfind('/') + 1);
  for (absl::string_view name : NamesIn(DirectoryOf(prefix))) {
    if (absl::ConsumePrefix(&name, start) && IsNamedAsFinding(name))
      add(absl::StrCat(prefix, name));
  }
  return artifacts;
}

absl::Status Harvest::Gather() {
  for (const auto& [path, time] : List()) {
    const auto old = before_.find(path);
    if (old != before_.end() && old->second == time) continue;
    // What the user has asked for elsewhere stays as the engine left it.
    const bool is_ours = absl::StartsWith(path, saved_.findings() + "/") &&
                         old == before_.end() && options_.run_dir.empty();
    CEREBRO_RETURN_IF_ERROR(Keep(path, /*may_remove=*/is_ours));
  }
  return absl::OkStatus();
}

absl::Status Harvest::Keep(const std::string& path, bool may_remove) {
  CEREBRO_ASSIGN_OR_RETURN(bytes, ReadFile(path, kMaxInputSize));
  const Input input = {HasTrailer(bytes, Trailer::kFastHeap)
                           ? std::string(BodyOf(bytes))
                           : bytes};
  CEREBRO_ASSIGN_OR_RETURN(failure, sandbox_.RunAlone(input));
  if (!failure) {
    const internal::FuzzTest& test = subject_.test();
    bugs_.emplace_back();
    Report(
        subject_,
        {.input = input,
         .cause = {.file = test.file, .line = test.line, .text = kPassesAlone}},
        absl::StrCat("Saved in ", Printable(path)), path);
    return absl::OkStatus();
  }
  if (AddIfNew(bugs_, failure->signature)) {
    Log("INFO: Shrinking %s\n", Printable(path));
    const Failure least = sandbox_.Shrink(*std::move(failure));
    CEREBRO_ASSIGN_OR_RETURN(
        kept, SaveInput(saved_.findings(), least.artifact_kind + "-",
                        least.input.bytes));
    kept_.insert(kept);
    Report(subject_, least,
           absl::StrCat("Saved in ", Printable(kept),
                        "\nEvery ordinary run of the test replays it."),
           kept);
    CEREBRO_RETURN_IF_ERROR(Sign(subject_, kept, least.input));
  }
  if (may_remove && !kept_.contains(path)) unlink(path.c_str());
  return absl::OkStatus();
}

}  // namespace cerebro::gtest
