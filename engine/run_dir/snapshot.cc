#include "engine/run_dir/snapshot.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "analyzer/binary/machine_code.h"
#include "sancov-hooks/loaded_object.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

constexpr SeedId kNoSeed = UINT32_MAX;

std::string PathOf(const hooks::LoadedObject& object) {
  return object.is_executable() ? ExecutablePath() : AbsolutePath(object.path);
}

// Finds, for an uncovered function, the seed that has come nearest to it.
class Approaches {
 public:
  explicit Approaches(const SearchState& state)
      : binary_(state.program.binary()),
        functions_(state.program.model().functions),
        edges_(functions_.size()),
        first_seed_(binary_.edge_count(), kNoSeed),
        smallest_holder_(functions_.size(), kNoSeed) {
    for (EdgeId edge = 0; edge < binary_.edge_count(); ++edge) {
      const FunctionId function = binary_.FunctionOfEdge(edge);
      if (function != kNoFunction) edges_[function].push_back(edge);
    }
    const std::vector<std::string>& inputs = state.corpus.inputs();
    for (SeedId id = 0; id < inputs.size(); ++id) {
      for (Feature feature : state.corpus.seed(id).unique_features) {
        const EdgeId edge = CounterOf(feature);
        if (edge >= first_seed_.size()) continue;
        first_seed_[edge] = std::min(first_seed_[edge], id);
      }
      state.scheduler.Functions(id).ForEach(
          functions_.size(), [&](FunctionId function) {
            SeedId& holder = smallest_holder_[function];
            if (holder == kNoSeed || inputs[id].size() < inputs[holder].size())
              holder = id;
          });
    }
  }

  // Fills in the uncovered functions that the covered `caller` calls. A caller
  // whose call can be located takes the place of one whose cannot.
  void Describe(FunctionId caller, const std::vector<std::string>& sha1s,
                std::vector<FunctionRecord>& records) const {
    const std::vector<int64_t>& callees = records[caller].calls;
    if (std::all_of(callees.begin(), callees.end(),
                    [&](int64_t it) { return records[it].covered; }))
      return;
    const absl::flat_hash_map<uintptr_t, uintptr_t> calls = CallsIn(caller);
    const std::map<uintptr_t, SeedId> seeds = SeedsAlong(caller);
    for (int64_t callee : callees) {
      FunctionRecord& record = records[callee];
      if (record.covered || record.call_offset != 0) continue;
      const auto known = calls.find(functions_[callee].address);
      const uintptr_t call = known != calls.end() ? known->second : 0;
      record.caller = caller;
      if (call != 0) {
        record.call_offset =
            records[caller].offset + (call - functions_[caller].address);
      }
      const SeedId seed = std::prev(seeds.upper_bound(call))->second;
      record.nearest_seed = seed != kNoSeed ? sha1s[seed] : "";
    }
  }

 private:
  // The first call of each address. Those that are indirect, inlined, or into
  // another object are missing.
  absl::flat_hash_map<uintptr_t, uintptr_t> CallsIn(FunctionId caller) const {
    const ProgramFunction& function = functions_[caller];
    absl::flat_hash_map<uintptr_t, uintptr_t> calls;
    ForEachBranch(
        hooks::ObjectAt(function.address), function.address, function.code_size,
        [&](uintptr_t at, uintptr_t target) { calls.emplace(target, at); });
    return calls;
  }

  // For each edge's address, and for 0: the seed that first reached the last
  // covered edge up to there. Edges are numbered in about the order of the
  // source, which addresses are not.
  std::map<uintptr_t, SeedId> SeedsAlong(FunctionId caller) const {
    SeedId latest = smallest_holder_[caller];
    std::map<uintptr_t, SeedId> seeds = {{0, latest}};
    for (EdgeId edge : edges_[caller]) {
      if (first_seed_[edge] != kNoSeed) latest = first_seed_[edge];
      seeds.emplace(binary_.EdgePc(edge), latest);
    }
    return seeds;
  }

  const BinaryModel& binary_;
  const std::vector<ProgramFunction>& functions_;
  std::vector<std::vector<EdgeId>> edges_;  // By function.
  std::vector<SeedId> first_seed_;          // By edge.
  std::vector<SeedId> smallest_holder_;
};

}  // namespace

