#include "engine/aim/verdict.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "analyzer/lines/source_file.h"
#include "engine/aim/gate_finder.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

// Beyond this, neighbours with the same kind of verdict share a row.
constexpr size_t kMaxRows = 300;
constexpr size_t kMaxQuotedCode = 100;

// The places that the stacks of some reports name, without their folders. Those
// that say where memory came from have run as well.
std::set<std::pair<std::string, uint32_t>> PlacesIn(
    const std::vector<std::string>& reports) {
  std::set<std::pair<std::string, uint32_t>> places;
  for (const std::string& report : reports) {
    for (absl::string_view line : absl::StrSplit(report, '\n')) {
      if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "#"))
        continue;
      const std::vector<std::string> parts =
          absl::StrSplit(line.substr(line.find_last_of("/ ") + 1), ':');
      if (uint32_t number = 0;
          parts.size() > 1 && absl::SimpleAtoi(parts[1], &number))
        places.emplace(parts[0], number);
    }
  }
  return places;
}

class Jury {
 public:
  Jury(Aim& aim, const Evidence& evidence)
      : aim_(aim),
        evidence_(evidence),
        coverage_(aim.map, evidence.is_covered),
        gates_(evidence.model),
        failed_at_(PlacesIn(evidence.reports)) {}

  Verdict Judge(size_t index) {
    const AimedLine& line = aim_.lines[index];
    Verdict verdict = {.runs = evidence_.runs[index]};
    verdict.is_in_finding =
        failed_at_.contains({NameOf(line.path), line.number});
    if (line.spots.empty() && !verdict.is_in_finding) {
      if (line.has_no_counters) verdict.kind = Verdict::kNoCounters;
      verdict.sentence = line.has_no_counters
                             ? "in code with no coverage counters"
                             : "not in this binary";
    } else if (verdict.runs > 0 || verdict.is_in_finding ||
               std::any_of(line.spots.begin(), line.spots.end(),
                           [this](Spot it) { return coverage_.HasRun(it); })) {
      verdict.kind = Verdict::kRan;
      verdict.runs = std::max<uint64_t>(1, verdict.runs);
      verdict.sentence = absl::StrCat(
          "ran ", verdict.runs, verdict.runs == 1 ? " time" : " times",
          verdict.is_in_finding ? ", and is in the stack of a finding" : "");
    } else {
      const auto [entry, is_new] = unreached_.try_emplace(line.spots);
      if (is_new) entry->second = JudgeUnreached(line.spots);
      verdict = entry->second;
    }
    if (!line.note.empty())
      absl::StrAppend(&verdict.sentence, " (", line.note, ")");
    return verdict;
  }

 private:
  Verdict JudgeUnreached(const std::vector<Spot>& spots) {
    const std::vector<Spot> gates =
        gates_.GatesBefore(spots, coverage_, /*may_read_all=*/true);
    if (gates.empty() && gates_.IsOutOfReach(spots))
      return {.kind = Verdict::kOutOfReach,
              .sentence = "out of this harness's reach"};
    Condition best;
    for (const Spot gate : gates) {
      Condition it = DescribeGate(coverage_, gate, evidence_.compares);
      if (it.line.line > 0 && (best.line.line == 0 || it.effect > best.effect))
        best = std::move(it);
    }
    if (best.line.line == 0) {
      return {.kind = Verdict::kBlocked,
              .sentence = "blocked, at no condition that is known",
              .advice = "It may run for an exception, or be called back."};
    }
    const std::string path = aim_.map.lines().files()[best.line.file].path;
    return {.kind = Verdict::kBlocked,
            .sentence = absl::StrCat("blocked at ", NameOf(path), ":",
                                     best.line.line, Quote(best.line)),
            .condition_path = path,
            .condition_line = best.line.line,
            .advice = (best.seen.runs > 0
                           ? absl::StrCat("It saw ", best.seen.values, ". ")
                           : "") +
                      best.Advice()};
  }

