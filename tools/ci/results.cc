#include "tools/ci/results.h"

#include <algorithm>
#include <set>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/run_dir/difference_text.h"
#include "reporter/join.h"
#include "reporter/render.h"

namespace cerebro::ci {
namespace {

using reporter::Summary;

constexpr size_t kMaxShownInput = 256;

absl::StatusOr<Summary> SummaryOf(const Entrant& entrant) {
  CEREBRO_ASSIGN_OR_RETURN(summary, reporter::Summarize({entrant.folders.run}));
  for (reporter::Finding& finding : summary.findings) {
    for (const FindingRecord& earlier : entrant.judged) {
      if (!earlier.IsSameBug(finding.record)) continue;
      finding.record.is_new |= earlier.is_new;
      finding.record.is_in_base = !finding.record.is_new;
    }
  }
  summary.differences.clear();
  for (const DifferenceRecord& it : entrant.differences)
    summary.differences.push_back({it, ""});
  return summary;
}

reporter::Harness RowOf(const Entrant& entrant, const Summary& summary) {
  const bool has_failed = entrant.exit_code != 0 || entrant.turns == 0;
  const bool has_new = std::ranges::any_of(
      summary.findings, [](const auto& it) { return it.record.is_new; });
  return {.name = entrant.fuzzer.name,
          .outcome = !has_failed          ? "passed"
                     : has_new            ? "new finding"
                     : entrant.turns == 0 ? "did not run"
                                          : "failed",
          .has_failed = has_failed,
          .seconds = entrant.seconds,
          .runs = entrant.runs,
          .edges = entrant.turns > 0 ? entrant.last.edges : 0,
          .changed_lines_run = static_cast<size_t>(std::ranges::count(
              summary.verdicts, "ran", &VerdictRecord::verdict)),
          .findings = summary.OpenFindings(),
          .differences = summary.differences.size()};
}

// The lines of a fuzzer's own log that the job's reader must not miss.
void LogNotices(const Entrant& entrant) {
  constexpr size_t kMaxLogBytes = size_t{256} << 20;
  constexpr size_t kMaxLines = 5;
  const std::string log =
      ReadFileStart(entrant.folders.log, kMaxLogBytes).value_or("");
  std::vector<absl::string_view> said;
  for (const absl::string_view line : absl::StrSplit(log, '\n')) {
    const bool matters = absl::StartsWith(line, "ERROR: ") ||
                         absl::StartsWith(line, "WARNING: -") ||
                         absl::StartsWith(line, "INFO: the change to ") ||
                         (entrant.turns == 0 && !line.empty() &&
                          !absl::StartsWith(line, "INFO"));
    if (!matters || said.size() == kMaxLines ||
        std::ranges::count(said, line) > 0)
      continue;
    Log("%s: %s\n", Printable(entrant.fuzzer.name),
        Printable(said.emplace_back(line)));
  }
}

void LogFinding(const reporter::Finding& finding, bool with_report) {
  Log("\n%s finding, by %s: %s\n", finding.Age(),
      Printable(absl::StrJoin(finding.fuzzers, ", ")),
      Printable(finding.Title()));
  if (with_report) LogText(finding.record.report);
  if (!finding.command.empty()) Log("  $ %s\n", Printable(finding.command));
}

void LogProject(const Summary& summary) {
  // What matters most comes last, where a log is read.
  for (const reporter::Finding& it : summary.findings) {
    if (it.record.state != "fixed" && !it.record.is_new) LogFinding(it, false);
  }
  for (const auto& [record, fuzzer] : summary.differences) {
    Log("\nDifference in %s: %s\n", Printable(fuzzer),
        Printable(TitleOf(record)));
    LogText(record.values);
    LogText(SideBySide(record));
    if (record.values.empty() && record.input.size() <= kMaxShownInput)
      Log("Input: \"%s\"\n", absl::CEscape(record.input));
    Log("Its input is %s\n", Printable(record.artifact));
  }
  std::set<std::string> titles;
  for (const reporter::Finding& it : summary.findings) {
    if (it.record.is_new) LogFinding(it, titles.insert(it.Title()).second);
  }
  if (!summary.verdicts.empty())
    Log("\n%s\n", reporter::VerdictTotals(summary.verdicts));
  int width = 0;
  for (const reporter::Harness& it : summary.harnesses)
    width = std::max<int>(width, Printable(it.name).size());
  static constexpr char kRow[] =
      "%-*s  %-11s  %7s  %13s  %7s  %7s  %8s  %11s\n";
  Log("\n");
  Log(kRow, width, "", "outcome", "time", "runs", "edges", "changed",
      "findings", "differences");
  using reporter::Grouped;
  for (const reporter::Harness& it : summary.harnesses) {
    Log(kRow, width, Printable(it.name), it.outcome,
        reporter::Duration(it.seconds), Grouped(it.runs), Grouped(it.edges),
        Grouped(it.changed_lines_run), Grouped(it.findings),
        Grouped(it.differences));
  }
}

}  // namespace

absl::Status Publish(const Request& request,
                     const std::vector<Entrant>& entrants) {
  std::vector<Summary> parts;
  std::vector<reporter::Harness> rows;
  for (const Entrant& entrant : entrants) {
    if (request.is_project()) LogNotices(entrant);
    if (entrant.turns == 0) {
      rows.push_back(RowOf(entrant, {}));
      continue;
    }
    CEREBRO_ASSIGN_OR_RETURN(part, SummaryOf(entrant));
    rows.push_back(RowOf(entrant, part));
    if (request.is_project()) part.target = entrant.fuzzer.name;
    parts.push_back(std::move(part));
  }
  if (!request.is_project() && parts.empty()) return absl::OkStatus();
  Summary summary = request.is_project() ? reporter::Join(std::move(parts))
                                         : std::move(parts[0]);
  for (const std::string& note : summary.notes)
    Log("cerebro-ci: warning: %s\n", note);
  if (request.is_project()) {
    summary.target = reporter::Counted(rows.size(), "fuzzer");
    summary.harnesses = std::move(rows);
    LogProject(summary);
    Log("\nThe report and each fuzzer's log are in %s\n",
        Printable(request.out));
  }
  for (const auto& [name, render] :
       {std::pair("summary.md", &reporter::RenderMarkdown),
        {"report.html", &reporter::RenderHtml},
        {"results.sarif", &reporter::RenderSarif},
        {"coverage.lcov", &reporter::RenderLcov}}) {
    if (const std::string text = render(summary); !text.empty())
      CEREBRO_RETURN_IF_ERROR(
          WriteFileAtomically(JoinPath(request.out, name), text));
  }
  return absl::OkStatus();
}

}  // namespace cerebro::ci