std::vector<std::string> InstrumentedObjects() {
  std::vector<std::string> paths = {ExecutablePath()};
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    if (!module.loaded) continue;
    std::string path = PathOf(hooks::ObjectAt(module.address_in_object));
    if (std::find(paths.begin(), paths.end(), path) == paths.end()) {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

std::vector<QueueEntry> DescribeQueue(const SearchState& state,
                                      const std::vector<std::string>& sha1s) {
  std::vector<QueueEntry> queue;
  queue.reserve(sha1s.size());
  for (SeedId id = 0; id < sha1s.size(); ++id) {
    if (sha1s[id].empty()) continue;  // It has no file.
    const Scheduler::SeedReport report = state.scheduler.Report(id);
    queue.push_back({.sha1 = sha1s[id],
                     .size = report.objectives.size,
                     .cost = report.objectives.cost,
                     .edges = report.objectives.edges,
                     .new_edge = report.objectives.brought_new_edge,
                     .complexity = report.objectives.complexity,
                     .rank = report.rank,
                     .potential = report.potential,
                     .score = report.score,
                     .runs = static_cast<int64_t>(report.runs),
                     .depth = state.corpus.seed(id).depth});
  }
  return queue;
}

std::vector<FunctionRecord> DescribeFunctions(
    const SearchState& state, const std::vector<std::string>& sha1s) {
  const std::vector<ProgramFunction>& functions =
      state.program.model().functions;
  const PotentialTable& potentials = state.scheduler.potentials();
  const std::vector<std::string> paths = InstrumentedObjects();
  std::vector<FunctionRecord> records(functions.size());
  hooks::LoadedObject object;
  int64_t object_index = 0;
  for (FunctionId id = 0; id < functions.size(); ++id) {
    const ProgramFunction& function = functions[id];
    if (object.SegmentOf(function.address) == nullptr) {
      object = hooks::ObjectAt(function.address);
      object_index =
          std::find(paths.begin(), paths.end(), PathOf(object)) - paths.begin();
    }
    FunctionRecord& record = records[id];
    record.id = id;
    record.name = function.linkage_name;
    record.file = function.file;
    record.line = function.line;
    record.object = object_index;
    record.offset = object.found() ? function.address - object.base : 0;
    record.covered = potentials.IsCovered(id);
    record.seeds = potentials.Holders(id);
    record.cyclomatic = function.cyclomatic;
    record.complexity = potentials.graph().Complexity(id);
    record.potential = potentials.Potential(id);
    const std::vector<FunctionId>& callees = potentials.graph().Callees(id);
    record.calls.assign(callees.begin(), callees.end());
  }
  const BinaryModel& binary = state.program.binary();
  for (EdgeId edge = 0; edge < binary.edge_count(); ++edge) {
    if (const FunctionId id = binary.FunctionOfEdge(edge); id != kNoFunction) {
      const bool is_covered = state.coverage.IsEdgeCovered(edge);
      if (!is_covered && state.start_up_edges.contains(edge))
        records[id].start_up_edges.push_back(records[id].edges.size());
      records[id].edges += is_covered ? '1' : '0';
    }
  }
  const Approaches approaches(state);
  for (FunctionId id = 0; id < functions.size(); ++id) {
    if (records[id].covered) approaches.Describe(id, sha1s, records);
  }
  return records;
}

std::vector<CompareRecord> DescribeCompares(const SearchState& state) {
  std::vector<CompareRecord> records;
  for (const auto& [place, seen] : state.observations.Describe())
    records.push_back(
        {place.first, place.second, seen.values, seen.runs, seen.varies});
  return records;
}

std::vector<StageRecord> DescribeStages(const StageCounts& counts) {
  std::vector<StageRecord> records;
  for (const StageCount& it : counts) {
    if (it.name().empty()) break;
    records.push_back(
        {std::string(it.name()), it.seconds, static_cast<int64_t>(it.runs),
         static_cast<int64_t>(it.finds), static_cast<int64_t>(it.edges)});
  }
  return records;
}

std::vector<VerdictRecord> DescribeVerdicts(
    const Aim& aim, const std::vector<Verdict>& verdicts) {
  std::vector<VerdictRecord> records;
  records.reserve(verdicts.size());
  for (const Verdict& verdict : verdicts) {
    const AimedLine& line = aim.lines[records.size()];
    records.push_back({.name = line.name,
                       .path = line.path,
                       .line = line.number,
                       .text = line.text,
                       .is_changed = aim.is_diff,
                       .verdict = Verdict::kNames[verdict.kind],
                       .runs = static_cast<int64_t>(verdict.runs),
                       .in_finding = verdict.is_in_finding,
                       .sentence = verdict.sentence,
                       .condition_path = verdict.condition_path,
                       .condition_line = verdict.condition_line,
                       .advice = verdict.advice});
  }
  return records;
}

}  // namespace cerebro
