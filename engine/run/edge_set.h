#ifndef CEREBRO_ENGINE_RUN_EDGE_SET_H_
#define CEREBRO_ENGINE_RUN_EDGE_SET_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "engine/feedback/coverage_map.h"

namespace cerebro {

// The edges of one run, to hold later runs against.
class EdgeSet {
 public:
  // Takes those edges of the last scan that `is_wanted`.
  EdgeSet(const CoverageMap& coverage,
          absl::FunctionRef<bool(uint32_t)> is_wanted);
  explicit EdgeSet(const CoverageMap& coverage)
      : EdgeSet(coverage, [](uint32_t) { return true; }) {}

  size_t size() const { return size_; }

  // How many of them the last scan lacks; or with `counts`, hit less often.
  size_t Lost(bool counts) const;

 private:
  const CoverageMap& coverage_;
  size_t size_ = 0;
  // By edge, with a spare block at each end; 0 for an edge that is not in it.
  std::vector<uint8_t> buckets_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_EDGE_SET_H_
