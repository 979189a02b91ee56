#include "engine/corpus/merge_selection.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace cerebro {
namespace {

class Selector {
 public:
  Selector(const std::vector<MergeFile>& files, size_t kept_count)
      : files_(files) {
    for (size_t i = 0; i < kept_count; ++i) Take(i);
    selection = {};
  }

  size_t Gain(size_t file) const {
    const std::vector<Feature>& features = files_[file].features;
    return std::count_if(features.begin(), features.end(),
                         [this](Feature f) { return !features_.contains(f); });
  }

  void Take(size_t file) {
    selection.files.push_back(file);
    for (Feature feature : files_[file].features) {
      if (!features_.insert(feature).second) continue;
      ++selection.new_features;
      const uint32_t counter = CounterOf(feature);
      selection.new_edges += IsEdge(counter) && edges_.insert(counter).second;
    }
  }

  MergeSelection selection;

 private:
  const std::vector<MergeFile>& files_;
  absl::flat_hash_set<Feature> features_;
  absl::flat_hash_set<uint32_t> edges_;
};

}  // namespace

MergeSelection SelectInOrder(const std::vector<MergeFile>& files,
                             size_t kept_count) {
  Selector selector(files, kept_count);
  for (size_t i = kept_count; i < files.size(); ++i) {
    if (selector.Gain(i) > 0) selector.Take(i);
  }
  return std::move(selector.selection);
}

// A gain can only fall, so the top entry is the best once it is up to date.
MergeSelection SelectBySetCover(const std::vector<MergeFile>& files,
                                size_t kept_count) {
  Selector selector(files, kept_count);
  std::priority_queue<std::pair<size_t, size_t>> by_gain;  // And by ~index.
  for (size_t i = kept_count; i < files.size(); ++i) {
    by_gain.emplace(selector.Gain(i), ~i);
  }
  while (!by_gain.empty() && by_gain.top().first > 0) {
    const auto [old_gain, flipped] = by_gain.top();
    by_gain.pop();
    const size_t gain = selector.Gain(~flipped);
    if (gain == old_gain) {
      selector.Take(~flipped);
    } else {
      by_gain.emplace(gain, flipped);
    }
  }
  return std::move(selector.selection);
}

}  // namespace cerebro
