#include "engine/corpus/corpus_directory.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/corpus/corpus.h"

namespace cerebro {

std::string CorpusDirectory::PathOf(absl::string_view input) const {
  return path_.empty() ? "" : JoinPath(path_, Sha1(input));
}

bool CorpusDirectory::Save(absl::string_view input) {
  if (path_.empty()) return false;
  const std::string path = PathOf(input);
  MarkKnown({path, input.size()});
  const bool existed = KindOfPath(path) != PathKind::kMissing;
  const absl::Status status = WriteFileAtomically(path, input);
  if (status.ok()) return !existed;
  if (unsaved_.empty()) {
    Log("WARNING: %s. New inputs stay in memory until the corpus can be "
        "written again.\n",
        status.message());
  }
  unsaved_.emplace_back(input);
  return false;
}

void CorpusDirectory::Remove(absl::string_view input) {
  // Its replacement may be among the unsaved.
  if (!path_.empty() && unsaved_.empty()) unlink(PathOf(input).c_str());
}

bool CorpusDirectory::RetryFailedWrites() {
  if (!unsaved_.empty()) CreateDirectories(path_).IgnoreError();
  while (!unsaved_.empty() &&
         WriteFileAtomically(PathOf(unsaved_.back()), unsaved_.back()).ok()) {
    unsaved_.pop_back();
  }
  return unsaved_.empty();
}

bool CorpusDirectory::Finish() {
  if (RetryFailedWrites()) return true;
  const std::string rescue =
      JoinPath(TemporaryDirectory(), absl::StrCat("cerebro-corpus-", getpid()));
  absl::Status status = CreateDirectories(rescue);
  size_t rescued = 0;
  for (const std::string& input : unsaved_) {
    const absl::Status written =
        WriteFileAtomically(JoinPath(rescue, Sha1(input)), input);
    rescued += written.ok();
    status.Update(written);
  }
  Log("ERROR: %d new inputs could not be written to '%s'; make room or fix its "
      "permissions.\n",
      unsaved_.size(), Printable(path_));
  if (rescued > 0)
    Log("       %d of them are in '%s'.\n", rescued, Printable(rescue));
  if (!status.ok()) Log("       %s\n", status.message());
  if (rescued == 0) rmdir(rescue.c_str());
  return false;
}

void CorpusDirectory::MarkKnown(const FileEntry& file) {
  known_[ContentHash(file.path)] = file.size;
}

std::vector<FileEntry> CorpusDirectory::TakeNewFiles() {
  if (path_.empty()) return {};
  absl::StatusOr<FileListing> listing =
      ListFiles(path_, [this](absl::string_view path) {
        // A file named by its content never changes.
        return IsSha1(NameOf(std::string(path))) &&
               known_.contains(ContentHash(path));
      });
  if (!listing.ok()) return {};
  std::erase_if(listing->files, [this](const FileEntry& file) {
    const auto known = known_.find(ContentHash(file.path));
    return file.size == 0 ||
           (known != known_.end() && known->second == file.size);
  });
  for (const FileEntry& file : listing->files) MarkKnown(file);
  return std::move(listing->files);
}

}  // namespace cerebro
