#ifndef CEREBRO_ENGINE_STRUCTURE_PATCH_H_
#define CEREBRO_ENGINE_STRUCTURE_PATCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"

namespace cerebro {

// An edit that changed an input's size, in the positions of that moment.
struct Shift {
  uint32_t position;
  uint32_t old_size;
  uint32_t new_size;
};

// New bytes for a part of an input.
struct Patch {
  uint32_t position;
  uint32_t old_size;
  std::string bytes;

  bool Overlaps(const Patch& other) const {
    return position < other.position + other.old_size &&
           other.position < position + old_size;
  }
};

// `patches` do not overlap; at one position, later ones end up in front.
// One that starts behind the end is left out. Returns those that changed the
// size.
std::vector<Shift> ApplyPatches(absl::Span<const Patch> patches,
                                std::string& input);

// Offers cuts of halves of `input`, then of quarters and so on down to `least`
// bytes, from the end, until `visit` returns false. That may make the cut.
void ForEachCut(const std::string& input, uint32_t least,
                absl::FunctionRef<bool(const Patch&)> visit);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_PATCH_H_
