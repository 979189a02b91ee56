#include "engine/run_dir/finding_store.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/watch/replay_check.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {
namespace {

constexpr const char* kStateNames[] = {"open", "fixed", "unchecked"};

std::string FileOf(const Variant& variant) {
  return variant.replay == Variant::kBuiltUp
             ? ""
             : absl::StrCat(variant.bug.artifact_kind, "-",
                            Sha1(variant.input));
}

VariantRecord RecordOf(const Variant& variant, const InputFormat* format) {
  VariantRecord record;
  static_cast<BugSignature&>(record) = variant.bug.signature;
  record.artifact_kind = variant.bug.artifact_kind;
  record.file = FileOf(variant);
  record.artifact = variant.path;
  record.input_base64 = absl::Base64Escape(variant.input);
  record.replay = Variant::kReplayNames[variant.replay];
  if (!variant.earlier.empty()) record.sequence = variant.SequenceName();
  record.report = variant.bug.report;
  if (format != nullptr && variant.replay != Variant::kBuiltUp)
    record.values = format->Describe(variant.input);
  for (const std::string& input : variant.earlier)
    record.earlier_base64.push_back(absl::Base64Escape(input));
  return record;
}

bool CanRunAgain(absl::string_view kind, const Options& options) {
  return !absl::StartsWith(kind, "timeout") || HasShortTimeout(options);
}

}  // namespace

absl::Status FindingStore::Restore(bool has_changed) {
  const std::vector<FileEntry> unexplained = ReadIndex();
  for (Finding& finding : std::exchange(ledger_.findings(), {})) {
    if (has_changed || finding.state == Finding::kUnchecked) {
      CEREBRO_RETURN_IF_ERROR(Recheck(std::move(finding)));
    } else {
      ledger_.Adopt(std::move(finding));
    }
  }
  for (const FileEntry& file : unexplained)
    CEREBRO_RETURN_IF_ERROR(Recover(file));
  // The table at the end names these files.
  const ArtifactWriter& artifacts = supervisor_.artifacts();
  for (Finding& finding : ledger_.findings()) {
    for (Variant& variant : finding.variants) {
      if (Sha1OfFile(variant.path) != Sha1(variant.input)) variant.path.clear();
      if (finding.state == Finding::kFixed ||
          variant.replay == Variant::kBuiltUp)
        continue;
      if (variant.path.empty())
        variant.path =
            artifacts.Save(variant.bug.artifact_kind, variant.input, false)
                .path;
      const std::string folder = artifacts.PathOf(variant.SequenceName());
      if (!variant.earlier.empty() && WriteSequence(variant, folder).ok())
        variant.sequence_path = folder;
    }
  }
  ledger_.NoteChange();
  Save();
  return absl::OkStatus();
}

std::optional<Variant> FindingStore::ReadVariant(VariantRecord& record) {
  Variant variant = {.bug = {static_cast<const BugSignature&>(record), "crash",
                             std::move(record.report)},
                     .input = {},
                     .path = std::move(record.artifact)};
  if (IsArtifactKind(record.artifact_kind))
    variant.bug.artifact_kind = record.artifact_kind;
  for (size_t i = 0; i < std::size(Variant::kReplayNames); ++i) {
    if (record.replay == Variant::kReplayNames[i])
      variant.replay = static_cast<Variant::Replay>(i);
  }
  if (variant.replay == Variant::kBuiltUp) return variant;
  bool is_whole = absl::Base64Unescape(record.input_base64, &variant.input) &&
                  absl::EndsWith(record.file, Sha1(variant.input));
  for (const std::string& input : record.earlier_base64)
    is_whole &= absl::Base64Unescape(input, &variant.earlier.emplace_back());
  if (!is_whole) {
    Log("WARNING: the record of %s is damaged\n",
        Printable(variant.bug.signature.Title()));
    return std::nullopt;
  }
  const std::string name = JoinPath(kFindingsFolder, FileOf(variant));
  if (const std::string path = JoinPath(directory_.path(), name);
      Sha1OfFile(path) != Sha1(variant.input)) {
    Log("WARNING: '%s' is missing or damaged; restoring it from %s\n",
        Printable(path), FindingRecord::kFile);
    directory_.Write(name, variant.input);
  }
  files_.insert(FileOf(variant));
  if (!variant.earlier.empty()) {
    WriteSequence(variant, PathOf(variant.SequenceName())).IgnoreError();
    files_.insert(variant.SequenceName());
  }
  return variant;
}

