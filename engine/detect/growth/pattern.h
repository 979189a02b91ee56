#ifndef CEREBRO_ENGINE_DETECT_GROWTH_PATTERN_H_
#define CEREBRO_ENGINE_DETECT_GROWTH_PATTERN_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/exec/trailer.h"

namespace cerebro {

// Inputs of any size: the head, some copies of the unit, the middle, as many
// copies of the closer, and the tail.
struct Pattern {
  // Takes the unit, and perhaps a closer, from `seed`, which is not empty.
  static Pattern Choose(absl::string_view seed, Random& random);
  // The pattern of a finding and its copies, unless its file has been edited.
  static std::optional<std::pair<Pattern, size_t>> Of(absl::string_view body,
                                                      const Trailer& trailer);
  Trailer AsTrailer(size_t copies) const;

  std::string Expand(size_t copies) const;
  size_t stride() const;  // The bytes that one more copy adds.
  // How many copies fit in so many bytes.
  size_t CopiesIn(size_t bytes) const;
  // As in `"[" 4096 times, then "]" as often`.
  std::string Describe(size_t copies) const;

  bool operator==(const Pattern&) const = default;

  std::string head;
  std::string unit;  // Not empty.
  std::string middle;
  std::string closer;
  std::string tail;
  // If not 0: behind so many bytes of the unit, each copy has letters of its
  // own, which make a name there a new one.
  size_t number_at = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_GROWTH_PATTERN_H_
