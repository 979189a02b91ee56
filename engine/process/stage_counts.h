#ifndef CEREBRO_ENGINE_PROCESS_STAGE_COUNTS_H_
#define CEREBRO_ENGINE_PROCESS_STAGE_COUNTS_H_

#include <array>
#include <cstdint>
#include <cstring>

#include "absl/strings/string_view.h"

namespace cerebro {

// What one stage of the search has cost and earned.
struct StageCount {
  std::array<char, 16> label;  // Empty if the stage has not begun.
  double seconds;
  uint64_t runs;
  uint64_t finds;
  uint64_t edges;

  absl::string_view name() const {
    return {label.data(), strnlen(label.data(), label.size())};
  }
};

using StageCounts = std::array<StageCount, 24>;

inline void AddStageCounts(const StageCounts& counts, StageCounts& sums) {
  for (size_t i = 0; i < sums.size() && !counts[i].name().empty(); ++i) {
    sums[i].label = counts[i].label;
    sums[i].seconds += counts[i].seconds;
    sums[i].runs += counts[i].runs;
    sums[i].finds += counts[i].finds;
    sums[i].edges += counts[i].edges;
  }
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_STAGE_COUNTS_H_
