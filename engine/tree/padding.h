#ifndef CEREBRO_ENGINE_TREE_PADDING_H_
#define CEREBRO_ENGINE_TREE_PADDING_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace cerebro {

// Zeros for the option bytes that a harness takes from the ends of its input.
struct Padding {
  size_t front = 0;
  size_t back = 0;

  bool operator==(const Padding&) const = default;
  bool empty() const { return front + back == 0; }
  std::string Around(absl::string_view bytes) const;
};

struct PaddedRun {
  Padding padding;
  size_t edges = 0;

  // By more than chance would explain.
  bool Beats(const PaddedRun& other) const;
};

// Tries each size at one end and then at the other. Returns the run with most
// edges, which is `start` unless one beats it.
PaddedRun FindPadding(PaddedRun start,
                      absl::FunctionRef<size_t(const Padding&)> count_edges);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_TREE_PADDING_H_
