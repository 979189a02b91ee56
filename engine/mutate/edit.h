#ifndef CEREBRO_ENGINE_MUTATE_EDIT_H_
#define CEREBRO_ENGINE_MUTATE_EDIT_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/mutate/dictionary.h"
#include "engine/structure/layout.h"

namespace cerebro {

// A value that the target read from an input, and what it compared it with.
struct OperandHint {
  static constexpr size_t kMaxSize = 16;

  uint32_t position;  // Where `found` was in that input.
  uint8_t found_size;
  uint8_t wanted_size;
  char found[kMaxSize];
  char wanted[kMaxSize];
};

// What edits draw on.
struct EditSources {
  Dictionary dictionary;
  // A sample of the hints of all seeds, leaning to the latest.
  std::vector<OperandHint> recent_hints;
  // Those of the seed being mutated.
  std::vector<OperandHint> seed_hints;
  // The constants of covered code, for an InputFormat to give as whole values.
  std::vector<double> floats;
  std::vector<std::string> literals;
  // Inputs to splice from, or null.
  const std::vector<std::string>* donors = nullptr;
  // Indices of those that the user gave, which would otherwise drown in finds.
  std::vector<uint32_t> initial;
  // Of those that had a new edge. The others mostly repeat parts of these.
  std::vector<uint32_t> novel;
  bool keeps_focus = false;  // All edits are to be near the focus.
  // Of the seed being mutated, or null; and of a donor, by its index.
  const Layout* layout = nullptr;
  std::function<const Layout&(size_t)> layout_of_donor;
};

// An input being mutated in place. Its size never passes `limit`.
class Edit {
 public:
  static constexpr size_t kNoFocus = SIZE_MAX;

  Edit(uint8_t* data, size_t size, size_t limit, size_t focus, Random& random,
       EditSources& sources, std::vector<Shift>& shifts)
      : data(data),
        size(size),
        limit(limit),
        focus(focus),
        random(random),
        sources(sources),
        shifts(shifts) {}

  // Returns an offset up to `last`, and moves the focus there. Four places
  // get more than their share: near the focus, as edits that belong together
  // are usually close; bytes that the target compared; the start, where headers
  // are; and the very end, since a reduced seed ends where its parser stopped.
  size_t Position(size_t last) {
    constexpr size_t kHeaderSize = 256;
    const uint64_t bits = random.Next();
    const size_t place = bits & 15;
    if (place >= 5 && place < 9 && !sources.keeps_focus &&
        !sources.seed_hints.empty()) {
      const OperandHint& hint = random.Pick(sources.seed_hints);
      const size_t at = hint.position + ((bits >> 56) * hint.found_size >> 8);
      if (at <= last) return focus = at;
    }
    const size_t near = focus + (bits >> 8 & 31) - 12;
    const size_t reach = place < 14 ? last : std::min(last, kHeaderSize);
    const size_t anywhere = (bits >> 32) * (reach + 1) >> 32;
    const bool stays =
        (place < 4 || sources.keeps_focus) && focus != kNoFocus && near <= last;
    return focus = stays ? near : place == 4 ? last : anywhere;
  }

  // Returns a length from 1 to `most`, which is above 0. Each doubling is
  // about as likely as the one before, up to 64; long blocks are rare.
  size_t Length(size_t most) {
    const uint64_t bits = random.Next();
    const size_t scale = (bits & 31) == 0 ? size_t{128} << (bits >> 8 & 7)
                                          : size_t{2} << (bits >> 8 & 255) % 6;
    return 1 + ((bits >> 32) * std::min(most, scale) >> 32);
  }

  size_t room() const { return limit - size; }
  absl::string_view text() const {
    return {reinterpret_cast<const char*>(data), size};
  }

  // Makes the `old_length` bytes at `at` into `new_length` unspecified ones.
  // Returns false, and changes nothing, if the result is empty or too long.
  bool Resize(size_t at, size_t old_length, size_t new_length) {
    const size_t new_size = size - old_length + new_length;
    if (new_size > limit || new_size == 0) return false;
    if (old_length != new_length) {
      std::memmove(data + at + new_length, data + at + old_length,
                   size - at - old_length);
      shifts.push_back({static_cast<uint32_t>(at),
                        static_cast<uint32_t>(old_length),
                        static_cast<uint32_t>(new_length)});
    }
    size = new_size;
    focus = at;
    return true;
  }

  // As Resize(). `bytes` must not lie in the input.
  bool Replace(size_t at, size_t length, absl::string_view bytes) {
    if (!Resize(at, length, bytes.size())) return false;
    std::memcpy(data + at, bytes.data(), bytes.size());
    return true;
  }

  // Returns another input, or nothing if there is none.
  absl::string_view Donor() {
    if (sources.donors == nullptr || sources.donors->empty()) return {};
    if (!sources.novel.empty() && random.OneIn(2))
      return (*sources.donors)[random.Pick(sources.novel)];
    return !sources.initial.empty() && random.OneIn(2)
               ? (*sources.donors)[random.Pick(sources.initial)]
               : random.Pick(*sources.donors);
  }

  // Returns a token, or nothing if there is none.
  absl::string_view Token() {
    token = sources.dictionary.Pick(random);
    return token != nullptr ? token->bytes : absl::string_view();
  }

  uint8_t* const data;
  size_t size;
  const size_t limit;
  size_t focus;
  Random& random;
  EditSources& sources;
  std::vector<Shift>& shifts;          // Each change of size is added.
  Dictionary::Token* token = nullptr;  // The last one used.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_MUTATE_EDIT_H_
