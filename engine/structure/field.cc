#include "engine/structure/field.h"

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

}  // namespace

std::string NumberForm::Encode(uint64_t value) const {
  std::string bytes;
  if (is_text()) {
    char digits[24];
    bytes.assign(
        digits,
        std::to_chars(digits, std::end(digits), value, BaseOf(encoding)).ptr);
    if (encoding == kUpperHex) absl::AsciiStrToUpper(&bytes);
    if (bytes.size() < size) bytes.insert(0, size - bytes.size(), '0');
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
