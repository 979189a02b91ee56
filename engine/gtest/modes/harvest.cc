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
#include "engine/gtest/modes/saved_files.h"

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
    const bool is_ours =
        absl::StartsWith(path, saved_.findings() + "/") && old == before_.end();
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
    Announce(path);
    return absl::OkStatus();
  }
  if (AddIfNew(bugs_, failure->signature)) {
    Log("INFO: Shrinking the input\n");
    const Failure least = sandbox_.Shrink(*std::move(failure));
    CEREBRO_ASSIGN_OR_RETURN(
        kept, SaveFinding(subject_, saved_, least.artifact_kind, least.input));
    kept_.insert(kept);
    Report(subject_, least, NoteOfSaving(kept), kept);
    Announce(kept);
  }
  if (may_remove && !kept_.contains(path)) unlink(path.c_str());
  return absl::OkStatus();
}

absl::Status Harvest::ReportKnown() {
  CEREBRO_ASSIGN_OR_RETURN(files, saved_.Files());
  for (const SavedInputs::Entry& file : files) {
    if (!file.is_finding) break;
    CEREBRO_ASSIGN_OR_RETURN(input, OpenFile(subject_, file.path));
    CEREBRO_ASSIGN_OR_RETURN(failure, sandbox_.RunAlone(input));
    if (!failure || !AddIfNew(bugs_, failure->signature)) continue;
    Report(subject_, *failure,
           absl::StrCat("That is saved in ", Printable(file.path)), file.path);
    Announce(file.path);
    if (options_.keep_going == 0) break;
  }
  return absl::OkStatus();
}

void Harvest::Announce(const std::string& path) const {
  if (options_.artifact_prefix != saved_.findings() + "/" ||
      !options_.exact_artifact_path.empty())
    return;
  subject_.board().afterword.Add(
      {.text = absl::StrCat(
           "artifact_prefix='", Printable(options_.artifact_prefix),
           "'; Test unit written to ", Printable(path), "\n")});
}

}  // namespace cerebro::gtest
