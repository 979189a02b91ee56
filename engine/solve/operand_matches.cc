#include "engine/solve/operand_matches.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"
#include "engine/base/integer_bytes.h"
#include "engine/structure/field.h"

namespace cerebro {
namespace {

// Only this much of each end of a large input is searched.
constexpr size_t kIndexedAtEachEnd = size_t{32} << 10;
// Of the places that start with the right bytes, this many are looked at.
constexpr size_t kMaxProbes = 48;

int64_t SignExtend(uint64_t value, size_t width) {
  const int unused = 64 - 8 * width;
  return static_cast<int64_t>(value << unused) >> unused;
}

// Whether widening `size` bytes can give `value`.
bool FitsIn(uint64_t value, size_t width, size_t size) {
  return size >= width || value >> (8 * size) == 0 ||
         SignExtend(value, width) == SignExtend(value, size);
}

uint64_t IndexKey(uint8_t first, uint8_t second) {
  return uint64_t{first} << 40 | uint64_t{second} << 32;
}

}  // namespace

bool OperandMatch::CanHold(uint64_t value, size_t width) const {
  // A plain byte is tried too.
  if (encoding == kVarint)
    return size > 1 || (value > UINT8_MAX && SignExtend(value, width) > 0);
  return encoding > kBigEndian || FitsIn(value, width, size);
}

std::string OperandMatch::Encode(uint64_t value, size_t width) const {
  if (encoding == kDecimal) {
    return width < 4 ? absl::StrCat(value)
                     : absl::StrCat(SignExtend(value, width));
  }
  if (encoding == kVarint)
    return NumberForm{NumberForm::kVarint, 1}.Encode(value);
  if (encoding == kHex) return absl::StrCat(absl::Hex(value));
  std::string bytes(size, '\0');
  StoreInteger(reinterpret_cast<uint8_t*>(bytes.data()), size,
               encoding == kBigEndian, value);
  return bytes;
}

OperandFinder::OperandFinder(absl::string_view original,
                             absl::string_view coloured, Random& random)
    : original_(original),
      coloured_(coloured),
      random_(random),
      is_binary_(!std::all_of(original.begin(), original.end(), IsTextByte)) {
  const size_t size = coloured.size();
  for (size_t at = 0; at < size; ++at) {
    if (at == kIndexedAtEachEnd) at = std::max(at, size - kIndexedAtEachEnd);
    index_.push_back(
        IndexKey(coloured[at], at + 1 < size ? coloured[at + 1] : 0) | at);
  }
  std::sort(index_.begin(), index_.end());
}

bool OperandFinder::IsColoured(const OperandMatch& match) const {
  return original_.substr(match.position, match.size) !=
         coloured_.substr(match.position, match.size);
}

void OperandFinder::Find(absl::string_view bytes,
                         OperandMatch::Encoding encoding,
                         std::vector<OperandMatch>& matches) {
  const bool single = bytes.size() == 1;
  const auto begin = std::lower_bound(
      index_.begin(), index_.end(), IndexKey(bytes[0], single ? 0 : bytes[1]));
  const size_t count =
      std::upper_bound(
          begin, index_.end(),
          IndexKey(bytes[0], single ? 0xFF : bytes[1]) | UINT32_MAX) -
      begin;
  OperandMatch coloured[kMaxProbes];
  OperandMatch plain[kMaxProbes];
  size_t coloured_count = 0;
  size_t plain_count = 0;
  const size_t probes = std::min(count, kMaxProbes);
  for (size_t i = 0; i < probes; ++i) {
    const auto at = static_cast<uint32_t>(begin[i * count / probes]);
    if (!absl::StartsWith(coloured_.substr(at), bytes)) continue;
    const size_t end = at + bytes.size();
    if (encoding == OperandMatch::kDecimal &&
        ((at > 0 && IsDigitByte(coloured_[at - 1])) ||
         (end < coloured_.size() && IsDigitByte(coloured_[end])))) {
      continue;
    }
    const OperandMatch match = {at, static_cast<uint32_t>(bytes.size()),
                                encoding};
    (IsColoured(match) ? coloured[coloured_count++] : plain[plain_count++]) =
        match;
  }
  // Random numbers are drawn only for values that are in the input. Those that
  // are not may be addresses, which differ from one process to the next.
  size_t wanted = kMaxMatches;
  for (auto [list, size] :
       {std::pair(coloured, coloured_count), std::pair(plain, plain_count)}) {
    for (; wanted > 0 && size > 0; --wanted) {
      OperandMatch& pick = list[size > wanted ? random_.Below(size) : 0];
      matches.push_back(pick);
      pick = list[--size];
    }
  }
}

std::vector<OperandMatch> OperandFinder::FindInteger(uint64_t value,
                                                     size_t width) {
  std::vector<OperandMatch> matches;
  for (uint32_t size : {8, 4, 3, 2, 1}) {
    if (size > width || !FitsIn(value, width, size)) continue;
    for (auto encoding :
         {OperandMatch::kLittleEndian, OperandMatch::kBigEndian}) {
      if (encoding == OperandMatch::kBigEndian && size == 1) continue;
      Find(OperandMatch{0, size, encoding}.Encode(value, width), encoding,
           matches);
    }
    if (!matches.empty()) break;
  }
  if (width >= 4 && is_binary_ &&
      (value >= 0x80 || (matches.size() == 1 && matches[0].size == 1))) {
    Find(OperandMatch{0, 0, OperandMatch::kVarint}.Encode(value, width),
         OperandMatch::kVarint, matches);
  }
  if (width > 1) {
    for (auto encoding : {OperandMatch::kDecimal, OperandMatch::kHex}) {
      if (encoding == OperandMatch::kHex && value < 0x100) continue;
      Find(OperandMatch{0, 0, encoding}.Encode(value, width), encoding,
           matches);
    }
  }
  return matches;
}

std::vector<OperandMatch> OperandFinder::FindBytes(absl::string_view bytes) {
  std::vector<OperandMatch> matches;
  if (!bytes.empty()) Find(bytes, OperandMatch::kBytes, matches);
  return matches;
}

}  // namespace cerebro
