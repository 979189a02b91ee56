#ifndef CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_
#define CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/base/files.h"

namespace cerebro {

// The folder that new seeds are written to, each named by its SHA-1. Other
// fuzzers may write to it at the same time.
class CorpusDirectory {
 public:
  // `path` is absolute. If it is empty, nothing is written or found.
  explicit CorpusDirectory(std::string path) : path_(std::move(path)) {}

  // Returns whether this call created the file. A write that fails is logged
  // and kept for RetryFailedWrites().
  bool Save(absl::string_view input);
  void Remove(absl::string_view input);

  // Returns whether every input is on disk now.
  bool RetryFailedWrites();
  // For the end of a run. Returns false if an input still cannot be written; it
  // then goes into the temporary folder, and the log says so.
  bool Finish();

  // Empty if there is no folder.
  std::string PathOf(absl::string_view input) const;

  void MarkKnown(const FileEntry& file);
  // Returns the files that are new or have changed size, and marks them known.
  std::vector<FileEntry> TakeNewFiles();

 private:
  const std::string path_;
  // Sizes, by the hash of the path.
  absl::flat_hash_map<uint64_t, uint64_t> known_;
  std::vector<std::string> unsaved_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_CORPUS_DIRECTORY_H_
