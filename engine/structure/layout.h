#ifndef CEREBRO_ENGINE_STRUCTURE_LAYOUT_H_
#define CEREBRO_ENGINE_STRUCTURE_LAYOUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "engine/structure/field.h"
#include "engine/structure/patch.h"

namespace cerebro {

// A field that holds the size of a part of the input. An offset is the size of
// the part that lies before what it points to.
struct Length {
  Field field;
  uint32_t begin;
  uint32_t end;

  uint32_t value() const { return end - begin; }
};

// Where deflated data starts, behind any header.
struct Stream {
  enum Kind : uint8_t { kRaw, kZlib, kGzip };

  uint32_t begin;
  Kind kind;
  // If it lies in the plain text of another: 1 more than that one's index.
  uint8_t within = 0;
};

// What is known of one input's format.
struct Layout {
  std::vector<Length> lengths;  // Shortest first.
  std::vector<Stream> streams;

  bool empty() const { return lengths.empty() && streams.empty(); }
  void Add(const Length& length);

  // `input` has been edited by `shifts`. Moves all positions along, and adds to
  // each length field what its part has gained. Bytes inserted right behind a
  // part join it if it has at least `least_growing` bytes.
  void Follow(absl::Span<const Shift> shifts, std::string& input,
              uint32_t least_growing = 0);

  // For compressed bytes, which only look like fields.
  void DropLengthsIn(uint32_t begin, uint32_t end);

  // Forgets the lengths that an edit has overwritten.
  void Prune(absl::string_view input);
};

// An input to be mutated.
struct Parent {
  std::string bytes;
  size_t focus = SIZE_MAX;  // Where it differs from its own parent.
  Layout layout;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_LAYOUT_H_
