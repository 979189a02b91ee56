// -merge and -set_cover_merge.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/corpus/merge_control_file.h"
#include "engine/modes/modes.h"
#include "engine/report/progress_log.h"
#include "engine/watch/remote_target.h"
#include "engine/watch/replay_check.h"

namespace cerebro {
namespace {

using State = MergeFile::State;

constexpr size_t kMaxControlFileBytes = size_t{16} << 30;

// Of all that decides which features a file has.
uint64_t BuildHash(const Options& options) {
  return ContentHash(absl::StrCat(
      ContentHash(ReadFileStart(kOwnExecutable, kMaxInputSize).value_or("")),
      " ", options.use_counters, " ", options.use_value_profile, " ",
      options.max_len, " ", options.set_cover_merge));
}

class Merge {
 public:
  explicit Merge(Supervisor& supervisor)
      : supervisor_(supervisor),
        options_(supervisor.options()),
        target_(supervisor, RemoteTarget::Manner::kShown) {}
  ~Merge() {
    if (control_descriptor_ >= 0) close(control_descriptor_);
  }

  absl::StatusOr<ExitStatus> Run() {
    CEREBRO_RETURN_IF_ERROR(ListAll());
    Log("MERGE-OUTER: %d files, %d in the initial corpus\n", files_.size(),
        kept_count_);
    CEREBRO_RETURN_IF_ERROR(OpenControlFile());
    for (size_t i = 0; i < files_.size(); ++i) {
      if (supervisor_.is_stop_requested()) {
        LogStopRequested();
        return ExitStatus();
      }
      if (files_[i].state == State::kNotRun)
        CEREBRO_RETURN_IF_ERROR(RunFile(i));
      seen_.insert(files_[i].features.begin(), files_[i].features.end());
    }
    // A leak at exit is in the log, but no reason to lose the merge.
    CEREBRO_RETURN_IF_ERROR(target_.Finish().status());
    CEREBRO_RETURN_IF_ERROR(CopySelection());
    if (unread_count_ == 0) return ExitStatus();
    return absl::UnavailableError(absl::StrCat(
        unread_count_,
        " inputs could not be read and were not merged; see above"));
  }

 private:
  absl::Status ListAll() {
    CEREBRO_ASSIGN_OR_RETURN(kept, ListInputs({options_.paths[0]}));
    CEREBRO_ASSIGN_OR_RETURN(offered, ListSeedFiles({options_.paths.begin() + 1,
                                                     options_.paths.end()}));
    for (FileListing* listing : {&kept, &offered}) {
      kept_count_ = files_.size();
      SortSmallestFirst(listing->files);
      WarnOfCutFiles(listing->files, options_.max_len);
      for (FileEntry& file : listing->files) {
        if (file.size > 0)
          files_.push_back(
              {std::move(file.path), file.size, State::kNotRun, {}});
      }
    }
    return absl::OkStatus();
  }

  absl::Status OpenControlFile() {
    const std::string& path = options_.merge_control_file;
    if (path.empty()) return absl::OkStatus();
    stamp_ = ControlFileStamp(BuildHash(options_));
    if (FileSize(path) > 0) {
      CEREBRO_ASSIGN_OR_RETURN(text, ReadFile(path, kMaxControlFileBytes));
      absl::StatusOr<std::vector<MergeFile>> old =
          ParseControlFile(text, stamp_);
      if (old.ok()) {
        Reuse(*old);
      } else {
        Log("MERGE-OUTER: bad control file '%s' (%s), will overwrite it\n",
            Printable(path), old.status().message());
      }
    }
    std::string text = FormatControlHeader(files_, kept_count_);
    for (size_t i = 0; i < files_.size(); ++i) {
      if (files_[i].state != State::kNotRun)
        text += FormatControlEntry(i, files_[i], stamp_);
    }
    CEREBRO_RETURN_IF_ERROR(WriteFileAtomically(path, text));
    control_descriptor_ = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    return control_descriptor_ >= 0 ? absl::OkStatus()
                                    : SystemError("cannot write", path);
  }

