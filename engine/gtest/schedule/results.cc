#include "engine/gtest/schedule/results.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "engine/gtest/data/settings.h"

namespace cerebro::gtest {
namespace {

constexpr uint64_t kFirstRunsOneIn = 16;

// XML cannot hold these characters in any form.
std::string Escaped(absl::string_view bytes) {
  std::string text = ToUtf8(bytes);
  for (char& c : text) {
    if (absl::ascii_iscntrl(c) && c != '\n' && c != '\t') c = '?';
  }
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"\xEF\xBF\xBE", "?"},
                                    {"\xEF\xBF\xBF", "?"}});
}

std::string Totals(const std::vector<const TestResult*>& results) {
  int failures = 0;
  int skipped = 0;
  double seconds = 0;
  for (const TestResult* result : results) {
    failures += !result->failures.empty();
    skipped += result->is_skipped();
    seconds += result->seconds;
  }
  return absl::StrFormat(
      R"(tests="%d" failures="%d" skipped="%d" errors="0" time="%.3f")",
      results.size(), failures, skipped, seconds);
}

std::string TestCase(const TestResult& result) {
  const internal::FuzzTest& test = *result.test;
  std::string text = absl::StrFormat(
      "    <testcase name=\"%s\" classname=\"%s\" file=\"%s\" line=\"%d\" "
      "time=\"%.3f\">\n      <properties>\n",
      Escaped(test.name), Escaped(test.suite), Escaped(test.file), test.line,
      result.seconds);
  for (const auto& [name, value] : {std::pair("fuzz_runs", result.runs),
                                    std::pair("fuzz_skips", result.skips),
                                    std::pair("fuzz_edges", result.edges)}) {
    absl::StrAppendFormat(
        &text, "        <property name=\"%s\" value=\"%d\"/>\n", name, value);
  }
  text += "      </properties>\n";
  for (const Message& failure : result.failures) {
    absl::StrAppendFormat(
        &text, "      <failure message=\"%s\">%s:%d\n%s</failure>\n",
        Escaped(failure.text.substr(0, failure.text.find('\n'))),
        Escaped(failure.file), failure.line, Escaped(failure.text));
  }
  if (result.is_skipped()) text += "      <skipped/>\n";
  return text + "    </testcase>\n";
}

// The number that follows `label`, or 0.
uint64_t NumberBehind(absl::string_view label, absl::string_view line) {
  const size_t at = line.find(label);
  if (at == absl::string_view::npos) return 0;
  line.remove_prefix(at + label.size());
  uint64_t number = 0;
  return absl::SimpleAtoi(line.substr(0, line.find_first_not_of("0123456789")),
                          &number)
             ? number
             : 0;
}

}  // namespace

std::string FormatTable(const std::vector<TestResult>& results) {
  int width = 4;
  for (const TestResult& result : results)
    width = std::max<int>(width, FullName(*result.test).size());
  std::string text =
      absl::StrFormat("%-*s  %-7s %8s %12s %8s %7s %6s\n", width, "Test",
                      "Result", "Seconds", "Runs", "Skipped", "Edges", "New");
  for (const TestResult& result : results) {
    absl::StrAppendFormat(
        &text, "%-*s  %-7s %8.1f %12d %7d%% %7d %6d\n", width,
        FullName(*result.test),
        !result.failures.empty() ? "FAILED"
        : result.is_skipped()    ? "skipped"
                                 : "passed",
        result.seconds, result.runs,
        100 * result.skips / std::max<uint64_t>(1, result.runs), result.edges,
        result.new_edges);
  }
  return text;
}

std::string FormatXml(const std::vector<TestResult>& results) {
  std::vector<const TestResult*> all;
  std::map<std::string, std::vector<const TestResult*>> suites;
  for (const TestResult& result : results) {
    all.push_back(&result);
    suites[result.test->suite].push_back(&result);
  }
  std::string text = absl::StrCat(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"AllTests\" ",
      Totals(all), ">\n");
  for (const auto& [name, members] : suites) {
    absl::StrAppend(&text, "  <testsuite name=\"", Escaped(name), "\" ",
                    Totals(members), ">\n");
    for (const TestResult* result : members) text += TestCase(*result);
    text += "  </testsuite>\n";
  }
  return text + "</testsuites>\n";
}

Progress ReadProgress(absl::string_view log) {
  Progress progress;
  uint64_t features = 0;
  uint64_t runs = 0;
  uint64_t runs_at_growth = 0;
  for (const absl::string_view line : absl::StrSplit(log, '\n')) {
    const uint64_t edges = NumberBehind(" cov: ", line);
    if (!absl::StartsWith(line, "#") || edges == 0) continue;
    runs = NumberBehind("#", line);
    const uint64_t now = NumberBehind(" ft: ", line);
    if (progress.edges > 0 && !absl::StrContains(line, "INITED")) {
      if (edges > progress.edges) progress.new_edges += edges - progress.edges;
      if (edges > progress.edges || now > features) runs_at_growth = runs;
    }
    progress.edges = std::max(progress.edges, edges);
    features = std::max(features, now);
  }
  progress.still_grows = runs_at_growth > runs / kFirstRunsOneIn;
  return progress;
}

}  // namespace cerebro::gtest
