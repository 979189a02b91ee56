#include "engine/gtest/values/type_tree.h"

#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "cerebro/internal/codec.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/values/drafts.h"
#include "engine/gtest/values/enumerators.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

// Domains that depend on other values are made anew for each input.
constexpr size_t kMaxKnownLanguages = 256;

using Pool = std::tuple<std::vector<int64_t>, std::vector<double>,
                        std::vector<std::string>>;

absl::string_view View(internal::Text text) { return {text.data, text.size}; }

// Tells the language of a shape from all others. Empty for any bytes.
std::string KeyOf(const Shape& shape) {
  if (shape.pattern.data != nullptr)
    return absl::StrCat("p", View(shape.pattern));
  if (shape.alphabet.data != nullptr)
    return absl::StrCat("a", View(shape.alphabet));
  if (shape.style == Shape::kUnicode) return "p(?s).*";
  std::string key = shape.style == Shape::kCString ? "c" : "";
  for (size_t i = 0; i < shape.word_count; ++i)
    absl::StrAppend(&key, shape.words[i].size, ":", View(shape.words[i]));
  return key;
}

absl::StatusOr<Language> MakeLanguage(const Shape& shape,
                                      absl::string_view key) {
  const absl::string_view text = key.substr(1);
  if (key[0] == 'p') {
    CEREBRO_ASSIGN_OR_RETURN(pattern, ParsePattern(text));
    return Language::Of(pattern);
  }
  Pattern choice = {Pattern::kChoice};
  for (size_t i = 0; i < shape.word_count; ++i)
    choice.parts.push_back(Pattern::Of(View(shape.words[i])));
  if (shape.word_count > 0) return Language::Of(choice);
  if (key[0] == 'c') {
    choice.parts.push_back({Pattern::kBytes, 1, UINT8_MAX});
  } else if (IsUtf8(text)) {
    for (const char32_t character : CharactersOf(text))
      choice.parts.push_back(Pattern::Of(Utf8Of({character})));
  } else {
    for (const char& byte : text)
      choice.parts.push_back(Pattern::Of({&byte, 1}));
  }
  return Language::Of({Pattern::kRepeat, 0, Pattern::kEndless, {choice}});
}

// Whether the least value of `type` is finite. `open` has the types around it.
bool Ends(const Type& type, std::map<const Type*, bool>& open) {
  const auto [entry, is_new] = open.try_emplace(&type, true);
  if (!is_new) return !entry->second;
  const size_t count = type.is_choice() ? 1
                       : type.is_list() ? type.min_size() > 0
                                        : type.parts.size();
  for (size_t i = 0; i < std::min(count, type.parts.size()); ++i) {
    if (!Ends(*type.parts[i], open)) return false;
  }
  entry->second = false;
  return true;
}

}  // namespace

TypeTree::TypeTree(const Shape& root) {
  root_ = &Add(root);
  if (types_.size() > 1) CheckForEndlessValues();
}

const Type& TypeTree::Add(const Shape& shape) {
  const auto [entry, is_new] = types_.try_emplace(&shape, Type{shape});
  Type& type = entry->second;
  if (!is_new) return type;
  if (shape.problem != nullptr)
    status_.Update(absl::InvalidArgumentError(shape.problem));
  if (type.is_text()) AddLanguage(type);
  if (type.shape.is_empty) {
    status_.Update(absl::OutOfRangeError(absl::StrCat(
        "a domain of ", type.name(),
        " has no values; check its bounds, its sizes or its list")));
  }
  const Shape& whole =
      shape.style == Shape::kPool ? internal::ShapeOf<Pool>() : shape;
  for (size_t i = 0; i < whole.part_count; ++i) {
    type.parts.push_back(&Add(whole.late_part != nullptr
                                  ? whole.late_part(whole.late_context)
                              : whole.parts != nullptr ? *whole.parts[i]
                                                       : whole.getters[i]()));
  }
  if (shape.choice_count > 0) AddChoices(shape, type);
  if (type.is_choice() && shape.width == 0)
    type.shape.width = type.parts.size() > 256 ? 2 : 1;
  return type;
}

void TypeTree::AddChoices(const Shape& shape, Type& type) {
  // Guesses are slow to read. They are constants, so their address is a name.
  static auto& known = *new std::map<const void*, Type>;
  if (!shape.choices_are_guesses) {
    FindChoices(type);
    if (!type.is_number() || type.parts.empty()) return;
    // Its part is the whole enumeration.
    for (Type::Choice& choice : type.choices) {
      for (const Type::Choice& named : type.parts[0]->choices) {
        if (named.bits == choice.bits) choice.name = named.name;
      }
    }
    return type.parts.clear();
  }
  const auto [entry, is_new] = known.try_emplace(shape.type_signature, type);
  Type& model = entry->second;
  if (is_new) FindChoices(model);
  type.choices = model.choices;
  type.is_flags = model.is_flags;
}

absl::Status TypeTree::AddSuggestions() {
  absl::Status status;
  for (auto& [shape, type] : types_) {
    for (auto* list = shape->suggestions; list != nullptr; list = list->next) {
      internal::Draft all;
      list->write(list->context, &all);
      for (const internal::Draft& draft : all.parts) {
        std::optional<Value> value = ValueOf(type, draft);
        if (value && (list->are_words || IsWithin(type, *value))) {
          (list->are_words ? type.words : type.seeds)
              .push_back(*std::move(value));
          continue;
        }
        status.Update(absl::InvalidArgumentError(absl::StrCat(
            list->are_words ? "word " : "seed ", &draft - all.parts.data() + 1,
            " of a domain of ", type.name(),
            value ? " is outside that domain; change one of the two"
                  : " is not of that domain, or cannot be traced back through "
                    "a function; give it to a domain further inside")));
      }
    }
  }
  return status;
}

void TypeTree::AddLanguage(Type& type) {
  static auto& known =
      *new absl::flat_hash_map<std::string, std::shared_ptr<const Language>>;
  const std::string key = KeyOf(type.shape);
  if (key.empty()) return;
  if (!known.contains(key)) {
    absl::StatusOr<Language> language = MakeLanguage(type.shape, key);
    if (!language.ok()) {
      return status_.Update(absl::InvalidArgumentError(absl::StrCat(
          key[0] == 'p' ? absl::StrCat("the regular expression '",
                                       Printable(key.substr(1, 200)), "'")
                        : "a list of strings",
          " cannot be used: ", language.status().message())));
    }
    if (known.size() == kMaxKnownLanguages) known.clear();
    known[key] = std::make_shared<const Language>(*std::move(language));
  }
  type.language = known[key];
  type.shape.is_empty |= type.language->shortest() == Language::kNever ||
                         type.language->shortest() > type.max_size();
}

void TypeTree::CheckForEndlessValues() {
  std::map<const Type*, bool> open;
  for (const auto& [shape, type] : types_) {
    if (Ends(type, open)) continue;
    return status_.Update(absl::InvalidArgumentError(
        "a type or domain holds itself without end; let a pointer, optional or "
        "container hold it, or put the case that ends it first in Either"));
  }
}

}  // namespace cerebro::gtest
