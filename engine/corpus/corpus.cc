#include "engine/corpus/corpus.h"

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>

namespace cerebro {

// Not Abseil's hash, which differs from one process to the next.
uint64_t ContentHash(absl::string_view input) {
  return std::hash<std::string_view>()({input.data(), input.size()}) | 1;
}

SeedId Corpus::Add(std::string input, Seed seed) {
  const SeedId id = size();
  seeds_.push_back(std::move(seed));
  inputs_.emplace_back();
  Replace(id, std::move(input));
  return id;
}

// The old hash stays, since other workers may still name the seed by it.
void Corpus::Replace(SeedId id, std::string input) {
  total_bytes_ += input.size() - inputs_[id].size();
  largest_ever_ = std::max(largest_ever_, input.size());
  SeedId& named = by_hash_.try_emplace(ContentHash(input), id).first->second;
  // Two seeds can shrink to the same bytes, and then share a file.
  if (named != id && inputs_[named] == input)
    seeds_[named].owns_file = seeds_[id].owns_file = false;
  named = id;
  inputs_[id] = std::move(input);
}

std::optional<SeedId> Corpus::Find(uint64_t content_hash) const {
  const auto entry = by_hash_.find(content_hash);
  if (entry == by_hash_.end()) return std::nullopt;
  return entry->second;
}

}  // namespace cerebro
