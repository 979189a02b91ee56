// The parts of the page about several fuzzers, and about the base.

#include "absl/strings/str_format.h"
#include "engine/run_dir/difference_text.h"
#include "reporter/html_parts.h"
#include "reporter/render.h"

namespace cerebro::reporter {

std::string HarnessesSection(const Summary& summary) {
  if (summary.harnesses.empty()) return "";
  Table table("runs", {"Fuzzer", "Outcome", "#Time", "#Runs", "#Edges",
                       "#Changed lines run", "#Findings", "#Differences"});
  for (const Harness& it : summary.harnesses) {
    table.Add(
        {absl::StrCat("<code>", Escape(it.name), "</code>"),
         absl::StrFormat("<span%s>%s</span>", it.has_failed ? " class=bad" : "",
                         Escape(it.outcome)),
         Duration(it.seconds), Grouped(it.runs), Grouped(it.edges),
         Grouped(it.changed_lines_run), Grouped(it.findings),
         Grouped(it.differences)});
  }
  return Section("fuzzers", "Fuzzers", "What each has done in this job.",
                 table.Finish());
}

std::string DifferencesSection(const Summary& summary) {
  constexpr size_t kShownInputBytes = 1024;
  if (summary.differences.empty()) return "";
  std::string html;
  for (const auto& [record, fuzzer] : summary.differences) {
    Table table(
        "results",
        {absl::StrCat(
             "The base: ", Counted(record.base_size, "byte"),
             record.offset > 0 ? ", from byte " + Grouped(record.offset) : ""),
         "This build: " + Counted(record.size, "byte")});
    const std::vector<ResultRow> rows = RowsOf(record);
    for (const auto& [base, now] : rows) {
      table.Add(
          {absl::StrFormat("<code%s>%s</code>",
                           base == now ? "" : " class=miss", Escape(base)),
           absl::StrFormat("<code%s>%s</code>", base == now ? "" : " class=ran",
                           Escape(now))});
    }
    absl::StrAppendFormat(
        &html,
        R"(<details class="finding"%s><summary><span class=tag>%s</span> <b>%s</b> <small>%s%s</small></summary>)"
        R"(<h3>Input, %s</h3><pre class="input">%s</pre>%s%s<p><small>%s</small></p></details>)",
        summary.differences.size() <= 3 ? " open" : "", Escape(record.kind),
        Escape(TitleOf(record)), Counted(record.count, "input"),
        fuzzer.empty() ? "" : " of " + Escape(fuzzer),
        Counted(record.input.size(), "byte"),
        Escape(Preview(record.input, kShownInputBytes)),
        record.values.empty() ? "" : "<h3>Values</h3>" + Block(record.values),
        rows.empty() ? "" : table.Finish(), Escape(record.artifact));
  }
  return Section("differences", "Differences from the base",
                 "One for each set of changed lines. Some may be meant.", html);
}

}  // namespace cerebro::reporter
