#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "engine/base/files.h"
#include "reporter/html_parts.h"
#include "reporter/plot.h"
#include "reporter/render.h"
#include "reporter/style.h"

namespace cerebro::reporter {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::StrFormat;

constexpr size_t kOpenBlockers = 10;
constexpr size_t kMaxBlockers = 200;
constexpr size_t kMaxFrontRows = 10;
// Of all files together, so that a browser can open the page.
constexpr size_t kMaxFunctionRows = 20000;
constexpr size_t kInputPreviewBytes = 1024;

std::string Figure(absl::string_view caption, const std::string& svg) {
  return StrCat("<figure><figcaption>", caption, "</figcaption>", svg,
                "</figure>\n");
}

std::string Tiles(const Summary& summary) {
  const auto tile = [](absl::string_view label, const std::string& value,
                       const std::string& detail, bool is_bad = false) {
    return StrFormat("<div><span>%s</span><b%s>%s</b><span>%s</span></div>",
                     label, is_bad ? " class=bad" : "", value, detail);
  };
  const Coverage& c = summary.reachable;
  const size_t open = summary.OpenFindings();
  return StrCat(
      "<div class=\"tiles\">",
      summary.sources.empty()
          ? ""
          : tile("Lines in reach",
                 Percent(summary.ran_lines, summary.reachable_lines),
                 OutOf(summary.ran_lines, summary.reachable_lines)),
      tile("Edges", Percent(c.covered_edges, c.edges),
           OutOf(c.covered_edges, c.edges)),
      tile("Functions", Percent(c.covered_functions, c.functions),
           OutOf(c.covered_functions, c.functions)),
      tile("Runs", Grouped(summary.TotalRuns()),
           "in " + Duration(summary.Seconds())),
      summary.harnesses.empty()
          ? tile("Seeds", Grouped(summary.seeds.size()),
                 Grouped(summary.FrontSize()) + " on the front")
          : "",
      tile("Findings", Grouped(open),
           Grouped(summary.findings.size() - open) + " fixed", open > 0),
      "</div>");
}

// Over stretches of at least a hundredth of the run, each within one session.
Series SpeedOf(const Run& run) {
  Series speed;
  const StatsSample* from = nullptr;
  for (const StatsSample& to : run.stats) {
    if (from != nullptr && from->session == to.session) {
      const double seconds = to.seconds - from->seconds;
      if (seconds < std::max(0.1, run.last().seconds / 100)) continue;
      speed.push_back({to.seconds, (to.runs - from->runs) / seconds});
    }
    from = &to;
  }
  if (const StatsSample last = run.last(); speed.empty() && last.seconds > 0) {
    speed.push_back({last.seconds, last.runs / last.seconds});
  }
  return speed;
}

std::string Plots(const Summary& summary) {
  std::vector<Series> edges, speed, potential;
  std::string legend;
  for (const Run& run : summary.runs) {
    absl::StrAppendFormat(&legend, R"(<span><i class="key c%d"></i>%s</span> )",
                          edges.size() % kColours, Escape(run.name));
    edges.emplace_back();
    potential.emplace_back();
    speed.push_back(SpeedOf(run));
    for (const StatsSample& sample : run.stats) {
      edges.back().push_back({sample.seconds, 1.0 * sample.edges});
      potential.back().push_back({sample.seconds, sample.potential});
    }
  }
  return StrCat(
      "<div class=\"plots\" id=\"progress\">",
      Figure("Covered edges", TimePlot("Covered edges over time", edges)),
      Figure("Runs per second", TimePlot("Speed over time", speed)),
      Figure("Potential <small>uncovered complexity within reach</small>",
             TimePlot("Potential over time", potential)),
      "</div>",
      summary.runs.size() > 1 ? StrCat("<p class=legend>", legend, "</p>")
                              : "");
}

std::string Findings(const Summary& summary) {
  std::string html;
  for (const Finding& finding : summary.findings) {
    const FindingRecord& record = finding.record;
    std::string commands =
        finding.Caveat().empty() ? "" : StrCat("<p>", finding.Caveat(), "</p>");
    if (!finding.command.empty())
      absl::StrAppend(&commands, "<pre class=\"command\">",
                      Escape(finding.command), "</pre>");
    if (!finding.variant_commands.empty())
      commands += "<p>By other paths, which may be other bugs:</p>";
    for (const std::string& command : finding.variant_commands)
      absl::StrAppend(&commands, "<pre class=\"command\">", Escape(command),
                      "</pre>");
    absl::StrAppendFormat(
        &html,
        R"(<details class="finding"%s><summary><span class="tag %s">%s</span> )"
        "<b>%s</b> <small>hit %s times, first after %s%s%s</small></summary>"
        "%s<h3>Reproduce</h3>%s"
        "<h3>Input, %s bytes</h3><pre class=\"input\">%s</pre>"
        "<h3>Stack</h3>%s</details>\n",
        summary.findings.size() <= 3 && record.state != "fixed" ? " open" : "",
        record.state == "fixed" ? "" : "bad",
        Escape(record.state == "open" ? record.artifact_kind : record.state),
        Escape(finding.Title()), Grouped(record.count),
        Duration(record.first_seconds),
        finding.fuzzers.empty()
            ? ""
            : ", by " + Escape(absl::StrJoin(finding.fuzzers, ", ")),
        record.is_in_base ? "; the base has it too" : "",
        (finding.assertion.empty()
             ? ""
             : "<h3>Failed assertion</h3>" + Block(finding.assertion)) +
            (record.values.empty() ? ""
                                   : "<h3>Values</h3>" + Block(record.values)),
        commands, Grouped(finding.input.size()),
        Escape(Preview(finding.input, kInputPreviewBytes)),
        Block(record.report.empty() ? "The process left no report."
                                    : record.report));
  }
  return Section("findings", "Findings",
                 html.empty() ? "No crash, leak, timeout or out-of-memory."
                              : "One for each bug, with its smallest input.",
                 html);
}

std::string BlockerTable(const Summary& summary, size_t begin, size_t end) {
  Table table("blockers",
              {"#", "Uncovered function", "#Locked complexity", "#Only here",
               "#Functions", "Covered caller", "Nearest seed"});
  for (size_t i = begin; i < std::min(end, summary.blockers.size()); ++i) {
    const Blocker& blocker = summary.blockers[i];
    const Function& function = summary.functions[blocker.function];
    const Function& caller = summary.functions[function.caller];
    table.Add(
        {StrCat(i + 1),
         NameAndPlace(function.short_name, function.place) +
             (function.is_in_finding
                  ? "<span class='tag bad'>only failing inputs get here</span>"
                  : ""),
         Grouped(blocker.locked_complexity) +
             Bar(blocker.locked_complexity,
                 summary.blockers[0].locked_complexity),
         Grouped(blocker.exclusive_complexity),
         Grouped(blocker.locked_functions),
         NameAndPlace(caller.short_name,
                      function.call.line > 0 ? function.call : caller.place),
         SeedCell(function.nearest_seed)});
  }
  return table.Finish();
}

// For a binary with no lines.
std::string Blockers(const Summary& summary) {
  const size_t count = summary.blockers.size();
  if (count == 0) {
    return Section("blockers", "Blockers",
                   "No covered function calls an uncovered one.", "");
  }
  std::string html = BlockerTable(summary, 0, kOpenBlockers);
  if (count > kOpenBlockers) {
    StrAppend(&html, "<details><summary>Blockers ", kOpenBlockers + 1, " to ",
              std::min(count, kMaxBlockers), " of ", Grouped(count),
              "</summary>", BlockerTable(summary, kOpenBlockers, kMaxBlockers),
              "</details>");
  }
  return Section(
      "blockers", "Blockers",
      "Calls that no input has taken, by the cyclomatic complexity of the "
      "uncovered code behind them. <i>Only here</i> is the part behind no "
      "other "
      "blocker. Add a seed or a dictionary entry that gets past the check.",
      html);
}

std::string Front(const Summary& summary) {
  Series others, front;
  Table table("front", {"Seed", "#Bytes", "#Cost", "#Edges", "#Complexity",
                        "#Score", "#Runs"});
  for (const Seed& seed : summary.seeds) {
    const QueueEntry& entry = seed.entry;
    (seed.is_on_front ? front : others)
        .push_back({1.0 * entry.size, 1.0 * entry.edges});
    if (!seed.is_on_front || front.size() > kMaxFrontRows) continue;
    table.Add({SeedCell(seed.path), Grouped(entry.size), Grouped(entry.cost),
               Grouped(entry.edges), Grouped(entry.complexity),
               StrFormat("%.2f", entry.score), Grouped(entry.runs)});
  }
  return Section(
      "front", "Pareto front",
      StrCat("No other seed beats these ", Grouped(front.size()),
             " in size, cost, edges, novelty and complexity at once. The table "
             "has those with the highest scores."),
      StrCat("<div class=\"beside\">",
             Figure("Edges by size in bytes <small><i class=\"key c0\"></i>on "
                    "the front</small>",
                    ScatterPlot("Seeds by size and edges", others, front)),
             table.Finish(), "</div>"));
}

std::string Files(const Summary& summary) {
  std::string html;
  const size_t rows_per_file =
      summary.functions.size() <= kMaxFunctionRows
          ? kMaxFunctionRows
          : std::max<size_t>(3, kMaxFunctionRows / summary.files.size());
  for (const SourceFile& file : summary.files) {
    if (file.is_support) continue;
    Table table("functions",
                {"Function", "#Line", "#Edges", "#Complexity", "#Potential"});
    for (size_t i = 0; i < std::min(rows_per_file, file.functions.size());
         ++i) {
      const Function& f = summary.functions[file.functions[i]];
      table.Add(
          {StrCat("<code>", Escape(f.short_name), "</code>",
                  f.covered       ? ""
                  : f.is_in_reach ? " <span class=tag>never run</span>"
                                  : " <span class=tag>out of reach</span>"),
           f.place.line > 0 ? StrCat(f.place.line) : "",
           OutOf(f.CoveredEdges(), f.edges.size()) +
               Bar(f.CoveredEdges(), f.edges.size()),
           Grouped(f.cyclomatic), Grouped(f.potential)});
    }
    const Coverage& c = file.coverage;
    absl::StrAppendFormat(
        &html,
        "<details class=\"file\"><summary><code>%s</code><span "
        "class=\"figures\"><small>%s functions</small> %s edges%s</span>"
        "</summary><p><small>%s%s</small></p>%s</details>\n",
        file.path.empty() ? "(unknown file)" : Escape(NameOf(file.path)),
        OutOf(c.covered_functions, c.functions),
        OutOf(c.covered_edges, c.edges), Bar(c.covered_edges, c.edges),
        Escape(file.path),
        c.functions > rows_per_file ? " (--json lists all its functions)" : "",
        table.Finish());
  }
  return Section("coverage", "Functions",
                 "By file, with the most uncovered edges first.", html);
}

std::string Runs(const Summary& summary) {
  Table table("runs", {"Directory", "Host", "State", "#Sessions", "#Workers",
                       "#Time", "#Runs", "#Edges", "#Seeds"});
  for (const Run& run : summary.runs) {
    const StatsSample last = run.last();
    table.Add({StrCat("<code>", Escape(run.name), "</code>"),
               Escape(run.info.host),
               run.info.state == "running" ? "running or killed"
                                           : Escape(run.info.state),
               Grouped(run.info.session), Grouped(run.info.workers),
               Duration(last.seconds), Grouped(last.runs), Grouped(last.edges),
               Grouped(last.seeds)});
  }
  return Section("runs", "Runs", "The run directories in this report.",
                 table.Finish());
}

}  // namespace

