#ifndef CEREBRO_ENGINE_LANGUAGE_ACCEPTANCE_H_
#define CEREBRO_ENGINE_LANGUAGE_ACCEPTANCE_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/feedback/coverage_map.h"

namespace cerebro {

// Tells whether the target's parser has accepted a text so far. One that has
// asks for the next token, so a long row of spaces behind the text gets
// skipped, and the edges that do so reach the top bucket of hit counts.
class Acceptance {
 public:
  static constexpr size_t kSpaces = 136;

  // Returns the coverage of a run of the text and so many spaces, or null if
  // there was no run.
  using Run =
      std::function<const CoverageMap*(absl::string_view text, size_t spaces)>;

  explicit Acceptance(Run run) : run_(std::move(run)) {}

  // Returns false for a target that skips no spaces, or reads all of its input
  // whatever is in it.
  bool Calibrate();

  bool Accepts(absl::string_view text);
  // The same, and the text does not end in a comment or a string, behind which
  // anything is accepted.
  bool AcceptsStrictly(absl::string_view text);

 private:
  std::vector<uint32_t> HotEdges(absl::string_view text, size_t spaces);
  bool RuleOutEdges(absl::string_view text);

  const Run run_;
  bool has_run_ = false;
  absl::flat_hash_map<uint32_t, bool> skips_spaces_;  // By hot edge.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_LANGUAGE_ACCEPTANCE_H_