  // An entry leaves out the features of earlier files. So the entries hold only
  // together: if a file with features is gone or has changed, none is used.
  void Reuse(std::vector<MergeFile>& old_files) {
    absl::flat_hash_map<std::string, MergeFile*> by_path;
    for (MergeFile& file : files_) by_path[Printable(file.path)] = &file;
    std::vector<std::pair<MergeFile*, MergeFile*>> matches;
    for (MergeFile& old : old_files) {
      // A failure may have been another build's, or only a killed merge.
      if (old.state != State::kDone) continue;
      MergeFile* current = by_path[old.path];
      if (current != nullptr && current->size == old.size &&
          !IsNewer(current->path, options_.merge_control_file)) {
        matches.emplace_back(current, &old);
      } else if (!old.features.empty()) {
        Log("MERGE-OUTER: '%s' has changed since the control file was written; "
            "starting from scratch\n",
            old.path);
        return;
      }
    }
    for (auto [current, old] : matches) {
      current->state = old->state;
      current->features = std::move(old->features);
    }
    Log("MERGE-OUTER: control file ok, %d files total, %d processed earlier\n",
        files_.size(), matches.size());
  }

  // Returns whether the input is to blame by itself.
  bool Report(const RemoteTarget::Result& result) {
    LogOutcome(*result.failure, target_.limits());
    Variant variant = {result.bug, *result.failure->input, Variant::kAlone};
    if (!result.history.empty()) {
      variant = *CheckReplay(supervisor_, {*result.failure, result.bug,
                                           [&] { return result.history; }});
    }
    const ArtifactWriter& artifacts = supervisor_.artifacts();
    if (variant.replay != Variant::kBuiltUp) {
      artifacts.Announce(
          artifacts.Save(variant.bug.artifact_kind, variant.input),
          variant.input);
    }
    ExplainReplay(variant, artifacts);
    return variant.replay <= Variant::kUnchecked &&
           variant.input == *result.failure->input;
  }

  absl::Status RunFile(size_t index) {
    MergeFile& file = files_[index];
    const absl::StatusOr<std::string> input =
        ReadInput(file.path, options_.max_len);
    if (!input.ok()) {
      Log("WARNING: %s\n", input.status().message());
      ++unread_count_;
      return absl::OkStatus();
    }
    CEREBRO_ASSIGN_OR_RETURN(result, target_.Run(*input));
    if (result.failure && !Report(result)) {
      CEREBRO_ASSIGN_OR_RETURN(alone, target_.Run(*input));
      result = std::move(alone);
    }
    file.state = result.failure ? State::kFailed : State::kDone;
    if (result.failure) {
      Log("MERGE-OUTER: skipping '%s': %s\n", Printable(file.path),
          Printable(result.bug.signature.Title()));
    } else if (result.accepted) {
      std::copy_if(result.features.begin(), result.features.end(),
                   std::back_inserter(file.features), [this](Feature feature) {
                     return options_.set_cover_merge != 0 ||
                            !seen_.contains(feature);
                   });
    }
    if (control_descriptor_ >= 0 &&
        !WriteAll(control_descriptor_,
                  FormatControlEntry(index, file, stamp_))) {
      return SystemError("cannot write", options_.merge_control_file);
    }
    return absl::OkStatus();
  }

  absl::Status CopySelection() {
    const MergeSelection selection = options_.set_cover_merge != 0
                                         ? SelectBySetCover(files_, kept_count_)
                                         : SelectInOrder(files_, kept_count_);
    for (size_t index : selection.files) {
      supervisor_.Wait(0);
      if (supervisor_.is_interrupted()) return absl::CancelledError();
      CEREBRO_ASSIGN_OR_RETURN(input,
                               ReadInput(files_[index].path, options_.max_len));
      CEREBRO_RETURN_IF_ERROR(
          WriteFileAtomically(JoinPath(options_.paths[0], Sha1(input)), input));
    }
    supervisor_.stats().new_units += selection.files.size();
    Log("MERGE-OUTER: %d new files with %d new features added; %d new coverage "
        "edges\n",
        selection.files.size(), selection.new_features, selection.new_edges);
    return absl::OkStatus();
  }

  Supervisor& supervisor_;
  const Options& options_;
  RemoteTarget target_;
  std::vector<MergeFile> files_;
  size_t kept_count_ = 0;  // The first files are the output folder's.
  size_t unread_count_ = 0;
  absl::flat_hash_set<Feature> seen_;
  uint64_t stamp_ = 0;
  int control_descriptor_ = -1;
};

}  // namespace

absl::StatusOr<ExitStatus> RunMerge(Supervisor& supervisor) {
  return Merge(supervisor).Run();
}

}  // namespace cerebro
