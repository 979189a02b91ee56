#ifndef CEREBRO_ENGINE_RUN_DIR_FINDING_STORE_H_
#define CEREBRO_ENGINE_RUN_DIR_FINDING_STORE_H_

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/base/files.h"
#include "engine/report/finding_ledger.h"
#include "engine/run_dir/directory.h"
#include "engine/search/input_format.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// Keeps a ledger in a run directory. Each reproducer is there twice, as a file
// and in the index, and either one is enough to get the finding back.
class FindingStore {
 public:
  // All arguments must outlive this object. `format` may be null.
  FindingStore(Supervisor& supervisor, RunDirectory& directory,
               FindingLedger& ledger, const InputFormat* format)
      : supervisor_(supervisor),
        directory_(directory),
        ledger_(ledger),
        format_(format) {}

  // Fills the ledger from earlier sessions. Runs the reproducers that the index
  // does not explain, and all of them if the target `has_changed`.
  absl::Status Restore(bool has_changed);

  // Forgets the findings that are fixed. Returns how many.
  size_t Prune();

  // Writes the ledger if anything in it has changed.
  void Save();
  // For after each failure. New reproducers are written at once. So is the
  // index while it is small, and then each time that they add a quarter to it.
  void SaveNew();
  bool is_small() const { return index_bytes_ < (size_t{1} << 20); }

 private:
  // Returns the files of the findings folder that are not in the index.
  std::vector<FileEntry> ReadIndex();
  std::optional<Variant> ReadVariant(VariantRecord& record);
  absl::Status Recheck(Finding finding);
  absl::Status Recover(const FileEntry& file);

  void WriteFiles(Variant& variant);
  std::string PathOf(const std::string& name) const;

  Supervisor& supervisor_;
  RunDirectory& directory_;
  FindingLedger& ledger_;
  const InputFormat* const format_;
  std::set<std::string> files_;  // As saved, with the sequences.
  uint64_t saved_revision_ = 0;
  uint64_t saved_failures_ = 0;
  size_t index_bytes_ = 0;
  size_t unindexed_bytes_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_FINDING_STORE_H_
