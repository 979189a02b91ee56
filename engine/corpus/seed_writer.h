#ifndef CEREBRO_ENGINE_CORPUS_SEED_WRITER_H_
#define CEREBRO_ENGINE_CORPUS_SEED_WRITER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "engine/base/clock.h"
#include "engine/process/seed_journal.h"

namespace cerebro {

// Changes the files of the corpus folder. Other fuzzers may write to it at the
// same time.
class SeedWriter {
 public:
  // How long a journal may wait. A longer time saves more writes, and puts more
  // seeds at the mercy of a SIGKILL.
  static constexpr int64_t kBatchMicros = 2 * kMicrosPerSecond;

  // Returns whether it created the file. A write that fails is logged, and kept
  // for RetryFailedWrites().
  bool Save(const std::string& path, absl::string_view input);
  // Spares a file that was there before it was saved, and any while a write has
  // yet to succeed: that may be its replacement.
  void Remove(const std::string& path);

  // Does all that is in the journal. A seed that has been replaced meanwhile,
  // as most soon are, is not written.
  void Drain(SeedJournal& journal);

  bool has_unsaved() const { return !unsaved_.empty(); }
  // Returns whether every input is on disk now.
  bool RetryFailedWrites();
  // For the end of a run. Returns false if an input still cannot be written; it
  // then goes into the temporary folder, and the log says so.
  bool Finish();

 private:
  struct File {
    std::string path;
    std::string content;
  };

  std::vector<File> unsaved_;
  absl::flat_hash_set<uint64_t> spared_;  // By the hash of the path.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_SEED_WRITER_H_
