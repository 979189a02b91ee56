#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/process/channel.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::pair<const char*, const char*> kRules[] = {
    {"finding", "An input makes the code fail."},
    {"alloc", "The code fails after an allocation, a read or a write has."},
    {"uninit", "The code uses memory that nobody has written."},
    {"growth", "Time or memory grows far faster than the input."},
    {"blocked", "The fuzzer did not get to this changed line."},
    {"out-of-reach", "This harness cannot run this changed line."}};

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

// Square brackets would make a link, and braces a placeholder.
Json Result(const std::string& rule, const char* level,
            absl::string_view message) {
  std::string text;
  for (const char c : message) {
    if (c == '[' || c == ']') text += '\\';
    text.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"ruleId", rule}, {"level", level}, {"message", {{"text", text}}}};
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
  if (finding.place.line > 0) {
    result["locations"] = Json::array(
        {Location(summary.ShortPath(finding.place.file), finding.place.line)});
  }
  result["baselineState"] = record.is_new ? "new" : "unchanged";
  return result;
}

}  // namespace

std::string RenderSarif(const Summary& summary) {
  Json rules = Json::array();
  for (const auto& [id, text] : kRules)
    rules.push_back({{"id", id}, {"shortDescription", {{"text", text}}}});
  Json results = Json::array();
  for (const Finding& finding : summary.findings) {
    if (finding.record.state != "fixed")
      results.push_back(ResultOf(finding, summary));
  }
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
  const Json log = {{"version", "2.1.0"}, {"runs", Json::array({run})}};
  return log.dump(1, ' ', /*ensure_ascii=*/true,
                  Json::error_handler_t::replace) +
         "\n";
}

}  // namespace cerebro::reporter
