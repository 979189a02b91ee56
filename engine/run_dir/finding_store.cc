#include "engine/run_dir/finding_store.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {
namespace {

using Finding = FindingLedger::Finding;

constexpr const char* kStateNames[] = {"open", "fixed", "unchecked"};

std::string FileOf(const Finding& finding) {
  return JoinPath(kFindingsFolder, absl::StrCat(finding.artifact_kind, "-",
                                                Sha1(finding.input)));
}

bool CanRunAgain(absl::string_view kind, const Options& options) {
  return !absl::StartsWith(kind, "timeout") || HasShortTimeout(options);
}

// What the ledger makes of an input that has just failed.
Finding Describe(RemoteTarget& target, const RemoteTarget::Result& result,
                 const Options& options) {
  Finding finding = target.finding(result);
  finding.input = *result.failure->input;
  finding.count = finding.earlier_count = 1;
  finding.exit_status =
      ExitStatus::Of(*result.failure, options.exit_codes()).value();
  return finding;
}

}  // namespace

absl::Status FindingStore::Restore(bool has_changed) {
  const std::vector<FileEntry> unexplained = ReadIndex();
  {
    const FinalStats stats = supervisor_.stats();  // These runs are no fuzzing.
    RemoteTarget target(supervisor_, /*shows_output=*/false);
    if (has_changed) {
      for (Finding& finding : ledger_.findings()) {
        finding.state = Finding::kUnchecked;
      }
    }
    CEREBRO_RETURN_IF_ERROR(Recheck(target));
    for (const FileEntry& file : unexplained) {
      CEREBRO_RETURN_IF_ERROR(Recover(target, file));
    }
    CEREBRO_RETURN_IF_ERROR(target.Finish().status());
    supervisor_.stats() = stats;
  }
  // The table at the end names these files.
  for (Finding& finding : ledger_.findings()) {
    if (Sha1OfFile(finding.path) != Sha1(finding.input)) finding.path.clear();
    if (finding.path.empty() && finding.state != Finding::kFixed) {
      finding.path = supervisor_.artifacts()
                         .Save(finding.artifact_kind, finding.input, false)
                         .path;
    }
  }
  ledger_.NoteChange();
  Save(/*with_counts=*/true);
  return absl::OkStatus();
}

std::vector<FileEntry> FindingStore::ReadIndex() {
  std::vector<FileEntry> files =
      ListFiles(JoinPath(directory_.path(), kFindingsFolder))
          .value_or(FileListing())
          .files;
  for (FindingRecord& record : directory_.past().findings) {
    Finding finding;
    finding.signature = {record.kind, record.frames};
    finding.artifact_kind = "crash";
    for (const char* kind : {"leak", "timeout", "oom"}) {
      if (record.artifact_kind == kind) finding.artifact_kind = kind;
    }
    if (record.state == kStateNames[Finding::kFixed]) {
      finding.state = Finding::kFixed;
    } else if (record.state != kStateNames[Finding::kOpen]) {
      finding.state = Finding::kUnchecked;
    }
    finding.report = std::move(record.report);
    finding.count = finding.earlier_count = std::max<int64_t>(1, record.count);
    finding.first_seconds = record.first_seconds;
    finding.exit_status = record.exit_status;
    finding.path = std::move(record.artifact);
    if (!absl::Base64Unescape(record.input_base64, &finding.input) ||
        !absl::EndsWith(record.file, Sha1(finding.input))) {
      Log("WARNING: the record of %s is damaged\n",
          Printable(finding.signature.Title()));
      continue;
    }
    const std::string path = JoinPath(directory_.path(), FileOf(finding));
    std::erase_if(files, [&](const auto& file) { return file.path == path; });
    if (Sha1OfFile(path) != Sha1(finding.input)) {
      Log("WARNING: '%s' is missing or damaged; restoring it from %s\n",
          Printable(path), FindingRecord::kFile);
      directory_.Write(FileOf(finding), finding.input);
    }
    files_.push_back(FileOf(finding));
    ledger_.Adopt(std::move(finding));
  }
  // Whatever else is there is the user's.
  std::erase_if(files, [](const FileEntry& file) {
    return !IsSha1(file.path.substr(file.path.rfind('-') + 1));
  });
  return files;
}

