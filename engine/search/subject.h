#ifndef CEREBRO_ENGINE_SEARCH_SUBJECT_H_
#define CEREBRO_ENGINE_SEARCH_SUBJECT_H_

#include <memory>

#include "engine/corpus/metadata.h"
#include "engine/structure/envelope.h"

namespace cerebro {

// What mutants are made of: a seed, the plain text of one of its streams, or a
// stage's own variant of either.
struct Subject {
  SubjectId id;
  Parent input;
  std::shared_ptr<const Envelope> envelope = nullptr;  // Only for a stream.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SUBJECT_H_
