#include "analyzer/lines/rust_names.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

// Takes a length and that many bytes off `text`. In the newer mangling an
// underscore may stand between the two.
std::optional<absl::string_view> TakeName(absl::string_view& text, bool is_v0) {
  if (text.empty() || !absl::ascii_isdigit(text[0])) return std::nullopt;
  size_t size = 0;
  do {
    size = 10 * size + (text[0] - '0');
    text.remove_prefix(1);
  } while (size > 0 && size < text.size() && absl::ascii_isdigit(text[0]));
  if (is_v0) absl::ConsumePrefix(&text, "_");
  if (size > text.size()) return std::nullopt;
  const absl::string_view name = text.substr(0, size);
  text.remove_prefix(size);
  return name;
}

// "a::B<T>::f" gives "a::B::f", and "<a::B<T> as C>::f" gives "<a::B as C>::f".
std::string WithoutArguments(absl::string_view name) {
  std::string text;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '<' && i > 0 && name[i - 1] != ':') ++depth;
    if (depth == 0) text += name[i];
    if (name[i] == '>' && depth > 0 && name[i - 1] != '-') --depth;
  }
  return text;
}

// As C++ mangles a nested name, with a hash for its last part.
std::optional<std::string> LegacyPath(absl::string_view text) {
  constexpr size_t kHashSize = 17;
  std::string path;
  while (std::optional<absl::string_view> name = TakeName(text, false)) {
    if (absl::StartsWith(text, "E") && !path.empty() &&
        name->size() == kHashSize && name->front() == 'h' &&
        std::all_of(name->begin() + 1, name->end(), absl::ascii_isxdigit)) {
      return WithoutArguments(absl::StrReplaceAll(path, {{"..", "::"},
                                                         {"$LT$", "<"},
                                                         {"$GT$", ">"},
                                                         {"$LP$", "("},
                                                         {"$RP$", ")"},
                                                         {"$RF$", "&"},
                                                         {"$BP$", "*"},
                                                         {"$C$", ","},
                                                         {"$u20$", " "},
                                                         {"$u2b$", "+"},
                                                         {"$u3b$", ";"},
                                                         {"$u5b$", "["},
                                                         {"$u5d$", "]"},
                                                         {"$u7b$", "{"},
                                                         {"$u7d$", "}"}}));
    }
    if (absl::StartsWith(*name, "_$")) name->remove_prefix(1);
    absl::StrAppend(&path, path.empty() ? "" : "::", *name);
  }
  return std::nullopt;
}

// By "v0 Symbol Format" in the rustc book. A type that has no name reads "_".
class V0Reader {
 public:
  explicit V0Reader(absl::string_view text) : whole_(text), rest_(text) {}

  std::optional<std::string> Read() {
    std::string path = Term();
    if (steps_left_ <= 0) return std::nullopt;
    return path;
  }

 private:
  // It bounds the depth too, and is 0 after a mistake.
  static constexpr int kMaxSteps = 2000;

  char Take() {
    if (rest_.empty()) return static_cast<char>(steps_left_ = 0);
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }
  bool Takes(const char* text) { return absl::ConsumePrefix(&rest_, text); }

  uint64_t Number() {
    constexpr absl::string_view kDigits =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    if (Takes("_")) return 0;
    uint64_t number = 0;
    for (char c = Take(); c != '_' && steps_left_ > 0; c = Take())
      number = number * kDigits.size() + kDigits.find(c);
    return number + 1;
  }
  uint64_t NumberAfter(const char* tag) {
    return Takes(tag) ? Number() + 1 : 0;
  }

  std::string Name() {
    Takes("u");
    const std::optional<absl::string_view> name = TakeName(rest_, true);
    if (!name) steps_left_ = 0;
    return std::string(name.value_or(""));
  }

  void SkipList() {
    while (steps_left_ > 0 && !Takes("E")) Term();
  }

  std::string Nested() {
    const char space = Take();
    const std::string outer = Term();
    const uint64_t index = NumberAfter("s");
    const std::string name = Name();
    if (absl::ascii_islower(space))
      return name.empty() ? outer : absl::StrCat(outer, "::", name);
    return absl::StrCat(outer, space == 'C' ? "::{closure#" : "::{shim#", index,
                        "}");
  }

  std::string Impl(char tag) {
    if (tag != 'Y') {
      NumberAfter("s");
      Term();
    }
    const std::string type = Term();
    return tag == 'M' ? absl::StrCat("<", type, ">")
                      : absl::StrCat("<", type, " as ", Term(), ">");
  }

  void SkipConstant() {
    if (Takes("p")) return;
    const bool has_value = !absl::StartsWith(rest_, "B");
    Term();
    if (has_value) Number();
  }

  // A path, a type or a generic argument.
  std::string Term() {
    constexpr const char* kBasic[] = {
        "i8",    "bool", "char", "f64", "str",  "f32",  "_",   "u8", "isize",
        "usize", "_",    "i32",  "u32", "i128", "u128", "_",   "_",  "_",
        "i16",   "u16",  "()",   "...", "_",    "i64",  "u64", "!"};
    if (--steps_left_ <= 0) return "";
    const char tag = Take();
    if (absl::ascii_islower(tag)) return kBasic[tag - 'a'];
    std::string text = "_";
    switch (tag) {
      case 'B': {
        const size_t at = std::min<uint64_t>(Number(), whole_.size());
        const absl::string_view rest = std::exchange(rest_, whole_.substr(at));
        text = Term();
        rest_ = rest;
        break;
      }
      case 'C':
        NumberAfter("s");
        return Name();
      case 'N':
        return Nested();
      case 'M':
      case 'X':
      case 'Y':
        return Impl(tag);
      case 'I':
        text = Term();
        SkipList();
        break;
      case 'R':
      case 'Q':
        NumberAfter("L");
        return (tag == 'R' ? "&" : "&mut ") + Term();
      case 'P':
      case 'O':
        return (tag == 'P' ? "*const " : "*mut ") + Term();
      case 'A':
      case 'S':
        text = absl::StrCat("[", Term(), "]");
        if (tag == 'A') SkipConstant();
        break;
      case 'K':
        SkipConstant();
        break;
      case 'L':
        Number();
        break;
      case 'T':
        SkipList();
        break;
      case 'F':
        NumberAfter("G");
        Takes("U");
        if (Takes("K") && !Takes("C")) Name();
        SkipList();
        Term();
        break;
      case 'D':
        NumberAfter("G");
        while (steps_left_ > 0 && !Takes("E")) {
          if (Takes("p")) Name();
          Term();
        }
        NumberAfter("L");
        break;
      default:
        steps_left_ = 0;
    }
    return text;
  }

  const absl::string_view whole_;
  absl::string_view rest_;
  int steps_left_ = kMaxSteps;
};

}  // namespace

std::optional<std::string> RustPath(absl::string_view symbol) {
  if (absl::ConsumePrefix(&symbol, "_ZN")) return LegacyPath(symbol);
  if (absl::ConsumePrefix(&symbol, "_R")) return V0Reader(symbol).Read();
  return std::nullopt;
}

}  // namespace cerebro
