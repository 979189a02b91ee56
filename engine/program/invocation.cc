#include "engine/program/invocation.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/command.h"
#include "engine/base/files.h"

namespace cerebro::program {
namespace {

constexpr char kPlaceholder[] = "@@";
constexpr char kInputStem[] = "fuzz-input";

// A work folder has the entries of the user's, but another parent.
std::string WithoutRelativeParent(std::string word) {
  constexpr size_t kShortOption = 2;
  for (const size_t at : {size_t{0}, word.find('=') + 1,
                          word.starts_with("-") ? kShortOption : 0}) {
    const absl::string_view rest = absl::ClippedSubstr(word, at);
    if (rest == ".." || rest.substr(0, 3) == "../")
      return word.insert(at, JoinPath(CurrentDirectory(), ""));
  }
  return word;
}

}  // namespace

Invocation::Invocation(std::vector<std::string> words)
    : words_(std::move(words)), input_name_(kInputStem) {
  for (const std::string& word : words_) {
    const size_t at = word.find(kPlaceholder);
    if (at != word.npos && std::exchange(reads_stdin_, false)) {
      const auto suffix = word.begin() + at + strlen(kPlaceholder);
      input_name_.append(suffix, std::find_if(suffix, word.end(), [](char c) {
                           return !absl::ascii_isalnum(c) && c != '.' &&
                                  c != '_' && c != '-';
                         }));
    }
    arguments_.push_back(absl::StrReplaceAll(WithoutRelativeParent(word),
                                             {{kPlaceholder, kInputStem}}));
  }
}

Invocation Invocation::On(const std::string& path) const {
  Invocation other = *this;
  for (size_t i = 0; i < words_.size(); ++i)
    other.arguments_[i] = WithoutRelativeParent(
        absl::StrReplaceAll(words_[i], {{kPlaceholder, path}}));
  return other;
}

bool Invocation::has_suffix() const { return input_name_ != kInputStem; }

std::string Invocation::Command(const std::string& path, bool needs_copy,
                                absl::string_view setting) const {
  std::vector<std::string> words;
  if (!setting.empty()) words.emplace_back(setting);
  for (const std::string& word : words_)
    words.push_back(ShellWord(absl::StrReplaceAll(
        word, {{kPlaceholder, needs_copy ? kInputStem : path}})));
  return absl::StrCat(needs_copy ? absl::StrCat("cp ", ShellWord(path), " ",
                                                input_name_, " && ")
                                 : "",
                      absl::StrJoin(words, " "), " < ",
                      reads_stdin_ ? ShellWord(path) : "/dev/null");
}

}  // namespace cerebro::program
