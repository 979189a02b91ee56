#include "engine/gtest/values/canonical.h"

#include <algorithm>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "engine/gtest/values/names.h"

namespace cerebro::gtest {
namespace {

absl::string_view LabelOf(const Type& type) {
  return type.shape.style == Shape::kCall ? type.shape.label : "";
}

// A call goes by its name.
std::string TagOf(const Type& choice, size_t index) {
  if (choice.parts[0]->shape.style == Shape::kCall) return "";
  return absl::StrCat(choice.choices.empty() ? index
                                             : choice.choices[index].bits);
}

class Parser {
 public:
  explicit Parser(absl::string_view text) : rest_(text) {}

  // The calls that come first, the list, and then the invariants.
  std::optional<Value> ReadSequence(const Type& sequence) {
    if (!Take("(")) return std::nullopt;
    Value value;
    bool is_past_list = false;
    for (const Type* part : sequence.parts) {
      const absl::string_view before = rest_;
      std::optional<Value> read = is_past_list ? std::nullopt : Read(*part, 0);
      if (read) {
        Take(",");
      } else if (part->shape.style == Shape::kCall && part->parts.empty()) {
        rest_ = before;
        read.emplace();
      } else {
        return std::nullopt;
      }
      is_past_list |= part->is_list();
      value.parts.push_back(*std::move(read));
    }
    return value;
  }

 private:
  bool Take(absl::string_view text) {
    return absl::ConsumePrefix(&rest_, text);
  }

  absl::string_view TakeWord() {
    const absl::string_view word =
        rest_.substr(0, rest_.find_first_of(",()[]"));
    rest_.remove_prefix(word.size());
    return word;
  }

  std::optional<Value> Read(const Type& type, int nesting) {
    if (nesting > 2 * kMaxNesting) return std::nullopt;
    std::optional<Value> value = type.is_text()     ? ReadText()
                                 : type.is_number() ? ReadNumber(type)
                                 : type.is_choice()
                                     ? ReadChoice(type, nesting + 1)
                                     : ReadParts(type, type.Inside(nesting));
    if (value && value->parts.empty() && !IsWithin(type, *value)) value.reset();
    return value;
  }

  std::optional<Value> ReadText() {
    if (!Take("\"")) return std::nullopt;
    size_t end = 0;
    while (end < rest_.size() && rest_[end] != '"')
      end += rest_[end] == '\\' ? 2 : 1;
    Value value;
    if (end >= rest_.size() ||
        !absl::CUnescape(rest_.substr(0, end), &value.bytes))
      return std::nullopt;
    rest_.remove_prefix(end + 1);
    return value;
  }

  std::optional<Value> ReadNumber(const Type& type) {
    const absl::string_view word = TakeWord();
    for (const Type::Choice& choice : type.choices) {
      if (!choice.name.empty() && LastWord(choice.name) == word)
        return Value{choice.bits};
    }
    Value value;
    double real = 0;
    int64_t negative = 0;
    if (type.is_float()) {
      if (absl::SimpleAtod(word, &real)) value.number = type.FromDouble(real);
    } else if (!absl::SimpleAtoi(word, &value.number) &&
               absl::SimpleAtoi(word, &negative)) {
      value.number = negative;
    }
    value.number &= type.mask();
    if (Canonical(type, value) != word) return std::nullopt;
    return value;
  }

  // A method may be listed twice, with other domains.
  std::optional<Value> ReadChoice(const Type& type, int nesting) {
    const absl::string_view tag = TakeWord();
    if (!Take("(")) return std::nullopt;
    const absl::string_view start = rest_;
    for (size_t i = 0; i < type.parts.size(); ++i) {
      if (tag != TagOf(type, i)) continue;
      rest_ = start;
      std::optional<Value> part = Read(*type.parts[i], nesting);
      if (part && Take(")")) return Value{i, {}, {*std::move(part)}};
    }
    return std::nullopt;
  }

  std::optional<Value> ReadParts(const Type& type, int nesting) {
    if (!Take(LabelOf(type)) || !Take(type.is_list() ? "[" : "("))
      return std::nullopt;
    Value value;
    while (!Take(type.is_list() ? "]" : ")")) {
      const size_t index = value.parts.size();
      if (index == (type.is_list() ? type.max_size() : type.parts.size()) ||
          (index > 0 && !Take(",")))
        return std::nullopt;
      std::optional<Value> part = Read(type.part(value, index), nesting);
      if (!part) return std::nullopt;
      value.parts.push_back(*std::move(part));
    }
    if (value.parts.size() <
        (type.is_list() ? type.min_size() : type.parts.size()))
      return std::nullopt;
    return value;
  }

  absl::string_view rest_;
};

}  // namespace

std::string Canonical(const Type& type, const Value& value) {
  if (type.is_text())
    return absl::StrCat("\"", absl::CEscape(value.bytes), "\"");
  if (type.is_float())
    return absl::StrFormat("%.17g", type.AsDouble(value.number));
  if (type.is_number()) {
    for (const Type::Choice& choice : type.choices) {
      if (choice.bits == value.number && !choice.name.empty())
        return std::string{LastWord(choice.name)};
    }
    return type.shape.is_signed ? absl::StrCat(type.AsSigned(value.number))
                                : absl::StrCat(value.number);
  }
  std::string text =
      type.is_choice() ? TagOf(type, value.number) : std::string(LabelOf(type));
  text += type.is_list() ? '[' : '(';
  for (size_t i = 0; i < value.parts.size(); ++i) {
    absl::StrAppend(&text, i > 0 ? "," : "",
                    Canonical(type.part(value, i), value.parts[i]));
  }
  return text + (type.is_list() ? ']' : ')');
}

std::optional<Value> ParseCalls(const Type& sequence, absl::string_view text) {
  return Parser(text).ReadSequence(sequence);
}

}  // namespace cerebro::gtest
