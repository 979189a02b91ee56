#ifndef CEREBRO_SANCOV_HOOKS_COMPARE_LOG_H_
#define CEREBRO_SANCOV_HOOKS_COMPARE_LOG_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

namespace cerebro::hooks {

// A list that any thread may append to, and that drops what does not fit.
template <typename T, size_t kCapacity>
class BoundedList {
 public:
  // Returns room for `count` items, or null.
  T* Append(size_t count = 1) {
    const size_t at = size_.load(std::memory_order_relaxed);
    if (count > kCapacity - at) return nullptr;
    // Racing threads may share an item. That garbles a hint, nothing more.
    size_.store(at + count, std::memory_order_relaxed);
    return items_ + at;
  }
  void Clear() { size_.store(0, std::memory_order_relaxed); }
  size_t size() const { return size_.load(std::memory_order_relaxed); }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size(); }

 private:
  std::atomic<size_t> size_;
  T items_[kCapacity];
};

// Addresses differ between processes, and would make a run unrepeatable.
inline bool LooksLikeAddress(uint64_t value) {
#if defined(__aarch64__)
  return value >> 40 != 0 && value >> 48 == 0;
#else
  return value >> 40 != 0 && value >> 47 == 0;
#endif
}

struct IntegerCompare {
  enum Kind : uint8_t { kVariables, kConstant, kSwitch };

  uint64_t value;
  // What `value` was compared with. For kSwitch, where its cases start in
  // CompareLog::switch_cases.
  uint64_t other;
  uint32_t site;
  uint32_t ordinal;  // How often the site had run before.
  uint16_t case_count;
  uint8_t width;  // In bytes.
  Kind kind;
};

struct StringCompare {
  static constexpr size_t kMaxLength = 128;
  struct Operand {
    uintptr_t address;
    uint8_t size;
    uint8_t bytes[kMaxLength];
  };

  // For a search, the first is empty and the second is the needle.
  Operand operands[2];
  uint32_t site;
  uint32_t ordinal;
  bool terminated;  // The operands are C strings, compared to their end.
};

struct IndirectCall {
  uintptr_t caller_pc;
  uintptr_t callee;
};

// What one recorded run compared.
struct CompareLog {
  BoundedList<IntegerCompare, 1 << 15> integers;
  BoundedList<uint64_t, 1 << 15> switch_cases;
  BoundedList<StringCompare, 1 << 11> strings;
  BoundedList<IndirectCall, 1 << 11> indirect_calls;
};

extern CEREBRO_HIDDEN CompareLog compare_log;

// Empties the log, ready for a run in kRecord mode.
void ResetCompareLog();

// Returns whether the log should take one more entry from `site`: a loop must
// not crowd out the rest. `digest` tells an immediate repeat.
bool AdmitToLog(uint32_t site, uint64_t digest);
// How often AdmitToLog() has been asked of `site` in this run, less one.
uint32_t OrdinalAt(uint32_t site);

// Counters that kValueProfile sets to 1, by site and distance.
inline constexpr size_t kValueProfileSize = size_t{1} << 16;
extern CEREBRO_HIDDEN uint8_t value_profile[kValueProfileSize];

// `distance` is below 128. Only the offset of `pc` in its page is used, which
// is the same wherever the program is loaded.
inline void MarkValueProfile(uintptr_t pc, size_t distance) {
  value_profile[((pc & 0xFFF) * 144 + distance) % kValueProfileSize] = 1;
}

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_COMPARE_LOG_H_
