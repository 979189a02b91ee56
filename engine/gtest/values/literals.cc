#include "engine/gtest/values/literals.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"
#include "engine/gtest/values/canonical.h"
#include "engine/gtest/values/debug_info.h"
#include "engine/gtest/values/names.h"
#include "engine/gtest/values/scalar_literals.h"

namespace cerebro::gtest {
namespace {

bool IsMoveOnly(const Type& whole) {
  return AnyPart(whole, [](const Type& type) {
    return type.shape.is_move_only || type.shape.style == Shape::kUniquePointer;
  });
}

Phrase Wrap(std::string open, Phrase inner) {
  return {Phrase::kList, std::move(open) + "(", {std::move(inner)}, ")"};
}

// The T of "std::unique_ptr<T, ...>".
std::string HeldName(const Type& pointer) {
  const std::string name = pointer.name();
  const size_t open = name.find('<');
  return std::string{SplitList(
      absl::string_view(name).substr(open + 1, name.size() - open - 2))[0]};
}

// Whether a plain literal of the value has another C++ type than the value.
bool NeedsCast(const Type& type) {
  if (type.is_text()) return type.shape.style != Shape::kCString;
  return type.shape.kind == Shape::kInteger &&
         type.shape.style == Shape::kPlain && type.name() != "int";
}

Phrase RawString(const std::string& open, const std::string& source) {
  std::string mark = "pb";
  while (absl::StrContains(source, ")" + mark)) mark += '_';
  Phrase phrase = {Phrase::kLines,
                   absl::StrCat(open, "(R\"", mark, "("),
                   {},
                   absl::StrCat(")", mark, "\")")};
  for (absl::string_view line : absl::StrSplit(source, '\n', absl::SkipEmpty()))
    phrase.items.push_back(Phrase::Word(std::string{line}));
  return phrase;
}

}  // namespace

Phrase Speller::Literal(const Type& type, const Value& value) {
  return Spell(type, value, kAny);
}

Phrase Speller::Typed(const Type& type, const Value& value) {
  return Spell(type, value, kTyped);
}

const Remark* Speller::RemarkOn(const Value& value) const {
  if (options_.remarks == nullptr) return nullptr;
  const auto entry = options_.remarks->find(&value);
  return entry != options_.remarks->end() ? &entry->second : nullptr;
}

Phrase Speller::Spell(const Type& type, const Value& value, Need need) {
  const Remark* remark = RemarkOn(value);
  Phrase phrase = remark != nullptr && remark->type != nullptr
                      ? Spell(*remark->type, *remark->value, need)
                      : SpellOwn(type, value, need);
  if (need != kAny && phrase.open == "{" && type.shape.style != Shape::kCArray)
    phrase.open = type.name() + "{";
  if (remark != nullptr && !remark->comment.empty() && options_.has_comments) {
    absl::StrAppend(&phrase.close, " /* ",
                    absl::StrReplaceAll(Printable(remark->comment),
                                        {{"*/", "* /"}, {"/*", "/ *"}}),
                    " */");
  }
  return phrase;
}

Phrase Speller::SpellOwn(const Type& type, const Value& value, Need need) {
  const Shape::Style style = type.shape.style;
  if (style == Shape::kMade || style == Shape::kPool) return Made(type, value);
  if (type.is_number() || type.is_text()) {
    Phrase phrase = type.is_text()
                        ? TextLiteral(type, value.bytes)
                        : Phrase::Word(NumberLiteral(type, value.number));
    if (need != kExact || phrase.open == "{" || !NeedsCast(type)) return phrase;
    return Wrap(type.is_text() ? type.name()
                               : absl::StrCat("static_cast<", type.name(), ">"),
                std::move(phrase));
  }
  switch (style) {
    case Shape::kOptional:
    case Shape::kUniquePointer:
    case Shape::kSharedPointer:
      return Holder(type, value, need);
    case Shape::kStruct:
      return Struct(type, value);
    case Shape::kVariant:
      return Variant(type, value, need);
    case Shape::kTransparent:
      return Spell(type.part(value, 0), value.parts[0], need);
    case Shape::kCustom:
      return Parts(absl::StrCat("cerebro::Fuzzable<", type.name(), ">::Make("),
                   type, value, kAny, ")");
    case Shape::kConstructed: {
      const std::string name = type.name();
      return Parts(name + "(", type, value,
                   absl::StartsWith(name, "std::chrono") ? kTyped : kExact,
                   ")");
    }
    case Shape::kCall:
      return Parts(absl::StrCat(type.shape.label, "("), type, value, kAny, ")");
    default:
      return type.is_list() ? List(type, value)
                            : Parts("{", type, value, kTyped, "}");
  }
}

Phrase Speller::Parts(std::string open, const Type& type, const Value& value,
                      Need need, const char* close) {
  Phrase phrase = {Phrase::kList, std::move(open), {}, close};
  for (size_t i = 0; i < value.parts.size(); ++i) {
    const Remark* remark = RemarkOn(value.parts[i]);
    if (remark == nullptr || !remark->is_omitted)
      phrase.items.push_back(Spell(type.part(value, i), value.parts[i], need));
  }
  return phrase;
}

Phrase Speller::List(const Type& type, const Value& value) {
  const Shape::Style style = type.shape.style;
  const Shape::Style inner = type.parts[0]->shape.style;
  const bool is_array = style == Shape::kArray || style == Shape::kCArray;
  if (!is_array && !value.parts.empty() &&
      (style == Shape::kAdapter || IsMoveOnly(type))) {
    return Parts(absl::StrCat("cerebro::ContainerWith<", type.name(), ">("),
                 type, value, kTyped, ")");
  }
  // Braces in braces may be taken for a copy of the container.
  const bool is_clear =
      style == Shape::kMap ||
      (!is_array && (inner <= Shape::kCustom || value.parts.size() > 1) &&
       inner != Shape::kStruct);
  return Parts("{", type, value, is_clear ? kAny : kTyped, "}");
}

Phrase Speller::Holder(const Type& type, const Value& value, Need need) {
  const Shape::Style style = type.shape.style;
  if (style == Shape::kOptional) {
    Phrase held = value.parts.empty() ? Phrase::Word("std::nullopt")
                                      : Typed(*type.parts[0], value.parts[0]);
    return need == kAny ? held : Wrap(type.name(), std::move(held));
  }
  if (value.parts.empty())
    return Phrase::Word(need == kAny ? "nullptr" : type.name() + "()");
  return Wrap(absl::StrCat(style == Shape::kUniquePointer ? "std::make_unique<"
                                                          : "std::make_shared<",
                           HeldName(type), ">"),
              Typed(*type.parts[0], value.parts[0]));
}

Phrase Speller::Struct(const Type& type, const Value& value) {
  Phrase phrase = Parts("{", type, value, kAny, "}");
  const std::vector<Member> fields = MembersOf(type.shape).list;
  if (fields.size() != phrase.items.size() ||
      absl::StartsWith(type.name(), "std::"))
    return phrase;
  const bool designates =
      options_.has_designators && !fields.empty() && !fields[0].name.empty();
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& name = fields[i].name;
    if (name.empty()) continue;
    phrase.items[i].open.insert(0, absl::StrCat(designates ? "." : "/*", name,
                                                designates ? " = " : "=*/"));
  }
  return phrase;
}

