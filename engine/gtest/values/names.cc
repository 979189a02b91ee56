#include "engine/gtest/values/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace cerebro::gtest {

absl::string_view TemplateArgument(absl::string_view signature) {
  const size_t equals = signature.find(" = ");
  if (equals == absl::string_view::npos) return "";
  return signature.substr(equals + 3, signature.size() - equals - 4);
}

std::string Tidy(absl::string_view name) {
  std::string plain =
      absl::StrReplaceAll(name, {{"(anonymous namespace)::", ""},
                                 {"{anonymous}::", ""},
                                 {"<unnamed>::", ""},
                                 {"::__cxx11::", "::"},
                                 {"::__1::__fs::", "::"},
                                 {"::__1::", "::"},
                                 {"::_V2::", "::"},
                                 {" >", ">"}});
  absl::StrReplaceAll({{"std::basic_string<char>", "std::string"},
                       {"std::basic_string<char, std::char_traits<char>, "
                        "std::allocator<char>>",
                        "std::string"},
                       {"std::basic_string_view<char>", "std::string_view"}},
                      &plain);
  for (const auto& [ratio, unit] :
       {std::pair(", std::ratio<1, 1000000000>", "nanoseconds"),
        std::pair(", std::ratio<1, 1000000>", "microseconds"),
        std::pair(", std::ratio<1, 1000>", "milliseconds"),
        std::pair("", "seconds")}) {
    for (const char* number : {"long", "long int"}) {
      absl::StrReplaceAll(
          {{absl::StrCat("chrono::duration<", number, ratio, ">"),
            absl::StrCat("chrono::", unit)}},
          &plain);
    }
  }
  return plain;
}

absl::string_view LastWord(absl::string_view text) {
  size_t start = text.size();
  while (start > 0 &&
         (absl::ascii_isalnum(text[start - 1]) || text[start - 1] == '_')) {
    --start;
  }
  return text.substr(start);
}

absl::string_view ParameterName(absl::string_view declaration) {
  const absl::string_view name = LastWord(declaration);
  const absl::string_view type = absl::StripAsciiWhitespace(
      declaration.substr(0, declaration.size() - name.size()));
  for (const char* word : {"", "const", "struct", "enum", "typename"}) {
    if (type == word) return "";
  }
  for (const char* word : {"int", "char", "short", "long", "double", "const"}) {
    if (name == word) return "";
  }
  return absl::EndsWith(type, "::") ? "" : name;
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
