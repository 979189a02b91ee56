#ifndef CEREBRO_ENGINE_PROCESS_INPUT_RING_H_
#define CEREBRO_ENGINE_PROCESS_INPUT_RING_H_

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// The input that a worker is running, and enough of those before it to replay a
// failure that needs them. Lies in shared memory, starts as zeros, and is
// followed by RoomFor() bytes.
class InputRing {
 public:
  static size_t RoomFor(size_t capacity) {
    return std::max(capacity, kRingBytes) + sizeof(Size);
  }
  void set_capacity(size_t capacity) { capacity_ = capacity; }
  size_t capacity() const { return capacity_; }

  // `input` must fit, and may be current() itself.
  void Put(absl::string_view input) {
    if (end_ > 0 && end_ + input.size() + sizeof(Size) > kRingBytes) {
      old_end_ = end_;
      end_ = written_ = 0;
    }
    if (!input.empty())
      std::memmove(bytes() + end_, input.data(), input.size());
    written_ = std::max(written_, end_ + input.size() + sizeof(Size));
    begin_.store(end_, std::memory_order_relaxed);
    size_.store(input.size(), std::memory_order_relaxed);
  }
  absl::string_view current() const {
    const size_t begin = std::min<size_t>(begin_, kRingBytes);
    return {bytes() + begin,
            std::min<size_t>(size_, RoomFor(capacity_) - begin)};
  }

  // Makes the current input a part of the history: it has been run.
  void Commit() {
    const Size size = size_.load(std::memory_order_relaxed);
    std::memcpy(bytes() + end_ + size, &size, sizeof(size));
    end_ += size + sizeof(size);
  }
  // Has `input` stay in the history for good, while there is room. One that has
  // reached new code is the likeliest to have left something behind.
  void Keep(absl::string_view input);

  // The kept inputs and then the latest ones, without current(). Oldest first.
  std::vector<std::string> History() const;
  size_t history_bytes() const { return kRingBytes + kept_end_; }

 private:
  using Size = uint32_t;  // Follows each input.
  // Small enough to stay in a core's cache.
  static constexpr size_t kRingBytes = size_t{256} << 10;
  static constexpr size_t kKeptBytes = size_t{4} << 20;

  char* bytes() { return reinterpret_cast<char*>(this + 1); }
  const char* bytes() const { return reinterpret_cast<const char*>(this + 1); }

  std::atomic<size_t> begin_;
  std::atomic<size_t> size_;
  size_t end_;
  size_t old_end_;  // Of the last lap, which is intact from written_ on.
  size_t written_;
  size_t capacity_;
  size_t kept_end_;
  char kept_[kKeptBytes];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_INPUT_RING_H_
