#include "engine/corpus/corpus_directory.h"

#include "engine/corpus/corpus.h"
#include "engine/corpus/input_files.h"

namespace cerebro {

void CorpusDirectory::UseJournal(SeedJournal& journal, bool is_confined) {
  is_confined_ = is_confined;
  journal.set_folder(path_);
  journal_ = &journal;
}

CorpusDirectory::Saved CorpusDirectory::Save(absl::string_view input) {
  if (path_.empty()) return {};
  const std::string name = Sha1(input);
  Saved saved = {JoinPath(path_, name), false, false};
  uint64_t& size =
      known_.try_emplace(ContentHash(saved.path), kRemoved).first->second;
  saved.is_own = std::exchange(size, input.size()) == kRemoved;
  if (journal_ == nullptr ||
      !journal_->Append(SeedJournal::Entry::kSave, name, input)) {
    saved.may_be_unsaved = is_confined_;
    if (!is_confined_) saved.is_own &= writer_.Save(saved.path, input);
  }
  saved.may_be_unsaved |= writer_.has_unsaved();
  return saved;
}

// With the journal full, the file stays: its replacement may be in there.
void CorpusDirectory::Remove(absl::string_view input) {
  if (path_.empty() || writer_.has_unsaved()) return;
  const std::string name = Sha1(input);
  const std::string path = JoinPath(path_, name);
  known_[ContentHash(path)] = kRemoved;
  if (journal_ == nullptr) {
    writer_.Remove(path);
  } else {
    journal_->Append(SeedJournal::Entry::kRemove, name, "");
  }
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
  KeepAflQueues(listing->files);
  std::erase_if(listing->files, [this](const FileEntry& file) {
    const auto known = known_.find(ContentHash(file.path));
    return file.size == 0 ||
           (known != known_.end() && known->second == file.size);
  });
  for (const FileEntry& file : listing->files) MarkKnown(file);
  return std::move(listing->files);
}

}  // namespace cerebro
