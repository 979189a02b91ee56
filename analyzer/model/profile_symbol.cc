#include "analyzer/model/profile_symbol.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

constexpr absl::string_view kLambda = "lambda#";
// Bounds the work on a symbol that cannot be demangled.
constexpr int kMaxCuts = 32;

bool IsNameCharacter(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '$' || c == '~' ||
         c == '#' || !absl::ascii_isascii(c);
}

template <typename Predicate>
absl::string_view TakeWhile(absl::string_view& text, Predicate predicate) {
  const size_t length =
      std::find_if_not(text.begin(), text.end(), predicate) - text.begin();
  const absl::string_view taken = text.substr(0, length);
  text.remove_prefix(length);
  return taken;
}

// Takes a bracketed group from the front of `text`, and counts its items.
absl::string_view TakeGroup(absl::string_view& text, int* items = nullptr) {
  std::string open;
  int commas = 0;
  size_t end = 0;
  while (end < text.size()) {
    const char c = text[end++];
    if (absl::StrContains("([{<", c)) {
      open.push_back(c);
    } else if (c == '>') {
      if (!open.empty() && open.back() == '<') open.pop_back();
    } else if (absl::StrContains(")]}", c)) {
      // A '<' that is still open was a comparison.
      while (!open.empty() && open.back() == '<') open.pop_back();
      if (!open.empty()) open.pop_back();
    } else if (c == ',' && open.size() == 1) {
      ++commas;
    }
    if (open.empty()) break;
  }
  if (items != nullptr) *items = end <= 2 ? 0 : commas + 1;
  const absl::string_view group = text.substr(0, end);
  text.remove_prefix(end);
  return group;
}

// Takes what follows the word "operator".
std::string TakeOperator(absl::string_view& text) {
  // Longest first.
  static constexpr absl::string_view kOperators[] = {
      " delete[]", " delete []", " new[]", " new []", " co_await",
      " delete",   " new",       "->*",    "<=>",     "<<=",
      ">>=",       "()",         "[]",     "->",      "<<",
      ">>",        "<=",         ">=",     "<",       ">"};
  for (const absl::string_view spelling : kOperators) {
    if (absl::ConsumePrefix(&text, spelling)) {
      absl::ConsumePrefix(&text, " ");
      std::string name = absl::StrCat("operator", spelling);
      std::erase(name, ' ');
      return name;
    }
  }
  if (absl::ConsumePrefix(&text, "\"\"")) {
    absl::ConsumePrefix(&text, " ");
    return absl::StrCat("operator\"\"", TakeWhile(text, IsNameCharacter));
  }
  if (absl::StartsWith(text, " ")) {
    // A conversion: its type may be a typedef or a template parameter.
    text.remove_prefix(std::min(text.rfind("()"), text.size()));
    return "operator cast";
  }
  return absl::StrCat("operator", TakeWhile(text, [](char c) {
                        return absl::StrContains("+-*/%^&|~!=,", c);
                      }));
}

class OutlineParser {
 public:
  explicit OutlineParser(absl::string_view name) : rest_(name) {}

  NameOutline Parse() && {
    while (!rest_.empty()) Step();
    outline_.path = absl::StrJoin(scopes_, "::");
    return std::move(outline_);
  }

 private:
  void Step() {
    if (absl::ConsumePrefix(&rest_, "(anonymous namespace)::")) return;
    if (absl::ConsumePrefix(&rest_, "::")) {
      after_scope_ = true;
    } else if (rest_[0] == '(') {
      Parenthesis();
    } else if (rest_[0] == '<' || rest_[0] == '[') {
      outline_.is_generic |= rest_[0] == '<';
      TakeGroup(rest_);
    } else if (rest_[0] == '{') {
      const absl::string_view group = TakeGroup(rest_);
      if (absl::StartsWith(group, "{lambda")) {
        AddLambda(group.substr(group.rfind('#') + 1));
      }
    } else if (IsNameCharacter(rest_[0])) {
      Word();
    } else {
      rest_.remove_prefix(1);
    }
  }

