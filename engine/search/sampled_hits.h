#ifndef CEREBRO_ENGINE_SEARCH_SAMPLED_HITS_H_
#define CEREBRO_ENGINE_SEARCH_SAMPLED_HITS_H_

#include <cstdint>

namespace cerebro {

// How often a worker's sampled runs have hit each edge, for another process to
// read. Starts as zeros. A reader touches only the pages that are in use, as
// even a look at a shared page has the kernel make it.
class SampledHits {
 public:
  void Add(uint32_t edge) {
    if (edge >= kPages * kEdgesPerPage) return;
    is_used_[edge / kEdgesPerPage] = true;
    ++hits_[edge];
  }

  // Calls `visit(edge, hits)` for each edge that was hit.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (uint32_t page = 0; page < kPages; ++page) {
      if (!is_used_[page]) continue;
      for (uint32_t i = 0; i < kEdgesPerPage; ++i) {
        const uint32_t edge = page * kEdgesPerPage + i;
        if (const uint32_t hits = hits_[edge]; hits > 0) visit(edge, hits);
      }
    }
  }

 private:
  static constexpr uint32_t kEdgesPerPage = 1024;
  static constexpr uint32_t kPages = 4096;

  bool is_used_[kPages];
  uint32_t hits_[kPages * kEdgesPerPage];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SAMPLED_HITS_H_
