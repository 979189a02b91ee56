#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"
#include "engine/run_dir/difference_text.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppendFormat;

constexpr size_t kListed = 10;
constexpr size_t kListedVerdicts = 50;
constexpr size_t kPreviewBytes = 48;

void AppendFindings(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nFindings: %d\n", summary.OpenFindings());
  size_t number = 0;
  for (const Finding& finding : summary.findings) {
    const FindingRecord& record = finding.record;
    StrAppendFormat(
        &text, "%3d. %s (%shit %s times, %d bytes)\n", ++number,
        Printable(finding.Title()),
        record.state == "open" ? "" : Printable(record.state) + ", ",
        Grouped(record.count), finding.input.size());
    for (absl::string_view line : std::vector<std::string>(absl::StrSplit(
             absl::StrCat(finding.assertion, "\n", record.values), '\n',
             absl::SkipWhitespace())))
      StrAppendFormat(&text, "     %s\n", Printable(line));
    for (size_t i = 1; i < record.frames.size() && finding.assertion.empty();
         ++i) {
      StrAppendFormat(&text, "     from %s\n", Printable(record.frames[i]));
    }
    if (!record.block.allocation.empty())
      StrAppendFormat(&text, "     past a block from %s\n",
                      Printable(record.block.allocation));
    if (!finding.Caveat().empty())
      StrAppendFormat(&text, "     %s\n", finding.Caveat());
    if (!finding.command.empty())
      StrAppendFormat(&text, "     $ %s\n", Printable(finding.command));
    for (const std::string& command : finding.variant_commands)
      StrAppendFormat(&text, "     or $ %s\n", Printable(command));
  }
}

void AppendVerdicts(const Summary& summary, std::string& text) {
  if (summary.verdicts.empty()) return;
  StrAppendFormat(&text, "\n%s\n", VerdictTotals(summary.verdicts));
  const std::vector<VerdictRun> runs = RunsOfVerdicts(summary.verdicts);
  for (size_t i = 0; i < std::min(kListedVerdicts, runs.size()); ++i) {
    StrAppendFormat(&text, "  %s  %s\n", Printable(runs[i].Label()),
                    Printable(runs[i].Sentence()));
    if (!runs[i].first->advice.empty())
      StrAppendFormat(&text, "     %s\n", Printable(runs[i].first->advice));
  }
}

void AppendConditions(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nBlockers: %d\n", summary.conditions.size());
  for (size_t i = 0; i < std::min(kListed, summary.conditions.size()); ++i) {
    const BlockingCondition& it = summary.conditions[i];
    StrAppendFormat(
        &text, "%3d. %s in %s\n", i + 1,
        Printable(PlaceText({summary.ShortPath(it.place.file), it.place.line})),
        Printable(it.condition.function));
    if (!it.code.empty())
      StrAppendFormat(&text, "       %s\n", Printable(Shortened(it.code)));
    StrAppendFormat(&text, "     locks %s%s%s\n", Behind(it),
                    it.functions > 0 ? ": " : "",
                    Printable(absl::StrJoin(it.first_functions, ", ")));
    if (it.condition.seen.runs > 0)
      StrAppendFormat(&text, "     saw %s\n",
                      Printable(it.condition.seen.values));
    StrAppendFormat(&text, "     %s\n",
                    it.is_in_finding ? "Only failing inputs get past."
                                     : Printable(it.condition.Advice()));
  }
}

// For a binary with no lines.
void AppendBlockers(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nBlockers: %d\n", summary.blockers.size());
  for (size_t i = 0; i < std::min(kListed, summary.blockers.size()); ++i) {
    const Blocker& blocker = summary.blockers[i];
    const Function& function = summary.functions[blocker.function];
    const Function& caller = summary.functions[function.caller];
    StrAppendFormat(
        &text,
        "%3d. %s  %s\n     locks complexity %s in %d function%s\n"
        "     called by %s  %s\n",
        i + 1, Printable(function.short_name),
        Printable(PlaceText(function.place)),
        Grouped(blocker.locked_complexity), blocker.locked_functions,
        blocker.locked_functions == 1 ? "" : "s", Printable(caller.short_name),
        Printable(
            PlaceText(function.call.line > 0 ? function.call : caller.place)));
    if (function.is_in_finding) text += "     only failing inputs get here\n";
    if (function.nearest_seed.empty()) continue;
    StrAppendFormat(&text, "     nearest seed %s\n       \"%s\"\n",
                    Printable(function.nearest_seed),
                    PreviewFile(function.nearest_seed, kPreviewBytes));
  }
}

void AppendFront(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nPareto front: %d of %d seeds\n%14s%8s%10s%8s%10s\n",
                  summary.FrontSize(), summary.seeds.size(), "seed", "bytes",
                  "cost", "edges", "score");
  size_t listed = 0;
  for (const Seed& seed : summary.seeds) {
    if (!seed.is_on_front || ++listed > kListed) continue;
    const QueueEntry& entry = seed.entry;
    StrAppendFormat(&text, "%14s%8d%10d%8d%10.2f\n", entry.sha1.substr(0, 10),
                    entry.size, entry.cost, entry.edges, entry.score);
  }
}

void AppendFiles(const Summary& summary, std::string& text) {
  StrAppendFormat(&text, "\nFiles: %d\n%14s%14s\n", summary.files.size(),
                  "edges", "functions");
  size_t listed = 0;
  for (const SourceFile& file : summary.files) {
    if (file.is_support || ++listed > kListed) continue;
    const Coverage& c = file.coverage;
    StrAppendFormat(&text, "%14s%14s  %s\n",
                    absl::StrCat(c.covered_edges, "/", c.edges),
                    absl::StrCat(c.covered_functions, "/", c.functions),
                    file.path.empty() ? "(unknown)" : Printable(file.path));
  }
}

}  // namespace

std::string RenderText(const Summary& summary) {
  const Coverage& c = summary.coverage;
  std::string text = absl::StrFormat(
      "%s: %s runs in %s\nCoverage: %s of %s edges (%s), %s of %s functions\n",
      Printable(summary.target), Grouped(summary.TotalRuns()),
      Duration(summary.Seconds()), Grouped(c.covered_edges), Grouped(c.edges),
      Percent(c.covered_edges, c.edges), Grouped(c.covered_functions),
      Grouped(c.functions));
  if (!summary.sources.empty()) {
    StrAppendFormat(
        &text,
        "Within the harness's reach: %s of %s lines (%s), %s of %s functions\n",
        Grouped(summary.ran_lines), Grouped(summary.reachable_lines),
        Percent(summary.ran_lines, summary.reachable_lines),
        Grouped(summary.reachable.covered_functions),
        Grouped(summary.reachable.functions));
  }
  for (const Run& run : summary.runs) {
    const StatsSample last = run.last();
    StrAppendFormat(&text, "  %s: %s runs in %s, %s edges, %s seeds\n",
                    Printable(run.name), Grouped(last.runs),
                    Duration(last.seconds), Grouped(last.edges),
                    Grouped(last.seeds));
  }
  AppendFindings(summary, text);
  for (const Difference& it : summary.differences) {
    StrAppendFormat(&text, "\nDifference: %s\n%s%s\n",
                    Printable(TitleOf(it.record)), SideBySide(it.record),
                    Printable(it.record.artifact));
  }
  AppendVerdicts(summary, text);
  (summary.sources.empty() ? AppendBlockers : AppendConditions)(summary, text);
  AppendFront(summary, text);
  AppendFiles(summary, text);
  return text;
}

}  // namespace cerebro::reporter
