#ifndef CEREBRO_ENGINE_EXEC_TRAILER_H_
#define CEREBRO_ENGINE_EXEC_TRAILER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// The last line in the file of a failure that needs more than its bytes. The
// target does not see it. docs/detect.md has the format.
struct Trailer {
  enum Kind : uint8_t { kFastHeap, kAlloc, kUninit, kGrowth };
  static constexpr size_t kMaxSize = 256;

  // Nothing if `text` is empty, damaged or of a later version.
  static std::optional<Trailer> Parse(absl::string_view text);
  std::string Text() const;

  bool operator==(const Trailer&) const = default;

  Kind kind;
  // In the order of their names in trailer.cc. The kind's trial gives them
  // their meaning.
  std::array<uint64_t, 6> numbers = {};
};

// An input is the first of these and then the second, which is mostly empty.
absl::string_view BodyOf(absl::string_view input);
inline absl::string_view TrailerOf(absl::string_view input) {
  return input.substr(BodyOf(input).size());
}

inline bool HasTrailer(absl::string_view input, Trailer::Kind kind) {
  const std::optional<Trailer> trailer = Trailer::Parse(TrailerOf(input));
  return trailer && trailer->kind == kind;
}

// So often at most, an input runs on the fast heap for its trailer.
inline constexpr int kTrailerRuns = 4096;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_TRAILER_H_
