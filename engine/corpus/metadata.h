#ifndef CEREBRO_ENGINE_CORPUS_METADATA_H_
#define CEREBRO_ENGINE_CORPUS_METADATA_H_

#include <cstdint>
#include <vector>

#include "engine/mutate/edit.h"
#include "engine/schedule/objectives.h"
#include "engine/structure/layout.h"

namespace cerebro {

// What a stage works on: a seed, or the plain text of one of its streams.
struct SubjectId {
  static constexpr uint32_t kWhole = UINT32_MAX;

  SeedId seed;
  uint32_t stream = kWhole;  // In the seed's layout.
};

// What the stages have learned of a subject.
struct Metadata {
  static constexpr uint32_t kAllStages = UINT32_MAX;

  uint32_t done_stages = 0;  // A bit for each stage that has had its one look.
  std::vector<OperandHint> hints;
  Layout layout;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_METADATA_H_
