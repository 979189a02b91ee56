#ifndef CEREBRO_ENGINE_DETECT_TRIAL_MEMORY_H_
#define CEREBRO_ENGINE_DETECT_TRIAL_MEMORY_H_

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "engine/exec/trailer.h"

namespace cerebro {

// What the trials of a run have done and have yet to do. A trial often ends its
// worker, so this lies in memory that the whole fleet shares. Starts as zeros.
// What does not fit any more is left out.
class TrialMemory {
 public:
  // Each key is a hash that begins with one of these.
  enum Topic : uint8_t {
    kNote,
    kRole,
    kQueuedFault,
    kFatalContext,
    kPolicy,
    kEdgeBehindFault,
    kFilledSeed,
    kFilledEdge,
    kUnwrittenUse,
    kGrowingEdge,
    kGrowingLoop,
  };

  struct Text {
    uint32_t begin;
    uint32_t size;
  };
  struct Job {
    Text body;
    Trailer trailer;
  };

  // Only grows.
  template <typename Item, size_t kCapacity>
  class List {
   public:
    void Add(const Item& item) {
      const size_t index = size_++;
      if (index >= kCapacity) return;
      entries_[index].item = item;
      entries_[index].is_written = true;
    }
    size_t size() const { return std::min<size_t>(size_, kCapacity); }
    // Null while it is being added.
    const Item* At(size_t index) const {
      return entries_[index].is_written ? &entries_[index].item : nullptr;
    }

    size_t taken() const { return taken_; }
    bool has_untaken() const { return taken_ < size(); }
    // Gives each item to one caller. Null if there is none.
    const Item* Take() {
      for (size_t index = taken_; index < size();) {
        if (taken_.compare_exchange_weak(index, index + 1)) return At(index);
      }
      return nullptr;
    }

   private:
    std::atomic<size_t> size_;
    std::atomic<size_t> taken_;
    struct {
      Item item;
      std::atomic<bool> is_written;
    } entries_[kCapacity];
  };

  // Returns whether the key is new.
  bool Mark(uint64_t key);
  bool Has(uint64_t key) const;
  // Marks the first of `most` keys that follow from `key`, if one is new.
  bool MarkAnother(uint64_t key, int most);
  bool HasAll(uint64_t key, int most) const;

  std::optional<Text> Store(absl::string_view text);
  absl::string_view TextOf(Text text) const {
    return {texts_ + text.begin, text.size};
  }

  // For the supervisor to log, once.
  void Note(absl::string_view line);

  size_t used_bytes() const;

  using Jobs = List<Job, size_t{1} << 18>;
  Jobs faults;   // To be tried once.
  Jobs retries;  // Likewise, in contexts that have had one.
  Jobs leads;    // Faults that have opened new code.
  List<Text, size_t{1} << 10> refills;  // Inputs that may have further bugs.
  List<Text, 64> notes;
  std::atomic<bool> has_taken_census;
  std::atomic<int64_t> start_ticks;  // 0 until a search has begun.

 private:
  static constexpr size_t kKeyCapacity = size_t{1} << 21;
  static constexpr size_t kTextCapacity = size_t{128} << 20;

  // Where the key is, or else belongs.
  size_t Find(uint64_t key) const;

  std::atomic<size_t> key_count_;
  std::atomic<size_t> text_size_;
  std::atomic<uint64_t> keys_[kKeyCapacity];
  char texts_[kTextCapacity];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_TRIAL_MEMORY_H_