Phrase Speller::Variant(const Type& type, const Value& value, Need need) {
  const Type& chosen = type.part(value, 0);
  const std::string name = chosen.name();
  // A value of exactly one alternative's type picks that. InRange and its kin
  // go by the name of what they wrap.
  if (std::count_if(type.parts.begin(), type.parts.end(),
                    [&](const Type* it) { return it->name() == name; }) == 1 &&
      absl::StrContains(type.name(), name) &&
      !absl::StrContains(type.name(), "cerebro::")) {
    Phrase held = Spell(chosen, value.parts[0], kExact);
    return need == kAny ? held : Wrap(type.name(), std::move(held));
  }
  Phrase phrase = Parts(type.name() + "(", type, value, kTyped, ")");
  phrase.items.insert(
      phrase.items.begin(),
      Phrase::Word(absl::StrCat("std::in_place_index<", value.number, ">")));
  return phrase;
}

// What the test's code makes, where it has not shown the result.
Phrase Speller::Made(const Type& type, const Value& value) {
  const Remark* remark = RemarkOn(value);
  if (remark != nullptr && remark->source) {
    return RawString(absl::StrCat(type.shape.label, "<", type.name(), ">"),
                     *remark->source);
  }
  is_exact_ = false;
  if (type.is_number())
    return Phrase::Word(absl::StrCat("element ", value.number, " of its list"));
  if (type.shape.kind == Shape::kTuple && type.shape.style == Shape::kMade)
    return Parts("made from (", type, value, kAny, ")");
  return Phrase::Word("made from " + Canonical(type, value));
}

}  // namespace cerebro::gtest