std::vector<FileEntry> FindingStore::ReadIndex() {
  for (FindingRecord& record : directory_.past().findings) {
    Finding finding;
    if (record.state == kStateNames[Finding::kFixed]) {
      finding.state = Finding::kFixed;
    } else if (record.state != kStateNames[Finding::kOpen]) {
      finding.state = Finding::kUnchecked;
    }
    finding.count = finding.earlier_count = std::max<int64_t>(1, record.count);
    finding.first_seconds = record.first_seconds;
    finding.exit_status = record.exit_status;
    record.variants.insert(record.variants.begin(),
                           static_cast<VariantRecord&>(record));
    for (VariantRecord& part : record.variants) {
      if (auto variant = ReadVariant(part))
        finding.variants.push_back(*std::move(variant));
    }
    if (!finding.variants.empty())
      ledger_.findings().push_back(std::move(finding));
  }
  std::vector<FileEntry> files =
      ListFiles(PathOf("")).value_or(FileListing()).files;
  // Whatever else is there is the user's.
  std::erase_if(files, [this](const FileEntry& file) {
    return files_.contains(NameOf(file.path)) ||
           !IsSha1(file.path.substr(file.path.rfind('-') + 1));
  });
  return files;
}

// A rebuild moves lines, so each variant takes the signature that it has now.
// They may turn out to be several bugs, of which some are fixed.
absl::Status FindingStore::Recheck(Finding finding) {
  const bool was_fixed = finding.state == Finding::kFixed;
  const std::string title = Printable(finding.bug().signature.Title());
  std::vector<Finding> parts;
  for (Variant& variant : std::exchange(finding.variants, {})) {
    Finding& part = parts.emplace_back(finding);
    part.state = was_fixed ? Finding::kFixed : Finding::kUnchecked;
    part.variants = {variant};
    if (variant.replay == Variant::kBuiltUp ||
        !CanRunAgain(variant.bug.artifact_kind, supervisor_.options()))
      continue;
    CEREBRO_ASSIGN_OR_RETURN(
        failure, RunAgain(supervisor_, variant, /*persists=*/!was_fixed));
    if (!failure && variant.can_be_replayed()) part.state = Finding::kFixed;
    if (!failure) continue;
    part.state = Finding::kOpen;
    part.is_new =
        was_fixed || supervisor_.bugs().IsAnotherBug(
                         variant.bug.signature, failure->first.bug.signature);
    part.variants = {std::move(failure->first)};
    part.exit_status = failure->second.value();
  }
  const auto rank = [](const Finding& part) {
    return part.state == Finding::kFixed ? Finding::kUnchecked + 1 : part.state;
  };
  std::stable_sort(
      parts.begin(), parts.end(),
      [&](const Finding& a, const Finding& b) { return rank(a) < rank(b); });
  Log("INFO: %s: %s\n",
      parts[0].state == Finding::kOpen    ? "still fails"
      : parts[0].state == Finding::kFixed ? "no longer fails"
      : parts[0].variants[0].can_be_replayed()
          ? "not checked again without a -timeout of at most 60"
          : "cannot be checked, as no input reproduces it",
      title);
  // The first part has the count, less one for each of the others.
  for (size_t i = 1; i < parts.size(); ++i) {
    parts[i].count = parts[i].earlier_count = 1;
    parts[0].earlier_count = parts[0].count -= parts[0].count > 1;
  }
  for (Finding& part : parts) ledger_.Adopt(std::move(part));
  return absl::OkStatus();
}

