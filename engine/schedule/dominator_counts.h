#ifndef CEREBRO_ENGINE_SCHEDULE_DOMINATOR_COUNTS_H_
#define CEREBRO_ENGINE_SCHEDULE_DOMINATOR_COUNTS_H_

#include <array>
#include <cstdint>
#include <vector>

#include "engine/schedule/objectives.h"

namespace cerebro {

// One array of penalties for each objective, indexed by seed.
using PenaltyColumns = std::array<std::vector<int32_t>, Objectives::kCount>;

// Returns, for each seed, how many seeds dominate it. Works on 256 pairs at a
// time, for a corpus that arrives all at once.
std::vector<int32_t> CountDominators(const PenaltyColumns& columns);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SCHEDULE_DOMINATOR_COUNTS_H_
