#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"
#include "engine/base/text.h"
#include "engine/run_dir/difference_text.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppendFormat;

constexpr size_t kMaxFindings = 10;
constexpr size_t kMaxChanges = 30;
constexpr size_t kMaxConditions = 3;
constexpr size_t kMaxCodeLines = 20;

// As entities, which neither format nor link nor mention anyone.
std::string Escape(absl::string_view text) {
  std::string escaped;
  for (const char c : ToUtf8(Printable(text))) {
    if (absl::ascii_ispunct(c) && !absl::StrContains(",'\"()/=;?%+", c) &&
        c != '.' && c != '-' && c != ':') {
      StrAppendFormat(&escaped, "&#%d;%s", c,
                      c == '@' || c == '#' ? "&#8203;" : "");
    } else {
      escaped += c;
    }
  }
  return escaped;
}

// Indented, since no text can end that as it can a fence.
std::string Code(absl::string_view text) {
  std::string code;
  size_t count = 0;
  for (absl::string_view line :
       absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    if (++count <= kMaxCodeLines)
      absl::StrAppend(&code, "    ", ToUtf8(Printable(line)), "\n");
  }
  return code.empty() ? code : code + "\n";
}

void AppendFindings(const Summary& summary, std::string& text) {
  size_t count = 0;
  for (const Finding& it : summary.findings) {
    if (it.record.state == "fixed" || ++count > kMaxFindings) continue;
    StrAppendFormat(
        &text, "**%s finding:** %s%s%s\n\n%s", it.Age(), Escape(it.Title()),
        it.place.line > 0
            ? Escape(" at " + PlaceText({summary.ShortPath(it.place.file),
                                         it.place.line}))
            : "",
        it.fuzzers.empty() ? ""
                           : Escape(", by " + absl::StrJoin(it.fuzzers, ", ")),
        Code(absl::StrCat(it.assertion, "\n", it.record.values, "\n",
                          it.command)));
  }
  if (count > kMaxFindings)
    StrAppendFormat(&text, "And %d more findings.\n\n", count - kMaxFindings);
}

void AppendHarnesses(const Summary& summary, std::string& text) {
  if (summary.harnesses.empty()) return;
  text +=
      "| Fuzzer | Outcome | Time | Runs | Edges | Changed lines run | Findings "
      "| Differences |\n|---|---|--:|--:|--:|--:|--:|--:|\n";
  for (const Harness& it : summary.harnesses) {
    StrAppendFormat(&text, "| %s | %s | %s | %s | %s | %d | %d | %d |\n",
                    Escape(it.name), Escape(it.outcome), Duration(it.seconds),
                    Grouped(it.runs), Grouped(it.edges), it.changed_lines_run,
                    it.findings, it.differences);
  }
  text += "\n";
}

void AppendDifferences(const Summary& summary, std::string& text) {
  constexpr size_t kShownInputBytes = 200;
  size_t count = 0;
  for (const auto& [record, fuzzer] : summary.differences) {
    if (++count > kMaxFindings) continue;
    StrAppendFormat(
        &text, "**Difference from the base%s:** %s\n\n%s",
        fuzzer.empty() ? "" : Escape(" in " + fuzzer), Escape(TitleOf(record)),
        Code(absl::StrCat(
            record.values.empty()
                ? "input: " + Preview(record.input, kShownInputBytes)
                : record.values,
            "\n", SideBySide(record))));
  }
  if (count > kMaxFindings)
    StrAppendFormat(&text, "And %d more differences.\n\n",
                    count - kMaxFindings);
}

void AppendChanges(const Summary& summary, std::string& text) {
  if (summary.verdicts.empty()) return;
  StrAppendFormat(&text, "%s\n\n| Lines | Verdict |\n|---|---|\n",
                  VerdictTotals(summary.verdicts));
  std::vector<VerdictRun> runs = RunsOfVerdicts(summary.verdicts);
  // What needs a look comes first.
  std::stable_partition(runs.begin(), runs.end(), [](VerdictRun it) {
    return it.first->in_finding || it.first->verdict == "blocked" ||
           it.first->verdict == "out-of-reach";
  });
  for (size_t i = 0; i < std::min(kMaxChanges, runs.size()); ++i) {
    StrAppendFormat(&text, "| %s | %s%s |\n", Escape(runs[i].Label()),
                    Escape(runs[i].Sentence()),
                    runs[i].first->advice.empty()
                        ? ""
                        : "<br>" + Escape(runs[i].first->advice));
  }
  if (runs.size() > kMaxChanges)
    StrAppendFormat(&text, "| | and %d more |\n", runs.size() - kMaxChanges);
  text += "\n";
}

void AppendConditions(const Summary& summary, std::string& text) {
  if (!summary.verdicts.empty() || summary.conditions.empty()) return;
  text += "| Blocker | Behind it | |\n|---|---|---|\n";
  for (size_t i = 0; i < std::min(kMaxConditions, summary.conditions.size());
       ++i) {
    const BlockingCondition& it = summary.conditions[i];
    StrAppendFormat(
        &text, "| %s<br>%s | %s | %s |\n",
        Escape(PlaceText({summary.ShortPath(it.place.file), it.place.line})),
        Escape(Shortened(it.code)), Escape(Behind(it)),
        Escape(it.condition.Advice()));
  }
  text += "\n";
}

}  // namespace

std::string RenderMarkdown(const Summary& summary) {
  const size_t open = summary.OpenFindings();
  std::string text = absl::StrFormat(
      "### Fuzzing %s: %s\n\n%s runs in %s. %s\n\n", Escape(summary.target),
      absl::StrCat(
          open == 0 ? "no findings" : Counted(open, "finding"),
          summary.differences.empty()
              ? ""
              : ", " + Counted(summary.differences.size(), "difference")),
      Grouped(summary.TotalRuns()), Duration(summary.Seconds()),
      summary.sources.empty()
          ? ""
          : absl::StrCat("The corpus covers ",
                         Percent(summary.ran_lines, summary.reachable_lines),
                         " of the ", Grouped(summary.reachable_lines),
                         summary.harnesses.empty()
                             ? " lines that the harness can reach."
                             : " lines that the harnesses can reach."));
  AppendHarnesses(summary, text);
  AppendFindings(summary, text);
  AppendDifferences(summary, text);
  AppendChanges(summary, text);
  AppendConditions(summary, text);
  return text;
}

}  // namespace cerebro::reporter