  std::string Quote(SourceLine line) {
    const auto [entry, is_new] = sources_.try_emplace(line.file);
    if (is_new) entry->second = ReadSource(aim_.map.lines().files()[line.file]);
    const std::optional<SourceOnDisk>& source = entry->second;
    if (!source || source->is_newer || line.line > source->lines.size())
      return "";
    return absl::StrCat(": ",
                        absl::StripAsciiWhitespace(source->lines[line.line - 1])
                            .substr(0, kMaxQuotedCode));
  }

  Aim& aim_;
  const Evidence& evidence_;
  BlockCoverage coverage_;
  GateFinder gates_;
  const std::set<std::pair<std::string, uint32_t>> failed_at_;
  std::map<std::vector<Spot>, Verdict> unreached_;
  std::map<uint32_t, std::optional<SourceOnDisk>> sources_;
};

struct Row {
  size_t first;
  size_t last;
};

std::vector<Row> RowsOf(const Aim& aim, const std::vector<Verdict>& verdicts) {
  const size_t own = std::count_if(aim.lines.begin(), aim.lines.end(),
                                   [](auto& it) { return !it.path.empty(); });
  std::vector<Row> rows;
  for (size_t i = 0; i < verdicts.size(); ++i) {
    const AimedLine& line = aim.lines[i];
    if (i > 0 && line.name == aim.lines[i - 1].name &&
        (own > kMaxRows || line.path.empty()) &&
        verdicts[i].kind == verdicts[i - 1].kind &&
        verdicts[i].condition_line == verdicts[i - 1].condition_line &&
        verdicts[i].is_in_finding == verdicts[i - 1].is_in_finding) {
      rows.back().last = i;
    } else {
      rows.push_back({i, i});
    }
  }
  return rows;
}

std::string LabelOf(const Aim& aim, Row row) {
  const AimedLine& first = aim.lines[row.first];
  std::string label = Printable(first.name);
  if (first.number > 0) absl::StrAppend(&label, ":", first.number);
  if (row.last > row.first)
    absl::StrAppend(&label, "-", aim.lines[row.last].number);
  return label;
}

}  // namespace

std::vector<Verdict> Judge(Aim& aim, const Evidence& evidence) {
  Jury jury(aim, evidence);
  std::vector<Verdict> verdicts;
  verdicts.reserve(aim.lines.size());
  for (size_t i = 0; i < aim.lines.size(); ++i)
    verdicts.push_back(jury.Judge(i));
  aim.map.lines().Rest();
  return verdicts;
}

void LogVerdicts(const Aim& aim, const std::vector<Verdict>& verdicts) {
  if (verdicts.empty()) return;
  size_t counts[std::size(Verdict::kNames)] = {};
  for (const Verdict& verdict : verdicts) ++counts[verdict.kind];
  Log("%s lines: %d ran, %d blocked, %d out of this harness's reach, %d not in "
      "this binary%s\n",
      aim.is_diff ? "Changed" : "Focused", counts[0], counts[1], counts[2],
      counts[3],
      counts[4] > 0 ? absl::StrCat(", ", counts[4], " with no counters") : "");
  std::vector<Row> rows = RowsOf(aim, verdicts);
  const size_t left_out = rows.size() - std::min(rows.size(), kMaxRows);
  rows.resize(rows.size() - left_out);
  size_t width = 0;
  for (const Row row : rows) width = std::max(width, LabelOf(aim, row).size());
  std::set<std::pair<std::string, uint32_t>> explained;
  for (const Row row : rows) {
    const auto least = std::min_element(
        verdicts.begin() + row.first, verdicts.begin() + row.last + 1,
        [](auto& a, auto& b) { return a.runs < b.runs; });
    Log("  %-*s  %s%s\n", static_cast<int>(width), LabelOf(aim, row),
        Printable(least->sentence),
        least->runs > 0 && row.last > row.first ? " or more" : "");
    if (!least->advice.empty() &&
        explained.emplace(least->condition_path, least->condition_line).second)
      Log("  %*s    %s\n", static_cast<int>(width), "",
          Printable(least->advice));
  }
  if (left_out > 0)
    Log("  and %d more rows; the report of a -run_dir has all\n", left_out);
}

}  // namespace cerebro
