#ifndef CEREBRO_ENGINE_STRUCTURE_CONSTANT_SUMS_H_
#define CEREBRO_ENGINE_STRUCTURE_CONSTANT_SUMS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "engine/base/random.h"
#include "engine/structure/field.h"
#include "engine/structure/patch.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

// A field that makes a sum come to a constant: of 16-bit words in ones'
// complement, as in IP, or of bytes.
struct Balance {
  uint32_t position;
  NumberForm form;
  bool lowers_sum;  // The target compares the sum's complement.

  // Returns its bytes that turn `sum` into `constant`, or nothing if `input`
  // ends before it.
  std::string For(absl::string_view input, uint64_t sum,
                  uint64_t constant) const;
};

struct ConstantSum {
  uint32_t site;
  Balance balance;
};

// Runs the input with these patches. Returns null if there was no run.
using RecordPatched =
    absl::FunctionRef<const hooks::CompareLog*(absl::Span<const Patch>)>;
// How many of the input's edges that run has lost.
using LostEdges = absl::FunctionRef<size_t()>;

// Finds by experiment the compares with a constant that hold in `input`, and
// that a change to any of many bytes moves by just as much.
std::vector<ConstantSum> FindConstantSums(absl::string_view input,
                                          RecordPatched record,
                                          LostEdges lost_edges, Random& random);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_CONSTANT_SUMS_H_
