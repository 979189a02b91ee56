#include "engine/detect/trial_memory.h"

#include "engine/base/random.h"

namespace cerebro {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kBytesForNotes = size_t{64} << 10;

}  // namespace

size_t TrialMemory::Find(uint64_t key) const {
  for (size_t at = key >> 1;; ++at) {
    const uint64_t found = keys_[at % kKeyCapacity];
    if (found == 0 || found == (key | 1)) return at % kKeyCapacity;
  }
}

bool TrialMemory::Has(uint64_t key) const {
  return keys_[Find(key)] == (key | 1);
}

bool TrialMemory::Mark(uint64_t key) {
  for (uint64_t found = 0;
       key_count_ < kKeyCapacity / 4 * 3 && found != (key | 1);) {
    found = 0;
    if (!keys_[Find(key)].compare_exchange_strong(found, key | 1)) continue;
    ++key_count_;
    return true;
  }
  return false;
}

bool TrialMemory::MarkAnother(uint64_t key, int most) {
  for (int i = 0; i < most; ++i) {
    if (Mark(HashOf(key, i))) return true;
  }
  return false;
}

bool TrialMemory::HasAll(uint64_t key, int most) const {
  return Has(HashOf(key, most - 1));
}

std::optional<TrialMemory::Text> TrialMemory::Store(absl::string_view text) {
  const size_t spare = text.size() < Trailer::kMaxSize ? 0 : kBytesForNotes;
  for (size_t begin = text_size_;
       begin + text.size() + spare <= kTextCapacity;) {
    if (!text_size_.compare_exchange_weak(begin, begin + text.size())) continue;
    return Text{static_cast<uint32_t>(begin),
                static_cast<uint32_t>(text.copy(texts_ + begin, text.size()))};
  }
  return std::nullopt;
}

void TrialMemory::Note(absl::string_view line) {
  uint64_t key = kNote;
  for (const char c : line) key = HashOf(key, c);
  if (!Mark(key)) return;
  if (const std::optional<Text> text = Store(line)) notes.Add(*text);
}

size_t TrialMemory::used_bytes() const {
  return std::min(key_count_ * kPageBytes, sizeof(keys_)) + text_size_ +
         (faults.size() + retries.size() + leads.size()) * sizeof(Job);
}

}  // namespace cerebro
