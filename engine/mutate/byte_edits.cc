#include <algorithm>
#include <cstring>

#include "engine/base/integer_bytes.h"
#include "engine/mutate/edits.h"

namespace cerebro::edits {
namespace {

constexpr uint64_t kMaxAddend = 35;  // As in AFL.

// An integer somewhere in the input.
struct Field {
  uint8_t* bytes;
  size_t width;
  bool big_endian;

  uint64_t Load() const { return LoadInteger(bytes, width, big_endian); }
  void Store(uint64_t value) const {
    StoreInteger(bytes, width, big_endian, value);
  }
};

Field PickField(Edit& edit) {
  constexpr uint8_t kWidths[] = {1, 1, 1, 2, 2, 4, 4, 8};
  const uint64_t bits = edit.random.Next();
  size_t width = kWidths[bits & 7];
  if (width > edit.size) width = 1;
  return {edit.data + edit.Position(edit.size - width), width, (bits & 8) != 0};
}

uint8_t FillByte(Edit& edit) {
  const uint64_t bits = edit.random.Next();
  const uint8_t choices[] = {0, 0xFF, static_cast<uint8_t>(bits >> 8),
                             edit.data[edit.random.Below(edit.size)]};
  return choices[bits & 3];
}

// Returns a block of `donor` of at most `most` bytes, which is above 0.
absl::string_view PickBlock(Edit& edit, absl::string_view donor, size_t most) {
  const size_t length = edit.Length(std::min(most, donor.size()));
  return donor.substr(edit.random.Between(0, donor.size() - length), length);
}

}  // namespace

bool FlipBit(Edit& edit) {
  edit.data[edit.Position(edit.size - 1)] ^= 1 << edit.random.Below(8);
  return true;
}

bool SetByte(Edit& edit) {
  edit.data[edit.Position(edit.size - 1)] ^= edit.random.Between(1, 255);
  return true;
}

bool AddToInteger(Edit& edit) {
  const Field field = PickField(edit);
  const uint64_t bits = edit.random.Next();
  const uint64_t addend = 1 + (bits >> 8) % ((bits & 1) != 0 ? 4 : kMaxAddend);
  field.Store(field.Load() + ((bits & 2) != 0 ? addend : -addend));
  return true;
}

// Small numbers, and powers of two with their neighbours and negatives.
bool SetBoundaryValue(Edit& edit) {
  const Field field = PickField(edit);
  const uint64_t bits = edit.random.Next();
  const size_t top = 8 * field.width - 1;
  const uint64_t nudge = (bits >> 8 & 255) % 3 - 1;
  const uint64_t power = uint64_t{1} << (bits >> 16 & top);
  const uint64_t choices[] = {
      0,     nudge,         bits >> 32 & 7, bits >> 32 & 31,
      power, power + nudge, -power + nudge, (uint64_t{1} << top) + nudge};
  field.Store(choices[bits & 7]);
  return true;
}

bool SetLengthField(Edit& edit) {
  const Field field = PickField(edit);
  const size_t rest = edit.data + edit.size - field.bytes - field.width;
  const uint64_t choices[] = {edit.size, rest, rest - edit.random.Below(9),
                              edit.random.Below(rest)};
  field.Store(edit.random.Pick(choices));
  return true;
}

bool InsertByte(Edit& edit) {
  const size_t at = edit.Position(edit.size);
  if (!edit.Resize(at, 0, 1)) return false;
  edit.data[at] = edit.random.Next();
  return true;
}

bool InsertRun(Edit& edit) {
  if (edit.room() == 0) return false;
  const uint8_t byte = FillByte(edit);
  const size_t length = edit.Length(edit.room());
  const size_t at = edit.random.OneIn(4) ? edit.size : edit.Position(edit.size);
  edit.Resize(at, 0, length);
  if (length <= 64 && edit.random.OneIn(2)) {
    for (size_t i = 0; i < length; ++i) edit.data[at + i] = edit.random.Next();
  } else {
    std::memset(edit.data + at, byte, length);
  }
  return true;
}

bool FillBlock(Edit& edit) {
  const uint8_t byte = FillByte(edit);
  const size_t length = edit.Length(edit.size);
  std::memset(edit.data + edit.Position(edit.size - length), byte, length);
  return true;
}

bool EraseBlock(Edit& edit) {
  if (edit.size < 2) return false;
  const size_t length = edit.random.OneIn(4)
                            ? edit.random.Between(1, edit.size / 2)
                            : edit.Length(edit.size - 1);
  const size_t last = edit.size - length;
  return edit.Resize(edit.random.OneIn(8) ? last : edit.Position(last), length,
                     0);
}

bool CloneBlock(Edit& edit) {
  if (edit.room() == 0) return false;
  const size_t length = edit.Length(std::min(edit.room(), edit.size));
  const size_t from = edit.random.Between(0, edit.size - length);
  const size_t to = edit.Position(edit.size);
  edit.Resize(to, 0, length);
  // The part of the source from `to` on has just moved up.
  const size_t unmoved = std::min(length, to > from ? to - from : 0);
  std::memcpy(edit.data + to, edit.data + from, unmoved);
  std::memcpy(edit.data + to + unmoved, edit.data + from + unmoved + length,
              length - unmoved);
  return true;
}

bool CopyBlock(Edit& edit) {
  if (edit.size < 2) return false;
  const size_t length = edit.Length(edit.size - 1);
  const size_t from = edit.random.Between(0, edit.size - length);
  std::memmove(edit.data + edit.Position(edit.size - length), edit.data + from,
               length);
  return true;
}

bool SwapBlocks(Edit& edit) {
  if (edit.size < 2) return false;
  const size_t length = 1 + edit.Length(edit.size - 1);
  uint8_t* begin = edit.data + edit.Position(edit.size - length);
  std::rotate(begin, begin + edit.random.Between(1, length - 1),
              begin + length);
  return true;
}

// Reaches the limits on counts and nesting in one step.
bool RepeatBlock(Edit& edit) {
  if (edit.room() == 0) return false;
  const size_t length = edit.Length(std::min(edit.room(), edit.size));
  const size_t at = edit.Position(edit.size - length);
  const size_t most = edit.room() / length;
  const size_t copies = edit.random.OneIn(4) ? edit.Length(most) : 1;
  edit.Resize(at + length, 0, copies * length);
  for (size_t i = 1; i <= copies; ++i) {
    std::memcpy(edit.data + at + i * length, edit.data + at, length);
  }
  return true;
}

bool SpliceInsert(Edit& edit) {
  const absl::string_view donor = edit.Donor();
  if (donor.empty() || edit.room() == 0) return false;
  const absl::string_view block = PickBlock(edit, donor, edit.room());
  return edit.Replace(edit.Position(edit.size), 0, block);
}

bool SpliceOverwrite(Edit& edit) {
  const absl::string_view donor = edit.Donor();
  if (donor.empty()) return false;
  const absl::string_view block = PickBlock(edit, donor, edit.size);
  // In a format with fixed offsets, a block means most where it came from.
  const size_t origin = block.data() - donor.data();
  const size_t last = edit.size - block.size();
  const size_t at =
      origin <= last && edit.random.OneIn(2) ? origin : edit.Position(last);
  return edit.Replace(at, block.size(), block);
}

// Cuts both inputs, if possible where they have the same bytes, since that is
// likely to be the same kind of place, and takes the donor's tail.
bool SpliceTail(Edit& edit) {
  constexpr size_t kAnchorSize = 3;
  const absl::string_view donor = edit.Donor();
  if (donor.empty()) return false;
  const size_t at = edit.Position(edit.size);
  size_t from = edit.random.Below(donor.size());
  if (at < donor.size() && edit.random.OneIn(3)) {
    from = at;
  } else if (at + kAnchorSize <= edit.size) {
    if (const void* same = memmem(donor.data() + from, donor.size() - from,
                                  edit.data + at, kAnchorSize)) {
      from = static_cast<const char*>(same) - donor.data();
    }
  }
  return edit.Replace(at, edit.size - at, donor.substr(from, edit.limit - at));
}

}  // namespace cerebro::edits
