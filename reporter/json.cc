#include <nlohmann/json.hpp>

#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

using Json = nlohmann::ordered_json;

// With the fields that it has in a run directory.
template <typename Record>
Json AsStored(const Record& record) {
  std::string line;
  AppendRecord(record, line);
  return Json::parse(line, nullptr, /*allow_exceptions=*/false);
}

Json ToJson(const Coverage& coverage) {
  return {{"edges", coverage.edges},
          {"covered_edges", coverage.covered_edges},
          {"functions", coverage.functions},
          {"covered_functions", coverage.covered_functions}};
}

Json ToJson(const Blocker& blocker, const Summary& summary) {
  const Function& function = summary.functions[blocker.function];
  const Function& caller = summary.functions[function.caller];
  const Place& call = function.call.line > 0 ? function.call : caller.place;
  return {{"name", function.name},
          {"file", function.place.file},
          {"line", function.place.line},
          {"locked_complexity", blocker.locked_complexity},
          {"exclusive_complexity", blocker.exclusive_complexity},
          {"locked_functions", blocker.locked_functions},
          {"locked_edges", blocker.locked_edges},
          {"in_finding", function.is_in_finding},
          {"caller", caller.name},
          {"call_file", call.file},
          {"call_line", call.line},
          {"nearest_seed", function.nearest_seed}};
}

Json ToJson(const BlockingCondition& it) {
  return {{"file", it.place.file},
          {"line", it.place.line},
          {"code", it.code},
          {"function", it.condition.function},
          {"values", it.condition.seen.values},
          {"input_effect", Condition::kEffectNames[it.condition.effect]},
          {"advice", it.condition.Advice()},
          {"locked_lines", it.lines},
          {"locked_functions", it.functions},
          {"first_functions", it.first_functions},
          {"in_finding", it.is_in_finding},
          {"nearest_seed", it.nearest_seed}};
}

Json ToJson(const Source& source) {
  std::vector<uint32_t> lines[4];
  for (const auto& [line, state] : source.lines)
    lines[static_cast<int>(state)].push_back(line);
  return {{"path", source.path},
          {"changed", source.is_changed},
          {"ran", lines[static_cast<int>(LineState::kRan)]},
          {"missed", lines[static_cast<int>(LineState::kMissed)]},
          {"out_of_reach", lines[static_cast<int>(LineState::kOutOfReach)]}};
}

Json ToJson(const SourceFile& file, const Summary& summary) {
  Json functions = Json::array();
  for (size_t index : file.functions) {
    const Function& function = summary.functions[index];
    functions.push_back({{"name", function.name},
                         {"line", function.place.line},
                         {"covered", function.covered},
                         {"in_reach", function.is_in_reach},
                         {"edges", function.edges.size()},
                         {"covered_edges", function.CoveredEdges()},
                         {"cyclomatic", function.cyclomatic},
                         {"potential", function.potential}});
  }
  return {{"path", file.path},
          {"coverage", ToJson(file.coverage)},
          {"functions", std::move(functions)}};
}

}  // namespace

std::string RenderJson(const Summary& summary) {
  Json json = {{"format", "cerebro-report"},
               {"version", 1},
               {"target", summary.target},
               {"total_runs", summary.TotalRuns()},
               {"seconds", summary.Seconds()},
               {"seed_count", summary.seeds.size()},
               {"coverage", ToJson(summary.coverage)},
               {"notes", summary.notes}};
  for (const char* list :
       {"findings", "blockers", "front", "files", "runs", "conditions",
        "verdicts", "sources", "differences"}) {
    json[list] = Json::array();
  }
  Json& reachable = json["reachable"] = ToJson(summary.reachable);
  reachable["lines"] = summary.reachable_lines;
  reachable["covered_lines"] = summary.ran_lines;
  for (const BlockingCondition& it : summary.conditions)
    json["conditions"].push_back(ToJson(it));
  for (const VerdictRecord& it : summary.verdicts)
    json["verdicts"].push_back(AsStored(it));
  for (const Difference& it : summary.differences)
    json["differences"].push_back(AsStored(it.record));
  for (const Source& it : summary.sources)
    json["sources"].push_back(ToJson(it));
  for (const Finding& finding : summary.findings) {
    Json& item = json["findings"].emplace_back(AsStored(finding.record));
    item["title"] = finding.record.Title();
    item["test"] = finding.test;
    item["assertion"] = finding.assertion;
    item["command"] = finding.command;
    item["variant_commands"] = finding.variant_commands;
  }
  for (const Blocker& blocker : summary.blockers) {
    json["blockers"].push_back(ToJson(blocker, summary));
  }
  for (const Seed& seed : summary.seeds) {
    if (!seed.is_on_front) continue;
    json["front"].emplace_back(AsStored(seed.entry))["path"] = seed.path;
  }
  for (const SourceFile& file : summary.files) {
    json["files"].push_back(ToJson(file, summary));
  }
  for (const Run& run : summary.runs) {
    Json& item = json["runs"].emplace_back(AsStored(run.info));
    item["run_dir"] = run.name;
    Json& stats = item["stats"] = Json::array();
    for (const StatsSample& sample : run.stats) {
      stats.push_back(AsStored(sample));
    }
  }
  return json.dump(1, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace) +
         "\n";
}

}  // namespace cerebro::reporter
