#include "reporter/verdicts.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/files.h"
#include "reporter/render.h"

namespace cerebro::reporter {
namespace {

constexpr const char* kBestFirst[] = {"ran", "blocked", "out-of-reach",
                                      "no-counters"};
constexpr int64_t kMaxGap = 8;

size_t RankOf(const VerdictRecord& record) {
  return std::find(std::begin(kBestFirst), std::end(kBestFirst),
                   record.verdict) -
         kBestFirst;
}

}  // namespace

void AddVerdicts(std::vector<VerdictRecord> more, Summary& summary) {
  std::map<std::pair<std::string, int64_t>, size_t> known;
  for (const VerdictRecord& it : summary.verdicts)
    known.try_emplace({it.name, it.line}, known.size());
  for (VerdictRecord& it : more) {
    const auto [entry, is_new] =
        known.try_emplace({it.name, it.line}, known.size());
    if (is_new) summary.verdicts.push_back(it);
    VerdictRecord& best = summary.verdicts[entry->second];
    const auto rank = [](const VerdictRecord& one) {
      return std::tuple(RankOf(one), !one.in_finding, -one.runs);
    };
    if (rank(it) < rank(best)) best = std::move(it);
  }
}

void MergeVerdicts(const std::vector<const Run*>& newest_first,
                   Summary& summary) {
  for (const Run* run : newest_first)
    AddVerdicts(ReadRecords<VerdictRecord>(run->name, summary.notes), summary);
  if (!newest_first.empty()) summary.root = newest_first[0]->info.directory;
  for (std::string it = summary.root; it.size() > 1;
       it.resize(std::min(it.size() - 1, it.rfind('/')))) {
    if (KindOfPath(JoinPath(it, ".git")) == PathKind::kMissing) continue;
    summary.root = it;
    break;
  }
  for (const VerdictRecord& it : summary.verdicts) {
    if (!absl::EndsWith(it.path, "/" + it.name)) continue;
    summary.root = it.path.substr(0, it.path.size() - it.name.size() - 1);
    break;
  }
}

std::string VerdictRun::Label() const {
  return PlaceText({first->name, first->line}) +
         (last != first ? absl::StrCat("-", last->line) : "");
}

std::string VerdictRun::Sentence() const {
  const auto [least, most] = std::minmax_element(
      first, last + 1, [](auto& a, auto& b) { return a.runs < b.runs; });
  if (least->runs == most->runs) return first->sentence;
  return absl::StrCat("ran ", least->runs, " to ", most->runs, " times");
}

std::vector<VerdictRun> RunsOfVerdicts(
    const std::vector<VerdictRecord>& verdicts) {
  std::vector<VerdictRun> runs;
  for (const VerdictRecord& it : verdicts) {
    const VerdictRecord* last = runs.empty() ? nullptr : runs.back().last;
    if (last != nullptr && last->name == it.name &&
        last->verdict == it.verdict &&
        last->condition_line == it.condition_line && !last->in_finding &&
        !it.in_finding &&
        (it.path.empty() || it.line - last->line <= kMaxGap)) {
      runs.back().last = &it;
    } else {
      runs.push_back({&it, &it});
    }
  }
  return runs;
}

std::string VerdictTotals(const std::vector<VerdictRecord>& verdicts) {
  size_t counts[std::size(kBestFirst) + 1] = {};
  for (const VerdictRecord& it : verdicts) ++counts[RankOf(it)];
  return absl::StrFormat(
      "%s lines: %d ran, %d blocked, %d out of this harness's reach, %d not in "
      "this binary%s",
      verdicts[0].is_changed ? "Changed" : "Focused", counts[0], counts[1],
      counts[2], counts[4],
      counts[3] > 0 ? absl::StrCat(", ", counts[3], " with no counters") : "");
}

}  // namespace cerebro::reporter