  void Parenthesis() {
    if (absl::StartsWith(rest_, "(*") || absl::StartsWith(rest_, "(&")) {
      // The name is inside: it returns a pointer to a function or an array.
      const absl::string_view group = TakeGroup(rest_);
      if (absl::EndsWith(group, "))") || absl::EndsWith(group, "const)")) {
        rest_ = group.substr(2, group.size() - 3);
      }
      return;
    }
    outline_.parameters = std::string{rest_};
    TakeGroup(rest_, &outline_.parameter_count);
  }

  void Word() {
    if (absl::StartsWith(rest_, "operator~")) {
      rest_.remove_prefix(sizeof("operator~") - 1);
      return Add("operator~");
    }
    absl::string_view word = TakeWhile(rest_, IsNameCharacter);
    if (word == "const" || word == "volatile") return;
    if (absl::ConsumePrefix(&word, "$_") ||
        absl::ConsumePrefix(&word, kLambda)) {
      return AddLambda(word);
    }
    Add(word == "operator" ? TakeOperator(rest_) : std::string{word});
  }

  void AddLambda(absl::string_view number) {
    Add(std::string{kLambda});
    outline_.is_generic = true;
    if (!absl::SimpleAtoi(TakeWhile(number, absl::ascii_isdigit),
                          &outline_.lambda_number)) {
      outline_.lambda_number = 0;
    }
    absl::ConsumePrefix(&rest_, "::operator()");
  }

  void Add(std::string name) {
    // Words that no "::" joins to the name are its return type.
    if (!after_scope_) {
      scopes_.clear();
      outline_.is_generic = false;
    }
    after_scope_ = false;
    scopes_.push_back(std::move(name));
    outline_.parameters.reset();
    outline_.parameter_count = 0;
  }

  absl::string_view rest_;
  std::vector<std::string> scopes_;
  bool after_scope_ = false;
  NameOutline outline_;
};

// For manglings newer than the C++ runtime, which differ in a function
// template's arguments: cuts the symbol where those start, at an 'I', and ends
// it as a plain function's. Returns the symbol if no cut works.
std::string DemangleWithoutArguments(const std::string& symbol) {
  const char* ending = absl::StartsWith(symbol, "_ZN") ? "Ev" : "v";
  std::string name = symbol;
  size_t cut = symbol.find('I');
  for (int i = 0; i < kMaxCuts && cut != std::string::npos; ++i) {
    const std::optional<std::string> text =
        Demangle(symbol.substr(0, cut) + ending);
    if (text) name = text->substr(0, text->rfind("()")) + " <>";
    cut = symbol.find('I', cut + 1);
  }
  return name;
}

}  // namespace

std::optional<std::string> Demangle(const std::string& symbol) {
  if (!absl::StartsWith(symbol, "_Z")) return std::nullopt;
  char* buffer = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  if (buffer == nullptr) return std::nullopt;
  std::string text = buffer;
  std::free(buffer);
  return text;
}

absl::string_view StripSymbolSuffix(absl::string_view symbol) {
  return symbol.substr(0, symbol.find_first_of(".@", 1));
}

bool IsFragmentSymbol(absl::string_view symbol) {
  return absl::StrContains(symbol, ".cold") || absl::StartsWith(symbol, "_ZT");
}

std::string DemangleSymbol(absl::string_view symbol) {
  std::string mangled(StripSymbolSuffix(symbol));
  if (!absl::StartsWith(mangled, "_Z")) return mangled;
  const std::optional<std::string> demangled = Demangle(mangled);
  if (!demangled) return DemangleWithoutArguments(mangled);
  absl::string_view text = *demangled;
  for (const char* prefix : {"non-virtual thunk to ", "virtual thunk to ",
                             "covariant return thunk to "}) {
    absl::ConsumePrefix(&text, prefix);
  }
  return std::string{text};
}

NameOutline OutlineName(absl::string_view name) {
  return OutlineParser(name).Parse();
}

}  // namespace cerebro
