#include "engine/gtest/values/scalar_literals.h"

#include <bit>
#include <cmath>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

// Octal escapes end by themselves, unlike hexadecimal ones. Two question marks
// could start a trigraph.
Phrase Quoted(const Type& type, const std::string& bytes) {
  const bool is_unicode = type.language != nullptr && IsUtf8(bytes);
  std::u32string codes;
  if (is_unicode) {
    codes = CharactersOf(bytes);
  } else {
    for (const uint8_t byte : bytes) codes += byte;
  }
  Phrase phrase = {Phrase::kString, type.shape.label};
  char32_t last = 0;
  for (const char32_t code : codes) {
    phrase.items.push_back(Phrase::Word(
        code > 0xFFFF               ? absl::StrFormat("\\U%08X", uint32_t{code})
        : code > 0x7F && is_unicode ? absl::StrFormat("\\u%04X", uint32_t{code})
        : code == '\''              ? "'"
        : code == '?' && last == '?'
            ? "\\?"
            : absl::CEscape(std::string(1, static_cast<char>(code)))));
    last = code;
  }
  return phrase;
}

size_t CountUnits(const Type& type, const std::string& bytes) {
  if (!type.is_wide()) return bytes.size();
  size_t count = 0;
  for (const char32_t code : CharactersOf(bytes))
    count += type.shape.width == sizeof(char16_t) && code > 0xFFFF ? 2 : 1;
  return count;
}

std::string IntegerLiteral(const Type& type, uint64_t bits) {
  if (!type.shape.is_signed) {
    return absl::StrCat(bits, bits > INT64_MAX ? "u" : "");
  }
  // The minus sign is no part of a literal.
  const int64_t value = type.AsSigned(bits);
  return value == INT64_MIN ? "INT64_MIN" : absl::StrCat(value);
}

std::string FloatLiteral(const Type& type, uint64_t bits) {
  const double value = type.AsDouble(bits);
  const bool is_float = type.shape.width == sizeof(float);
  if (!std::isfinite(value)) {
    return absl::StrCat(std::signbit(value) ? "-" : "", "std::numeric_limits<",
                        is_float ? "float" : "double",
                        std::isnan(value) ? ">::quiet_NaN()" : ">::infinity()");
  }
  std::string text;
  for (int digits = 6; digits <= 17; ++digits) {
    text = absl::StrFormat("%.*g", digits, value);
    if (float read = 0; is_float && absl::SimpleAtof(text, &read)) {
      if (read == value) break;
    } else if (double wide = 0;
               absl::SimpleAtod(text, &wide) && wide == value) {
      break;
    }
  }
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return absl::StrCat(text, looks_whole ? ".0" : "", is_float ? "f" : "");
}

// An enumeration's value that has no name of its own.
std::string EnumLiteral(const Type& type, uint64_t bits) {
  std::string names;
  uint64_t named = 0;
  for (const Type::Choice& flag : type.choices) {
    if (!type.is_flags || flag.name.empty() ||
        (bits & flag.bits) != flag.bits || (flag.bits & ~named) == 0)
      continue;
    absl::StrAppend(&names, names.empty() ? "" : " | ", flag.name);
    named |= flag.bits;
  }
  const bool has_names = named == bits && named != 0;
  // The type may have no operator| to join them.
  if (has_names && type.shape.choices_are_guesses && type.shape.choices_combine)
    return names;
  return absl::StrCat("static_cast<", type.name(), ">(",
                      IntegerLiteral(type, bits), ")",
                      has_names ? absl::StrCat(" /* ", names, " */") : "");
}

}  // namespace

std::string NumberLiteral(const Type& type, uint64_t bits) {
  for (const Type::Choice& choice : type.choices) {
    if (choice.bits == bits && !choice.name.empty()) return choice.name;
  }
  if (type.shape.kind == Shape::kBool) return bits != 0 ? "true" : "false";
  if (type.is_float()) return FloatLiteral(type, bits);
  if (type.shape.style == Shape::kEnum) return EnumLiteral(type, bits);
  if (type.shape.style != Shape::kCharacter) return IntegerLiteral(type, bits);
  return absl::StrCat(
      "'", absl::CEscape(std::string(1, static_cast<char>(bits))), "'");
}

Phrase TextLiteral(const Type& type, const std::string& bytes) {
  Phrase list = {Phrase::kList, "{", {}, "}"};
  if (type.shape.style == Shape::kByteVector) {
    for (const uint8_t byte : bytes)
      list.items.push_back(Phrase::Word(NumberLiteral(*type.parts[0], byte)));
    return list;
  }
  Phrase quoted = Quoted(type, bytes);
  if (type.shape.style == Shape::kByteView) {
    quoted.open = "reinterpret_cast<const uint8_t*>(";
    quoted.close += ')';
  } else if (!absl::StrContains(bytes, '\0')) {
    return quoted;
  }
  list.items = {std::move(quoted),
                Phrase::Word(absl::StrCat(CountUnits(type, bytes)))};
  return list;
}

}  // namespace cerebro::gtest
