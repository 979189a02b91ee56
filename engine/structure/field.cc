#include "engine/structure/field.h"

#include <bit>
#include <charconv>

#include "absl/strings/ascii.h"
#include "engine/base/integer_bytes.h"

namespace cerebro {
namespace {

int BaseOf(NumberForm::Encoding encoding) {
  return encoding == NumberForm::kDecimal ? 10
         : encoding == NumberForm::kOctal ? 8
                                          : 16;
}

// The first byte holds a value below `limit` itself. Otherwise it says how many
// big-endian bytes follow.
struct Tag {
  explicit Tag(NumberForm::Encoding encoding)
      : is_der(encoding == NumberForm::kDer),
        base(is_der                               ? 0
             : encoding == NumberForm::kCborBytes ? 0x40
                                                  : 0x60),
        limit(is_der ? 0x80 : 24) {}

  uint8_t Announcing(uint8_t width) const {
    return base + limit + (is_der ? width : std::countr_zero(width));
  }
  bool Allows(uint8_t width) const { return is_der || width != 3; }

  bool is_der;
  uint8_t base;
  uint8_t limit;
};
constexpr uint8_t kMaxTaggedWidth = 4;

std::string EncodeTagged(Tag tag, uint64_t value) {
  if (value < tag.limit) return {static_cast<char>(tag.base + value)};
  for (uint8_t width = 1; width <= kMaxTaggedWidth; ++width) {
    const std::string bytes =
        NumberForm{NumberForm::kBigEndian, width}.Encode(value);
    if (tag.Allows(width) && !bytes.empty())
      return static_cast<char>(tag.Announcing(width)) + bytes;
  }
  return "";
}

}  // namespace

std::optional<Field> Field::Tagged(absl::string_view input, uint32_t position,
                                   NumberForm::Encoding encoding) {
  const Tag tag(encoding);
  const uint8_t first = input[position];
  for (uint8_t width = 0; width <= kMaxTaggedWidth; ++width) {
    if (width == 0 ? first >= tag.base && first < tag.base + tag.limit
                   : tag.Allows(width) && first == tag.Announcing(width))
      return Field{position, static_cast<uint8_t>(1 + width), {encoding, 1}};
  }
  return std::nullopt;
}

std::string NumberForm::Encode(uint64_t value) const {
  std::string bytes;
  if (is_text()) {
    char digits[24];
    bytes.assign(
        digits,
        std::to_chars(digits, std::end(digits), value, BaseOf(encoding)).ptr);
    if (encoding == kUpperHex) absl::AsciiStrToUpper(&bytes);
    if (bytes.size() < size) bytes.insert(0, size - bytes.size(), '0');
  } else if (is_tagged()) {
    bytes = EncodeTagged(Tag(encoding), value);
  } else if (encoding == kVarint) {
    for (; value >= 0x80 || bytes.size() + 1 < size; value >>= 7)
      bytes.push_back(static_cast<char>(value | 0x80));
    bytes.push_back(static_cast<char>(value));
  } else if (size == sizeof(value) || value >> (8 * size) == 0) {
    bytes.resize(size);
    StoreInteger(reinterpret_cast<uint8_t*>(bytes.data()), size,
                 encoding == kBigEndian, value);
  }
  return bytes;
}

std::optional<uint64_t> Field::Read(absl::string_view input) const {
  if (end() > input.size()) return std::nullopt;
  const char* const first = input.data() + position;
  const auto* bytes = reinterpret_cast<const uint8_t*>(first);
  uint64_t value = 0;
  if (form.is_text()) {
    const auto result =
        std::from_chars(first, first + size, value, BaseOf(form.encoding));
    if (result.ec != std::errc() || result.ptr != first + size)
      return std::nullopt;
  } else if (form.is_tagged()) {
    const std::optional<Field> now = Tagged(input, position, form.encoding);
    if (!now || now->size != size) return std::nullopt;
    value = size == 1 ? bytes[0] - Tag(form.encoding).base
                      : LoadInteger(bytes + 1, size - 1, /*big_endian=*/true);
  } else if (form.encoding == NumberForm::kVarint) {
    for (size_t i = size; i-- > 0;) {
      if ((bytes[i] >= 0x80) != (i + 1 < size)) return std::nullopt;
      value = value << 7 | (bytes[i] & 0x7F);
    }
  } else {
    value = LoadInteger(bytes, size, form.encoding == NumberForm::kBigEndian);
  }
  return value;
}

}  // namespace cerebro
