#ifndef CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_
#define CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/corpus/metadata.h"
#include "engine/feedback/feature.h"
#include "engine/schedule/scheduler.h"
#include "engine/structure/checksums.h"

namespace cerebro {

// All that is needed to add a seed without running it. One with no input is a
// update: it tells what a worker has learned of a seed, and of the format.
struct SeedRecord {
  struct Details {
    // The ContentHash() of the seed that this one replaces, or 0.
    uint64_t replaces = 0;
    // For an update, the ContentHash() of its seed, and the stream.
    uint64_t describes = 0;
    uint32_t stream = SubjectId::kWhole;
    uint64_t focus = SIZE_MAX;
    uint32_t depth = 0;
    bool is_pinned = false;  // It is added even if it has no unique feature.
    bool may_be_unsaved = false;  // A write of its finder's has failed.
    bool owns_file = false;
    // Its fuzz test has skipped it, so it gets no file.
    bool is_transient = false;
    // The size of a file of an earlier run that holds it or a larger equal.
    uint32_t inherited_size = 0;
    bool is_from_file = false;  // It was read, not generated.
  };

  std::string input;
  std::string path;  // Of a file that holds it, if there is one.
  std::vector<Feature> unique_features;
  // Of each of those. Without a PC table, only a process that has run an edge
  // knows its function.
  std::vector<FunctionId> feature_functions;
  SeedTrace trace;
  Details details;
  Metadata metadata;
  std::vector<KnownCheck> checks;
  std::vector<Dictionary::Token> tokens;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_SEED_RECORD_H_
