#ifndef CEREBRO_ENGINE_GTEST_RUN_TALLIES_H_
#define CEREBRO_ENGINE_GTEST_RUN_TALLIES_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// Counts by name, in shared memory that starts as zeros. Any thread may add to
// one, with no allocation.
class Tallies {
 public:
  static constexpr size_t kCapacity = 512;

  struct Count {
    std::string name;  // Cut, if it is long.
    int line;
    uint64_t count;
  };

  // Returns the number of that tally, or kCapacity if there is no room.
  size_t Find(internal::Tally kind, absl::string_view name, int line);
  void Add(size_t number) {
    entries_[number].count.fetch_add(1, std::memory_order_relaxed);
  }

  // 0 for one that was never added to.
  uint64_t CountOf(internal::Tally kind, absl::string_view name,
                   int line = 0) const;
  // The largest first.
  std::vector<Count> All(internal::Tally kind) const;
  bool has_overflowed() const { return has_overflowed_; }

 private:
  struct Entry {
    std::atomic<uint64_t> key;  // 0 while it is free.
    std::atomic<uint64_t> count;
    internal::Tally kind;
    int line;
    size_t name_size;
    char name[256];
  };

  Entry entries_[kCapacity];
  std::atomic<size_t> labels_;
  std::atomic<bool> has_overflowed_;
};

// A few inputs, each as likely as any other, in shared memory that starts as
// zeros.
class Samples {
 public:
  static constexpr size_t kCapacity = 100;

  void set_wanted(size_t count) { wanted_ = count; }
  void Offer(absl::string_view input) {
    if (wanted_ > 0) Consider(input);
  }
  std::vector<std::string> All() const;

 private:
  struct Entry {
    size_t size;
    char bytes[64 << 10];
  };

  void Consider(absl::string_view input);

  size_t wanted_;
  std::atomic<uint64_t> offered_;
  Entry entries_[kCapacity];
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_TALLIES_H_
