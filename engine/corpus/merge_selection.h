#ifndef CEREBRO_ENGINE_CORPUS_MERGE_SELECTION_H_
#define CEREBRO_ENGINE_CORPUS_MERGE_SELECTION_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/feedback/feature.h"

namespace cerebro {

// One file of a merge, and what running it showed.
struct MergeFile {
  enum class State { kNotRun, kFailed, kDone };

  std::string path;
  uint64_t size = 0;
  State state = State::kNotRun;
  std::vector<Feature> features;
};

struct MergeSelection {
  std::vector<size_t> files;  // Indices.
  size_t new_features = 0;
  size_t new_edges = 0;
};

// Both choose, from the files after the first `kept_count`, some that between
// them have every feature which those first files lack.

// Takes each file, in the given order, that adds a feature.
MergeSelection SelectInOrder(const std::vector<MergeFile>& files,
                             size_t kept_count);

// Takes the file that adds most features, again and again; of equals, the
// earliest.
MergeSelection SelectBySetCover(const std::vector<MergeFile>& files,
                                size_t kept_count);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_MERGE_SELECTION_H_
