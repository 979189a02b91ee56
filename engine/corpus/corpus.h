#ifndef CEREBRO_ENGINE_CORPUS_CORPUS_H_
#define CEREBRO_ENGINE_CORPUS_CORPUS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/corpus/metadata.h"
#include "engine/feedback/feature.h"

namespace cerebro {

// Names an input's content between processes. Never 0.
uint64_t ContentHash(absl::string_view input);

// The seeds in memory.
class Corpus {
 public:
  struct Seed {
    // The features that it was the first to hit. Each covered feature is
    // unique to exactly one seed, so a replacement has to hit only these.
    std::vector<Feature> unique_features;
    size_t focus = Edit::kNoFocus;  // Where it differs from its parent.
    uint32_t depth = 0;
    bool has_new_edge = false;
    bool is_initial = false;    // It was read from a file.
    bool is_pinned = false;     // It is never replaced.
    bool owns_file = false;     // This run wrote its file, and may delete it.
    bool is_transient = false;  // These two are as in SeedRecord.
    uint32_t inherited_size = 0;
    uint64_t runs_at_reduction = 0;
    // Not 0 if a worker has died solving it: one more than the attempts to
    // skip next time.
    uint32_t resume_step = 0;
    Metadata metadata;
    std::vector<Metadata> streams;  // In the order of the layout's.
  };

  SeedId Add(std::string input, Seed seed);
  void Replace(SeedId id, std::string input);

  std::optional<SeedId> Find(uint64_t content_hash) const;

  size_t size() const { return seeds_.size(); }
  uint64_t total_bytes() const { return total_bytes_; }
  size_t largest_ever() const { return largest_ever_; }

  // Adding a seed invalidates references.
  Seed& seed(SeedId id) { return seeds_[id]; }
  const Seed& seed(SeedId id) const { return seeds_[id]; }
  Metadata& metadata(SubjectId id) {
    Seed& it = seeds_[id.seed];
    if (id.stream == SubjectId::kWhole) return it.metadata;
    it.streams.resize(std::max<size_t>(it.streams.size(), id.stream + 1));
    return it.streams[id.stream];
  }
  // Drops them once they take much memory.
  void KeepHints(Metadata& metadata, std::vector<OperandHint> hints) {
    constexpr size_t kMaxHints = size_t{1} << 19;
    hint_count_ += hints.size();
    if (hint_count_ <= kMaxHints) metadata.hints = std::move(hints);
  }
  const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  std::vector<std::string> inputs_;
  std::vector<Seed> seeds_;
  absl::flat_hash_map<uint64_t, SeedId> by_hash_;
  uint64_t total_bytes_ = 0;
  size_t largest_ever_ = 0;
  size_t hint_count_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_CORPUS_H_
