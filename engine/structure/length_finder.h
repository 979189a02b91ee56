#ifndef CEREBRO_ENGINE_STRUCTURE_LENGTH_FINDER_H_
#define CEREBRO_ENGINE_STRUCTURE_LENGTH_FINDER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/structure/layout.h"

namespace cerebro {

// Finds the length and offset fields of inputs by experiment. A field is one if
// raising it derails the run, and inserting as many bytes where its part would
// end puts the run back on its path.
class LengthFinder {
 public:
  // Runs the input with these patches, and with the lengths of its layout kept
  // right. Returns how many of the input's own edges the run has lost, or
  // nothing if there may be no more runs.
  using Probe =
      absl::FunctionRef<std::optional<size_t>(absl::Span<const Patch>)>;

  struct Clues {
    size_t edges;                     // Of the input's run.
    std::vector<uint64_t> operands;   // That it compared; sorted.
    std::vector<uint32_t> landmarks;  // Where some part is known to end.
  };

  // Adds to the layout of `input`. Returns how many lengths that was.
  size_t Find(Parent& input, const Clues& clues, Probe probe);

 private:
  class Search;

  // How often a field with these bytes around it has proved to be none.
  absl::flat_hash_map<uint64_t, uint8_t> failures_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_LENGTH_FINDER_H_
