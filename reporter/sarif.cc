#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/process/channel.h"
#include "engine/run_dir/difference_text.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using Json = nlohmann::ordered_json;

constexpr char kRunIt[] = "Run the command in the message to see it again.";
constexpr char kJudgeIt[] = "Check that the change is meant to do that.";
constexpr struct {
  const char* id;
  const char* text;
  const char* help;
} kRules[] = {
    {"finding", "An input makes the code fail.", kRunIt},
    {"alloc", "The code fails after an allocation, a read or a write has.",
     kRunIt},
    {"uninit", "The code uses memory that nobody has written.", kRunIt},
    {"growth", "Time or memory grows far faster than the input.", kRunIt},
    {DifferenceRecord::kOfResult,
     "An input has another result than in the base.", kJudgeIt},
    {DifferenceRecord::kOfTime, "An input takes far longer than in the base.",
     kJudgeIt},
    {"blocked", "The fuzzer did not get to this changed line.",
     "Add a seed that passes the condition in the message."},
    {"out-of-reach", "This harness cannot run this changed line.",
     "Add a harness that calls it."}};

std::string UriOf(const std::string& path) {
  std::string uri = absl::StartsWith(path, "/") ? "file://" : "";
  for (const char c : path) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~", c)) {
      uri += c;
    } else {
      absl::StrAppendFormat(&uri, "%%%02X", static_cast<uint8_t>(c));
    }
  }
  return uri;
}

Json Location(const std::string& path, int64_t line) {
  return {{"physicalLocation",
           {{"artifactLocation", {{"uri", UriOf(path)}}},
            {"region", {{"startLine", line}}}}}};
}

// GitHub refuses a whole file for one result with no location.
Json LocationOfHarness(const Summary& summary) {
  for (const Function& it : summary.functions) {
    if (it.symbol == "LLVMFuzzerTestOneInput" && it.place.line > 0)
      return Location(summary.ShortPath(it.place.file), it.place.line);
  }
  return Location(summary.sources.empty()
                      ? summary.target
                      : summary.ShortPath(summary.sources[0].path),
                  1);
}

// Square brackets would make a link, and braces a placeholder.
Json Result(const std::string& rule, const char* level,
            absl::string_view message) {
  std::string text;
  for (const char c : message) {
    if (c == '[' || c == ']') text += '\\';
    text.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"ruleId", rule},
          {"level", level},
          {"message", {{"text", text}}},
          {"baselineState", "new"}};
}

Json ResultOf(const Finding& finding, const Summary& summary) {
  const FindingRecord& record = finding.record;
  std::string message = finding.Title();
  for (const std::string& part :
       {finding.assertion, record.values, finding.Caveat()}) {
    if (!part.empty()) absl::StrAppend(&message, "\n", part);
  }
  if (!finding.command.empty())
    absl::StrAppend(&message, "\nReproduce: ", finding.command);
  const bool has_own_rule =
      std::ranges::count(kDetectorNames, record.artifact_kind) > 0 &&
      !record.artifact_kind.empty();
  Json result =
      Result(has_own_rule ? record.artifact_kind : "finding", "error", message);
  constexpr int kRanks[] = {100, 70, 60, 50, 30, 20};
  result["rank"] = kRanks[static_cast<int>(SeverityOf(record, record.report))];
  result["locations"] = Json::array(
      {finding.place.line > 0
           ? Location(summary.ShortPath(finding.place.file), finding.place.line)
           : LocationOfHarness(summary)});
  result["baselineState"] = record.is_new ? "new" : "unchanged";
  return result;
}

Json ResultOf(const DifferenceRecord& record, const Summary& summary) {
  Json result = Result(record.kind, "warning",
                       absl::StrCat(TitleOf(record), "\n", SideBySide(record),
                                    "Input: ", record.artifact));
  const std::string first = record.lines.empty() ? "" : record.lines[0];
  const size_t colon = first.rfind(':');
  result["locations"] = Json::array(
      {colon != std::string::npos
           ? Location(first.substr(0, colon),
                      std::max(1L, strtol(&first[colon + 1], nullptr, 10)))
           : LocationOfHarness(summary)});
  return result;
}

}  // namespace

std::string RenderSarif(const Summary& summary) {
  Json rules = Json::array();
  for (const auto& [id, text, help] : kRules) {
    rules.push_back({{"id", id},
                     {"shortDescription", {{"text", text}}},
                     {"fullDescription", {{"text", text}}},
                     {"help", {{"text", help}}}});
  }
  Json results = Json::array();
  for (const Finding& finding : summary.findings) {
    if (finding.record.state != "fixed")
      results.push_back(ResultOf(finding, summary));
  }
  for (const Difference& it : summary.differences)
    results.push_back(ResultOf(it.record, summary));
  for (const VerdictRun& it : RunsOfVerdicts(summary.verdicts)) {
    const VerdictRecord& first = *it.first;
    if (first.line <= 0 ||
        (first.verdict != "blocked" && first.verdict != "out-of-reach"))
      continue;
    Json result = Result(
        first.verdict, "note",
        absl::StrCat("Not fuzzed: ", first.sentence, "\n", first.advice));
    result["locations"] = Json::array({Location(first.name, first.line)});
    result["locations"][0]["physicalLocation"]["region"]["endLine"] =
        std::max(first.line, it.last->line);
    results.push_back(std::move(result));
  }
  const Json driver = {
      {"name", "Cerebro"}, {"version", CEREBRO_VERSION}, {"rules", rules}};
  const Json run = {{"tool", {{"driver", driver}}}, {"results", results}};
  const Json log = {
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", Json::array({run})}};
  return log.dump(1, ' ', /*ensure_ascii=*/true,
                  Json::error_handler_t::replace) +
         "\n";
}

}  // namespace cerebro::reporter
