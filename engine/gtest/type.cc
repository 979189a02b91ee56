#include "engine/gtest/type.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"

namespace cerebro::gtest {
namespace {

// Returns what follows the "=" in GCC's "f() [with T = int]" or in Clang's
// "f() [T = int]".
absl::string_view TemplateArgument(absl::string_view signature) {
  const size_t equals = signature.find(" = ");
  if (equals == absl::string_view::npos) return "";
  return signature.substr(equals + 3, signature.size() - equals - 4);
}

// Spells a name as its user would.
std::string Tidy(absl::string_view name) {
  const std::string plain =
      absl::StrReplaceAll(name, {{"(anonymous namespace)::", ""},
                                 {"{anonymous}::", ""},
                                 {"<unnamed>::", ""},
                                 {"std::__cxx11::", "std::"},
                                 {"std::__1::", "std::"},
                                 {" >", ">"}});
  return absl::StrReplaceAll(
      plain, {{"std::basic_string<char>", "std::string"},
              {"std::basic_string<char, std::char_traits<char>, "
               "std::allocator<char>>",
               "std::string"},
              {"std::basic_string_view<char>", "std::string_view"}});
}

// A value with no name is spelled as a number, with or without a cast.
bool IsEnumerator(absl::string_view text) {
  size_t start = text.size();
  while (start > 0 &&
         (absl::ascii_isalnum(text[start - 1]) || text[start - 1] == '_')) {
    --start;
  }
  return start < text.size() && !absl::ascii_isdigit(text[start]);
}

std::vector<Type::Choice> ChoicesOf(const Shape& shape) {
  std::vector<absl::string_view> names;
  if (shape.choice_signature != nullptr) {
    const absl::string_view pack = TemplateArgument(shape.choice_signature);
    if (pack.size() > 2) names = SplitList(pack.substr(1, pack.size() - 2));
  }
  names.resize(shape.choice_count);
  std::vector<Type::Choice> choices;
  for (size_t i = 0; i < shape.choice_count; ++i) {
    const bool is_named = IsEnumerator(names[i]);
    const uint64_t bits = shape.choices[i];
    if ((is_named || !shape.choices_are_guesses) &&
        std::none_of(choices.begin(), choices.end(),
                     [bits](const auto& old) { return old.bits == bits; })) {
      choices.push_back({bits, is_named ? Tidy(names[i]) : ""});
    }
  }
  return choices;
}

// Their order is part of the encoding, so it must not depend on the compiler.
void SortEnumerators(Type& type) {
  std::sort(type.choices.begin(), type.choices.end(),
            [&type](const Type::Choice& a, const Type::Choice& b) {
              const auto rank = [&type](uint64_t bits) {
                // Wraps around, so that the top bit alone comes last.
                return static_cast<uint64_t>(type.AsSigned(bits)) + 128;
              };
              return rank(a.bits) < rank(b.bits);
            });
}

uint64_t AllowedFloat(const Type& type, uint64_t bits) {
  const double low = type.AsDouble(type.shape.low);
  const double high = type.AsDouble(type.shape.high);
  const double value = type.AsDouble(bits);
  if (value >= low && value <= high) return bits;
  const double share =
      std::ldexp(static_cast<double>(bits), -8 * type.shape.width);
  return type.FromDouble(std::clamp(std::lerp(low, high, share), low, high));
}

}  // namespace

size_t Type::max_size() const {
  if (shape.kind == Shape::kOptional) return 1;
  return shape.is_bounded ? shape.high : SIZE_MAX;
}

uint64_t Type::Allowed(uint64_t bits) const {
  bits &= mask();
  if (!choices.empty()) {
    for (const Choice& choice : choices) {
      if (choice.bits == bits) return bits;
    }
    return choices[bits % choices.size()].bits;
  }
  if (shape.kind == Shape::kBool) return bits & 1;
  if (!shape.is_bounded) return bits;
  if (shape.kind == Shape::kFloat) return AllowedFloat(*this, bits);
  // Distances from the lower bound are the same signed or unsigned.
  const uint64_t span = (shape.high - shape.low) & mask();
  if (((bits - shape.low) & mask()) <= span) return bits;
  return (shape.low + bits % (span + 1)) & mask();
}

int64_t Type::AsSigned(uint64_t bits) const {
  const int unused = 64 - 8 * shape.width;
  return static_cast<int64_t>(bits << unused) >> unused;
}

double Type::AsDouble(uint64_t bits) const {
  if (shape.width == sizeof(double)) return std::bit_cast<double>(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

uint64_t Type::FromDouble(double value) const {
  if (shape.width == sizeof(double)) return std::bit_cast<uint64_t>(value);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

const Type& TypeTree::Add(const Shape& shape) {
  const auto [entry, is_new] = types_.try_emplace(&shape, Type{shape});
  Type& type = entry->second;
  if (!is_new) return type;
  type.name = Tidy(TemplateArgument(shape.type_signature));
  type.choices = ChoicesOf(shape);
  if (shape.choices_are_guesses) SortEnumerators(type);
  for (size_t i = 0; i < shape.part_count; ++i) {
    type.parts.push_back(&Add(shape.parts[i]()));
  }
  return type;
}

std::vector<absl::string_view> SplitList(absl::string_view text) {
  std::vector<absl::string_view> items;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\'' && (i == 0 || !absl::ascii_isalnum(text[i - 1]))) {
      const size_t first = i + 1 < text.size() && text[i + 1] == '\\' ? 3 : 2;
      i = std::min(text.find('\'', i + first), text.size());
    } else if (absl::StartsWith(text.substr(i), "<<")) {
      ++i;  // A shift, unless GCC is naming an anonymous namespace.
      if (absl::StartsWith(text.substr(i), "<unnamed>")) depth += 2;
    } else if (absl::StrContains("<([{", text[i])) {
      ++depth;
    } else if (absl::StrContains(">)]}", text[i])) {
      --depth;
    } else if (text[i] == ',' && depth == 0) {
      items.push_back(
          absl::StripAsciiWhitespace(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  items.push_back(absl::StripAsciiWhitespace(text.substr(start)));
  return items;
}

}  // namespace cerebro::gtest
