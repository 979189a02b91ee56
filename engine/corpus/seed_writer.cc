#include "engine/corpus/seed_writer.h"

#include <unistd.h>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/corpus/corpus.h"

namespace cerebro {

bool SeedWriter::Save(const std::string& path, absl::string_view input) {
  const bool existed = KindOfPath(path) != PathKind::kMissing;
  if (existed) spared_.insert(ContentHash(path));
  const absl::Status status = WriteFileAtomically(path, input);
  if (status.ok()) return !existed;
  if (unsaved_.empty()) {
    Log("WARNING: %s. New inputs stay in memory until the corpus can be "
        "written again.\n",
        status.message());
  }
  unsaved_.push_back({path, std::string(input)});
  return false;
}

void SeedWriter::Remove(const std::string& path) {
  if (unsaved_.empty() && !spared_.contains(ContentHash(path)))
    unlink(path.c_str());
}

void SeedWriter::Drain(SeedJournal& journal) {
  using Entry = SeedJournal::Entry;
  RetryFailedWrites();
  const std::vector<Entry> entries = journal.Take();
  absl::flat_hash_map<absl::string_view, const Entry*> to_save;
  absl::flat_hash_set<absl::string_view> to_remove;
  for (const Entry& entry : entries) {
    if (!IsSha1(entry.name)) continue;
    if (entry.kind == Entry::kSave) {
      if (to_remove.erase(entry.name) == 0) to_save[entry.name] = &entry;
    } else if (to_save.erase(entry.name) == 0) {
      to_remove.insert(entry.name);
    }
  }
  const std::string folder = journal.folder();
  for (const Entry& entry : entries) {
    if (const auto it = to_save.find(entry.name);
        it != to_save.end() && it->second == &entry)
      Save(JoinPath(folder, entry.name), entry.content);
  }
  for (const absl::string_view name : to_remove) Remove(JoinPath(folder, name));
}

bool SeedWriter::RetryFailedWrites() {
  if (unsaved_.empty()) return true;
  CreateDirectories(DirectoryOf(unsaved_.back().path)).IgnoreError();
  while (
      !unsaved_.empty() &&
      WriteFileAtomically(unsaved_.back().path, unsaved_.back().content).ok())
    unsaved_.pop_back();
  return unsaved_.empty();
}

bool SeedWriter::Finish() {
  if (RetryFailedWrites()) return true;
  const std::string rescue =
      JoinPath(TemporaryDirectory(), absl::StrCat("cerebro-corpus-", getpid()));
  absl::Status status = CreateDirectories(rescue);
  size_t rescued = 0;
  for (const File& file : unsaved_) {
    const absl::Status written =
        WriteFileAtomically(JoinPath(rescue, NameOf(file.path)), file.content);
    rescued += written.ok();
    status.Update(written);
  }
  Log("ERROR: %d new inputs could not be written to '%s'; make room or fix its "
      "permissions.\n",
      unsaved_.size(), Printable(DirectoryOf(unsaved_[0].path)));
  if (rescued > 0)
    Log("       %d of them are in '%s'.\n", rescued, Printable(rescue));
  if (!status.ok()) Log("       %s\n", status.message());
  if (rescued == 0) rmdir(rescue.c_str());
  unsaved_.clear();
  return false;
}

}  // namespace cerebro
