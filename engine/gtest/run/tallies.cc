#include "engine/gtest/run/tallies.h"

#include <algorithm>
#include <tuple>

#include "engine/base/random.h"
#include "engine/corpus/corpus.h"

namespace cerebro::gtest {
namespace {

using internal::Tally;

// Labels may be without number, and must leave room for the rest.
constexpr size_t kMaxLabels = Tallies::kCapacity / 2;

uint64_t KeyOf(Tally kind, absl::string_view name, int line) {
  return HashOf(kind, ContentHash(name), line) | 1;
}

}  // namespace

size_t Tallies::Find(Tally kind, absl::string_view name, int line) {
  const uint64_t key = KeyOf(kind, name, line);
  for (size_t step = 0; step < kCapacity; ++step) {
    const size_t number = (key / 2 + step) % kCapacity;
    Entry& entry = entries_[number];
    uint64_t found = entry.key.load(std::memory_order_relaxed);
    if (found == 0 && kind == Tally::kLabel && labels_ >= kMaxLabels) break;
    if (found == 0 && entry.key.compare_exchange_strong(found, key)) {
      labels_ += kind == Tally::kLabel;
      entry.kind = kind;
      entry.line = line;
      entry.name_size = name.copy(entry.name, sizeof(entry.name));
      return number;
    }
    if (found == key) return number;
  }
  has_overflowed_ = true;
  return kCapacity;
}

uint64_t Tallies::CountOf(Tally kind, absl::string_view name, int line) const {
  const uint64_t key = KeyOf(kind, name, line);
  for (const Entry& entry : entries_) {
    if (entry.key == key) return entry.count;
  }
  return 0;
}

std::vector<Tallies::Count> Tallies::All(Tally kind) const {
  std::vector<Count> counts;
  for (const Entry& entry : entries_) {
    if (entry.count > 0 && entry.kind == kind)
      counts.push_back(
          {{entry.name, entry.name_size}, entry.line, entry.count});
  }
  std::ranges::sort(counts, [](const Count& a, const Count& b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  return counts;
}

// Reservoir sampling.
void Samples::Consider(absl::string_view input) {
  if (input.size() > sizeof(Entry::bytes)) return;
  const uint64_t index = offered_++;
  const uint64_t place = index < wanted_ ? index : HashOf(index) % (index + 1);
  if (place < wanted_)
    entries_[place].size = input.copy(entries_[place].bytes, input.size());
}

std::vector<std::string> Samples::All() const {
  std::vector<std::string> inputs;
  for (size_t i = 0; i < std::min<uint64_t>(wanted_, offered_); ++i)
    inputs.emplace_back(entries_[i].bytes, entries_[i].size);
  return inputs;
}

}  // namespace cerebro::gtest