// A rebuild moves lines, so each finding takes the signature that it has now.
absl::Status FindingStore::Recheck(RemoteTarget& target) {
  const Options& options = supervisor_.options();
  std::vector<Finding> old = std::exchange(ledger_.findings(), {});
  for (Finding& finding : old) {
    if (finding.state != Finding::kUnchecked) continue;
    const std::string title = Printable(finding.signature.Title());
    if (!CanRunAgain(finding.artifact_kind, options)) {
      Log("INFO: not checked again without a -timeout of at most 60: %s\n",
          title);
      continue;
    }
    CEREBRO_ASSIGN_OR_RETURN(result, target.Run(finding.input));
    Log("INFO: %s: %s\n", result.failure ? "still fails" : "no longer fails",
        title);
    finding.state = result.failure ? Finding::kOpen : Finding::kFixed;
    if (!result.failure) continue;
    Finding now = Describe(target, result, options);
    finding.signature = std::move(now.signature);
    finding.artifact_kind = std::move(now.artifact_kind);
    finding.report = std::move(now.report);
    finding.exit_status = now.exit_status;
  }
  for (Finding& finding : old) ledger_.Adopt(std::move(finding));
  return absl::OkStatus();
}

absl::Status FindingStore::Recover(RemoteTarget& target,
                                   const FileEntry& file) {
  const std::string name = NameOf(file.path);
  const absl::StatusOr<std::string> input = ReadFile(file.path, kMaxInputSize);
  if (!input.ok() || !CanRunAgain(name, supervisor_.options())) {
    Log("WARNING: '%s' has no record, and is left as it is: %s\n",
        Printable(file.path),
        input.ok() ? "pass a short -timeout to have it run"
                   : input.status().message());
    return absl::OkStatus();
  }
  CEREBRO_ASSIGN_OR_RETURN(result, target.Run(*input));
  if (!result.failure) {
    Log("INFO: '%s' has no record and does not fail; it is left as it is\n",
        Printable(file.path));
    return absl::OkStatus();
  }
  Finding finding = Describe(target, result, supervisor_.options());
  Log("INFO: recovered a finding from '%s': %s\n", Printable(file.path),
      Printable(finding.signature.Title()));
  ledger_.Adopt(std::move(finding));
  files_.push_back(JoinPath(kFindingsFolder, name));
  return absl::OkStatus();
}

// Files first, then the index, then the removals: a kill in between leaves a
// file too many, never one too few.
void FindingStore::Save(bool with_counts) {
  uint64_t failures = 0;
  for (const Finding& finding : ledger_.findings()) failures += finding.count;
  const bool is_new = ledger_.revision() != saved_revision_;
  if (!is_new && (!with_counts || failures == saved_failures_)) return;
  saved_revision_ = ledger_.revision();
  saved_failures_ = failures;

  const auto has = [](const std::vector<std::string>& all, const auto& one) {
    return std::find(all.begin(), all.end(), one) != all.end();
  };
  std::vector<std::string> files;
  std::string index;
  for (const Finding& finding : ledger_.findings()) {
    const std::string& file = files.emplace_back(FileOf(finding));
    if (!has(files_, file)) directory_.WriteDurably(file, finding.input);
    AppendRecord(
        FindingRecord{.kind = finding.signature.kind,
                      .frames = finding.signature.frames,
                      .artifact_kind = finding.artifact_kind,
                      .state = kStateNames[finding.state],
                      .count = static_cast<int64_t>(finding.count),
                      .first_seconds = finding.first_seconds,
                      .exit_status = finding.exit_status,
                      .file = file.substr(file.find('/') + 1),
                      .artifact = finding.path,
                      .input_base64 = absl::Base64Escape(finding.input),
                      .report = finding.report},
        index);
  }
  directory_.Write(FindingRecord::kFile, std::move(index));
  for (const std::string& file : files_) {
    if (!has(files, file)) directory_.Remove(file);
  }
  files_ = std::move(files);
}

}  // namespace cerebro
