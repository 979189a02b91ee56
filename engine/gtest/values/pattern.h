#ifndef CEREBRO_ENGINE_GTEST_VALUES_PATTERN_H_
#define CEREBRO_ENGINE_GTEST_VALUES_PATTERN_H_

// Reads a regular expression. The usual libraries only match, and keep to
// themselves the automaton that it takes to make strings.

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro::gtest {

// A regular expression over bytes.
struct Pattern {
  enum Kind : uint8_t { kBytes, kRow, kChoice, kRepeat };
  static constexpr int kEndless = -1;

  Kind kind = kRow;
  int low = 0;  // The bytes, or how often the one part is repeated.
  int high = 0;
  std::vector<Pattern> parts = {};

  static Pattern Of(absl::string_view literal);
};

// The syntax is that of RE2, as far as docs/fuzz-test-values.md lists it.
// Characters are UTF-8.
absl::StatusOr<Pattern> ParsePattern(absl::string_view text);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_PATTERN_H_
