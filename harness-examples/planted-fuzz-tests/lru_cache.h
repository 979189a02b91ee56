#ifndef CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_LRU_CACHE_H_
#define CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_LRU_CACHE_H_

#include <cstddef>
#include <list>
#include <optional>
#include <unordered_map>
#include <utility>

// Keeps the entries that were last put or got.
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  size_t size() const { return entries_.size(); }

  std::optional<int> Get(int key) {
    const auto place = places_.find(key);
    if (place == places_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, place->second);
    return place->second->second;
  }

  void Put(int key, int value) {
    if (const auto place = places_.find(key); place != places_.end()) {
      // The planted bug: the entry does not move to the front.
      place->second->second = value;
      return;
    }
    places_[key] = entries_.emplace(entries_.begin(), key, value);
    if (entries_.size() <= capacity_) return;
    places_.erase(entries_.back().first);
    entries_.pop_back();
  }

 private:
  using Entries = std::list<std::pair<int, int>>;

  size_t capacity_;
  Entries entries_;
  std::unordered_map<int, Entries::iterator> places_;
};

#endif  // CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_LRU_CACHE_H_
