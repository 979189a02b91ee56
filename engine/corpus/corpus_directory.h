#ifndef CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_
#define CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/base/files.h"
#include "engine/corpus/seed_writer.h"

namespace cerebro {

// The folder that new seeds are written to, each named by its SHA-1. Other
// fuzzers may write to it at the same time.
class CorpusDirectory {
 public:
  // `path` is absolute. If it is empty, nothing is written or found.
  explicit CorpusDirectory(std::string path) : path_(std::move(path)) {}

  // From now on small inputs go through `journal`, which must outlive this.
  // With `is_confined`, the others are left for the caller to hand on.
  void UseJournal(SeedJournal& journal, bool is_confined = false);

  struct Saved {
    std::string path;  // Empty if there is no folder.
    bool is_own;       // As far as is known, the file was not there.
    bool may_be_unsaved;
  };
  Saved Save(absl::string_view input);
  void Remove(absl::string_view input);

  // Of what does not go through a journal.
  SeedWriter& writer() { return writer_; }

  void MarkKnown(const FileEntry& file);
  // Returns the files that are new or have changed size, and marks them known.
  std::vector<FileEntry> TakeNewFiles();

 private:
  const std::string path_;
  // Sizes, by the hash of the path.
  static constexpr uint64_t kRemoved = UINT64_MAX;
  absl::flat_hash_map<uint64_t, uint64_t> known_;
  SeedWriter writer_;
  SeedJournal* journal_ = nullptr;
  bool is_confined_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_
