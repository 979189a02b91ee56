#ifndef CEREBRO_ENGINE_PROCESS_SEED_JOURNAL_H_
#define CEREBRO_ENGINE_PROCESS_SEED_JOURNAL_H_

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// The changes to the corpus folder that a worker leaves to its watcher, so that
// it neither waits for the disk nor takes them along when it dies. Lies in
// shared memory, and starts as zeros.
class SeedJournal {
 public:
  static constexpr size_t kMaxEntryBytes = size_t{64} << 10;

  struct Entry {
    enum Kind : uint8_t { kSave, kRemove };
    Kind kind;
    std::string name;  // Of the file.
    std::string content;
  };

  // For the worker. Append() returns false if the entry is too large or there
  // is no room.
  void set_folder(absl::string_view folder);
  bool Append(Entry::Kind kind, absl::string_view name,
              absl::string_view content);

  // For the watcher.
  std::string folder() const;
  bool is_filling_up() const { return written_ - taken_ > kSize / 2; }
  std::vector<Entry> Take();

 private:
  static constexpr size_t kSize = size_t{4} << 20;

  void Write(uint64_t& at, const void* from, size_t size);
  void Read(uint64_t& at, void* to, size_t size) const;

  // These only grow. A byte's place is its offset modulo the size.
  std::atomic<uint64_t> written_;
  std::atomic<uint64_t> taken_;
  char folder_[PATH_MAX];
  char bytes_[kSize];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_SEED_JOURNAL_H_
