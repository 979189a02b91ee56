#include "reporter/setters.h"

#include <algorithm>
#include <cstdlib>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analyzer/lines/source_text.h"
#include "engine/base/files.h"

namespace cerebro::reporter {
namespace {

// A name that is set in more places is that of several things.
constexpr size_t kMaxSetters = 12;
constexpr int64_t kMaxLinesFromLocal = 150;

struct Name {
  std::string text;  // A member's starts with a dot.
  bool is_set;       // To something other than nothing.
};

std::vector<Name> NamesIn(absl::string_view line) {
  bool is_in_comment = false;
  const std::string text = CodeOf(line, is_in_comment);
  const absl::string_view code = text;
  std::vector<Name> names;
  for (const absl::string_view word : WordsOf(code)) {
    const absl::string_view before = code.substr(0, word.data() - code.data());
    const absl::string_view after = absl::StripLeadingAsciiWhitespace(
        code.substr(before.size() + word.size()));
    const auto is_next = [after](std::initializer_list<const char*> texts) {
      return std::any_of(texts.begin(), texts.end(), [after](const char* it) {
        return absl::StartsWith(after, it);
      });
    };
    if (absl::ascii_isdigit(word[0]) || is_next({"(", ".", "->", "::"}))
      continue;
    const bool is_member =
        absl::EndsWith(before, ".") || absl::EndsWith(before, "->");
    names.push_back({absl::StrCat(is_member ? "." : "", word),
                     is_next({"=", "|=", "+=", "++"}) &&
                         !is_next({"==", "= 0;", "=0;", "= NULL", "= nullptr",
                                   "= false"})});
  }
  return names;
}

struct Setter {
  const Source* source;
  uint32_t line;
  LineState state;
};

}  // namespace

void FindSetters(Summary& summary) {
  absl::flat_hash_map<std::string, std::vector<Setter>> setters;
  for (const Source& source : summary.sources) {
    for (const auto& [line, state] : source.lines) {
      if (line > source.text.size()) break;
      for (const Name& name : NamesIn(source.text[line - 1])) {
        if (name.is_set) setters[name.text].push_back({&source, line, state});
      }
    }
  }
  for (BlockingCondition& it : summary.conditions) {
    Condition& condition = it.condition;
    if (condition.effect != Condition::kNone &&
        condition.effect != Condition::kUnseen)
      continue;
    LineState best = LineState::kNoCode;
    for (const Name& name : NamesIn(it.code)) {
      const auto found = setters.find(name.text);
      if (found == setters.end() || found->second.size() > kMaxSetters)
        continue;
      const bool is_member = name.text[0] == '.';
      for (const Setter& setter : found->second) {
        // Far away, only a variable that is set in one way is surely the same.
        const bool is_same =
            is_member || found->second.size() == 1 ||
            (setter.source->path == it.place.file &&
             std::abs(setter.line - it.place.line) < kMaxLinesFromLocal);
        // The nearest to having run is the likeliest to matter.
        if (!is_same || setter.state <= best) continue;
        best = setter.state;
        condition.effect = best == LineState::kRan ? Condition::kSetByRun
                           : best == LineState::kMissed
                               ? Condition::kSetByBlocked
                               : Condition::kSetOutOfReach;
        condition.setter =
            absl::StrCat(name.text.substr(is_member), " is set at ",
                         NameOf(setter.source->path), ":", setter.line);
      }
    }
  }
}

}  // namespace cerebro::reporter
