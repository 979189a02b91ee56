#ifndef CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_
#define CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/feedback/feature.h"
#include "engine/schedule/scheduler.h"

namespace cerebro {

// All that is needed to add a seed without running it.
struct SeedRecord {
  struct Details {
    // The ContentHash() of the seed that this one replaces, or 0.
    uint64_t replaces = 0;
    uint64_t focus = SIZE_MAX;
    uint32_t depth = 0;
    bool is_pinned = false;  // It is added even if it claims nothing.
    bool owns_file = false;
    bool is_from_file = false;  // It was read, not generated.
  };

  std::string input;
  std::string path;  // Of a file that holds it, if there is one.
  std::vector<Feature> claims;
  SeedTrace trace;
  Details details;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_
