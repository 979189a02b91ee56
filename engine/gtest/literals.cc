#include "engine/gtest/literals.h"

#include <cmath>
#include <cstdlib>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace cerebro::gtest {
namespace {

// Octal escapes end by themselves, unlike hexadecimal ones. Two question marks
// could start a trigraph.
std::string Quoted(absl::string_view bytes) {
  std::string text =
      absl::StrReplaceAll(absl::CEscape(bytes), {{"\\'", "'"}, {"??", "?\\?"}});
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"??", "?\\?"}}), "\"");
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

std::string NumberLiteral(const Type& type, uint64_t bits) {
  for (const Type::Choice& choice : type.choices) {
    if (choice.bits == bits && !choice.name.empty()) return choice.name;
  }
  switch (type.shape.kind) {
    case Shape::kBool:
      return bits != 0 ? "true" : "false";
    case Shape::kCharacter:
      return absl::StrCat(
          "'", absl::CEscape(std::string(1, static_cast<char>(bits))), "'");
    case Shape::kFloat:
      return FloatLiteral(type, bits);
    default:
      if (!type.shape.is_enum) return IntegerLiteral(type, bits);
      return absl::StrCat("static_cast<", type.name, ">(",
                          IntegerLiteral(type, bits), ")");
  }
}

std::string BytesLiteral(const Type& type, const std::string& bytes) {
  if (type.shape.kind == Shape::kByteVector) {
    std::string text;
    for (char byte : bytes) {
      absl::StrAppend(&text, text.empty() ? "" : ", ",
                      NumberLiteral(type.part(0), static_cast<uint8_t>(byte)));
    }
    return absl::StrCat("{", text, "}");
  }
  if (type.shape.kind == Shape::kByteView) {
    return absl::StrCat("{reinterpret_cast<const uint8_t*>(", Quoted(bytes),
                        "), ", bytes.size(), "}");
  }
  if (!absl::StrContains(bytes, '\0')) return Quoted(bytes);
  return absl::StrCat("{", Quoted(bytes), ", ", bytes.size(), "}");
}

// Inside a tuple or an optional, braces and std::nullopt could mean the
// container's own constructors.
std::string TypedLiteral(const Type& type, const Value& value) {
  std::string text = Literal(type, value);
  if (text[0] == '{') return type.name + text;
  if (type.shape.kind != Shape::kOptional) return text;
  return absl::StrCat(type.name, "(", text, ")");
}

}  // namespace

std::string Literal(const Type& type, const Value& value) {
  if (type.is_number()) return NumberLiteral(type, value.number);
  if (type.is_bytes()) return BytesLiteral(type, value.bytes);
  const Shape::Kind kind = type.shape.kind;
  const bool needs_types = kind == Shape::kOptional || kind == Shape::kTuple;
  std::string parts;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    absl::StrAppend(
        &parts, i > 0 ? ", " : "",
        (needs_types ? TypedLiteral : Literal)(type.part(i), value.parts[i]));
  }
  if (kind == Shape::kOptional) return parts.empty() ? "std::nullopt" : parts;
  if (kind != Shape::kCustom) return absl::StrCat("{", parts, "}");
  return absl::StrCat("cerebro::Fuzzable<", type.name, ">::Make(", parts, ")");
}

std::string Declarations(absl::string_view parameters, const Type& arguments,
                         const Value& value) {
  const std::vector<absl::string_view> written = SplitList(parameters);
  std::string text;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    const Type& type = arguments.part(i);
    // A macro may stand for several parameters.
    std::string declaration = written.size() == value.parts.size()
                                  ? std::string{written[i]}
                                  : absl::StrCat(type.name, " argument", i + 1);
    // A variable cannot be a mutable reference to a literal.
    if (!absl::StartsWith(declaration, "const ")) {
      absl::StrReplaceAll({{" &", " "}, {"& ", " "}, {"&& ", " "}},
                          &declaration);
    }
    absl::StrAppend(&text, "  ", declaration, " = ",
                    Literal(type, value.parts[i]), ";\n");
  }
  return text;
}

}  // namespace cerebro::gtest
