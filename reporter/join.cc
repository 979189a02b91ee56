#include "reporter/join.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "reporter/verdicts.h"

namespace cerebro::reporter {
namespace {

// Each harness comes to the library by a way of its own.
bool IsSameBug(const Finding& a, const Finding& b) {
  const FindingRecord& x = a.record;
  const FindingRecord& y = b.record;
  if ((x.state == "fixed") != (y.state == "fixed") ||
      a.place.file != b.place.file)
    return false;
  return x.IsSameBug(y) ||
         (x.kind == y.kind && a.place.line > 0 &&
          a.place.line == b.place.line && x.Function() == y.Function() &&
          x.words == y.words && x.trigger == y.trigger);
}

void AddFindings(Summary& part, Summary& whole) {
  for (Finding& finding : part.findings) {
    finding.fuzzers = {part.target};
    const auto known =
        std::ranges::find_if(whole.findings, [&](const Finding& it) {
          return it.fuzzers.back() != part.target && IsSameBug(it, finding);
        });
    if (known == whole.findings.end()) {
      whole.findings.push_back(std::move(finding));
      continue;
    }
    known->record.is_new |= finding.record.is_new;
    known->fuzzers.push_back(part.target);
    known->record.count += finding.record.count;
    if (!finding.command.empty())
      known->variant_commands.push_back(finding.command);
  }
}

// A harness's own functions have the same names, in other files.
void JoinFunctions(std::vector<Summary>& parts, Summary& whole) {
  std::map<std::pair<std::string, std::string>, size_t> known;
  for (Summary& part : parts) {
    for (Function& it : part.functions) {
      it.calls.clear();
      it.caller = Function::kNone;
      const auto [entry, is_new] =
          known.try_emplace({it.symbol, it.place.file}, known.size());
      if (is_new) whole.functions.push_back(it);
      Function& best = whole.functions[entry->second];
      best.covered |= it.covered;
      best.is_in_reach |= it.is_in_reach;
      best.potential = std::min(best.potential, it.potential);
      for (size_t i = 0;
           i < it.edges.size() && it.edges.size() == best.edges.size(); ++i) {
        if (it.edges[i] == '1') best.edges[i] = '1';
      }
    }
  }
  GroupByFile(whole);
}

void JoinSources(const std::vector<Summary>& parts, Summary& whole) {
  std::map<std::string, Source> sources;
  for (const Summary& part : parts) {
    for (const Source& it : part.sources) {
      Source& source = sources.try_emplace(it.path, it).first->second;
      source.is_changed |= it.is_changed;
      for (const auto& [line, state] : it.lines)
        source.lines[line] = std::max(source.lines[line], state);
    }
  }
  for (auto& [path, source] : sources) {
    source.reachable = source.ran = 0;
    for (const auto& [line, state] : source.lines) {
      source.reachable += state != LineState::kOutOfReach;
      source.ran += state == LineState::kRan;
    }
    whole.reachable_lines += source.reachable;
    whole.ran_lines += source.ran;
    whole.sources.push_back(std::move(source));
  }
  std::ranges::stable_sort(whole.sources, {}, [](const Source& it) {
    return std::pair(!it.is_changed, ~(it.reachable - it.ran));
  });
}

// A condition blocks the project if it blocks each harness that gets to it.
void JoinConditions(const std::vector<Summary>& parts, Summary& whole) {
  using Key = std::pair<std::string, int64_t>;
  std::map<Key, size_t> blocked;
  for (const Summary& part : parts) {
    for (const BlockingCondition& it : part.conditions) {
      if (++blocked[{it.place.file, it.place.line}] == 1)
        whole.conditions.push_back(it);
    }
  }
  std::map<Key, size_t> reached;
  for (const Summary& part : parts) {
    for (const Source& source : part.sources) {
      for (const auto& [line, state] : source.lines) {
        if (state == LineState::kRan && blocked.contains({source.path, line}))
          ++reached[{source.path, line}];
      }
    }
  }
  std::erase_if(whole.conditions, [&](const BlockingCondition& it) {
    const Key key = {it.place.file, it.place.line};
    return reached[key] > blocked[key];
  });
  std::ranges::stable_sort(whole.conditions, std::greater<>(),
                           &BlockingCondition::lines);
}

}  // namespace

Summary Join(std::vector<Summary> parts) {
  Summary whole;
  JoinSources(parts, whole);
  JoinConditions(parts, whole);
  JoinFunctions(parts, whole);
  std::set<std::string> notes;
  for (Summary& part : parts) {
    if (whole.root.empty()) whole.root = part.root;
    AddFindings(part, whole);
    AddVerdicts(std::move(part.verdicts), whole);
    for (Difference& it : part.differences)
      whole.differences.push_back({std::move(it.record), part.target});
    std::ranges::move(part.runs, std::back_inserter(whole.runs));
    notes.insert(part.notes.begin(), part.notes.end());
  }
  whole.notes.assign(notes.begin(), notes.end());
  std::ranges::stable_partition(
      whole.findings, [](const Finding& it) { return it.record.is_new; });
  return whole;
}

}  // namespace cerebro::reporter