absl::Status FindingStore::Recover(const FileEntry& file) {
  const std::string name = NameOf(file.path);
  const absl::StatusOr<std::string> input = ReadFile(file.path, kMaxInputSize);
  if (!input.ok() || !CanRunAgain(name, supervisor_.options())) {
    Log("WARNING: '%s' has no record, and is left as it is: %s\n",
        Printable(file.path),
        input.ok() ? "pass a short -timeout to have it run"
                   : input.status().message());
    return absl::OkStatus();
  }
  CEREBRO_ASSIGN_OR_RETURN(failure, RunAgain(supervisor_, {{}, *input}));
  if (!failure) {
    Log("INFO: '%s' has no record and does not fail; it is left as it is\n",
        Printable(file.path));
    return absl::OkStatus();
  }
  Log("INFO: recovered a finding from '%s': %s\n", Printable(file.path),
      Printable(failure->first.bug.signature.Title()));
  // No table has shown one that was pending.
  ledger_.Adopt({.is_new = absl::StrContains(name, "-pending-"),
                 .count = 1,
                 .earlier_count = 1,
                 .exit_status = failure->second.value(),
                 .variants = {std::move(failure->first)}});
  files_.insert(name);
  return absl::OkStatus();
}

size_t FindingStore::Prune() {
  ledger_.NoteChange();
  return std::erase_if(ledger_.findings(), [](const Finding& finding) {
    return finding.state == Finding::kFixed;
  });
}

void FindingStore::WriteFiles(Variant& variant) {
  variant.is_in_run_dir = true;
  if (const std::string file = FileOf(variant);
      !file.empty() && files_.insert(file).second)
    directory_.WriteDurably(JoinPath(kFindingsFolder, file), variant.input);
  // If this fails, the next session writes it from the index.
  if (!variant.earlier.empty() && files_.insert(variant.SequenceName()).second)
    WriteSequence(variant, PathOf(variant.SequenceName())).IgnoreError();
}

void FindingStore::SaveNew() {
  if (ledger_.revision() == saved_revision_) return;
  for (Finding& finding : ledger_.findings()) {
    for (Variant& variant : finding.variants) {
      if (variant.is_in_run_dir) continue;
      WriteFiles(variant);
      unindexed_bytes_ += variant.input.size() + variant.bug.report.size();
    }
  }
  if (is_small() || 4 * unindexed_bytes_ >= index_bytes_) Save();
}

// Files first, then the index, then the removals: a kill in between leaves a
// file too many, never one too few.
void FindingStore::Save() {
  uint64_t failures = 0;
  for (const Finding& finding : ledger_.findings()) failures += finding.count;
  if (ledger_.revision() == saved_revision_ && failures == saved_failures_)
    return;
  saved_revision_ = ledger_.revision();
  saved_failures_ = failures;

  std::set<std::string> files;
  std::string index;
  for (Finding& finding : ledger_.findings()) {
    std::vector<VariantRecord> parts;
    for (Variant& variant : finding.variants) {
      WriteFiles(variant);
      const VariantRecord& part =
          parts.emplace_back(RecordOf(variant, format_));
      files.insert({part.file, part.sequence});
    }
    AppendRecord(FindingRecord{parts[0],
                               kStateNames[finding.state],
                               finding.is_new,
                               finding.is_in_base,
                               static_cast<int64_t>(finding.count),
                               finding.first_seconds,
                               finding.exit_status,
                               {parts.begin() + 1, parts.end()}},
                 index);
  }
  index_bytes_ = index.size();
  unindexed_bytes_ = 0;
  directory_.Write(FindingRecord::kFile, std::move(index));
  for (const std::string& file : files_) {
    if (files.contains(file)) continue;
    directory_.Remove(JoinPath(kFindingsFolder, file));
    RemoveSequence(PathOf(file));
  }
  files.erase("");
  files_ = std::move(files);
}

std::string FindingStore::PathOf(const std::string& name) const {
  return JoinPath(JoinPath(directory_.path(), kFindingsFolder), name);
}

}  // namespace cerebro