std::string RenderHtml(const Summary& summary) {
  const bool has_lines = !summary.sources.empty();
  const bool is_joint = !summary.harnesses.empty();
  std::string notes;
  for (const std::string& note : summary.notes) {
    StrAppend(&notes, "<p class=\"note\">", Escape(note), "</p>");
  }
  return StrCat(
      StrFormat(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1$s: Cerebro report</title>
<style>%2$s</style></head><body>
<header><h1>%1$s <small>Cerebro report</small></h1><nav>
<a href="#findings">Findings</a> <a href="#blockers">Blockers</a>
%3$s<a href="#coverage">Functions</a> %4$s
<a href="#runs">Runs</a></nav></header>
)",
                Escape(summary.target), kStyle,
                has_lines ? R"(<a href="#source">Source</a> )" : "",
                is_joint ? "" : R"(<a href="#front">Pareto front</a>)"),
      notes, Tiles(summary), HarnessesSection(summary),
      is_joint ? "" : Plots(summary), Findings(summary),
      DifferencesSection(summary), ChangesSection(summary),
      has_lines ? ConditionsSection(summary) + SourceSection(summary)
                : Blockers(summary),
      Files(summary), is_joint ? "" : Front(summary), Runs(summary),
      "</body></html>\n");
}

}  // namespace cerebro::reporter
