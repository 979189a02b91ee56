#include "engine/search/search_state.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "analyzer/binary/code_constants.h"
#include "analyzer/binary/machine_code.h"
#include "engine/search/stage_list.h"
#include "sancov-hooks/function_entries.h"
#include "sancov-hooks/modules.h"

namespace cerebro {

SearchState::SearchState(const Options& options,
                         const std::string& spare_folder)
    : coverage(options.coverage_options()),
      directory(options.paths.empty() ? spare_folder
                                      : AbsolutePath(options.paths[0])),
      scheduler({options.schedule, options.score_factor}),
      learns_strings_(options.use_cmp != 0 && options.tuning.strings) {
  sources.donors = options.cross_over != 0 ? &corpus.inputs() : nullptr;
  sources.layout_of_donor = [this](size_t id) -> const Layout& {
    return corpus.seed(id).metadata.layout;
  };
}

BlockCoverage::IsCovered SearchState::CoveredCounters() const {
  return [this](FunctionId id, uint32_t counter) {
    const EdgeId first = program.binary().FirstEdgeOf(id);
    return first != kNoEdge && (coverage.IsEdgeCovered(first + counter) ||
                                start_up_edges.contains(first + counter));
  };
}

void SearchState::FollowModules() {
  const size_t known = program.model().functions.size();
  if (!program.AddNewModules()) return;
  scheduler.SetProgram(program.model());
  // Seeds from another process may have run them.
  for (FunctionId id = known; id < program.model().functions.size(); ++id) {
    if (scheduler.potentials().IsCovered(id)) LearnStrings(id);
  }
}

void SearchState::LearnStrings(FunctionId id) {
  if (!learns_strings_) return;
  const ProgramFunction& function = program.model().functions[id];
  for (const std::string& text : image_strings_.NewStringsOf(function)) {
    sources.dictionary.AddImageString(text);
    if (function.calls_scanf) sources.dictionary.AddScanFormat(text);
  }
}

void SearchState::NoteStartUp() {
  coverage.ForEachHit([this](Feature feature) {
    if (IsEdge(CounterOf(feature))) start_up_edges.insert(CounterOf(feature));
  });
  for (const FunctionId id : TraceOfLastRun(0, 0).functions)
    start_up_functions_.push_back(id);
}

void SearchState::LearnStartUpStrings() {
  constexpr uint32_t kMaxCodeBytes = 64 << 10;
  if (!learns_strings_) return;
  uint32_t code_bytes = 0;
  for (const FunctionId id : std::exchange(start_up_functions_, {})) {
    const ProgramFunction& function = program.model().functions[id];
    if (IsSupportCode(function)) continue;
    LearnStrings(id);
    const hooks::LoadedObject object = hooks::StayingObjectAt(function.address);
    // Only C++ builds strings in place.
    if (!absl::StartsWith(function.linkage_name, "_") ||
        !IsReadable(object, function.address, function.code_size) ||
        code_bytes + function.code_size > kMaxCodeBytes)
      continue;
    code_bytes += function.code_size;
    for (const std::string& text : InlinedStrings(
             object, Disassemble(function.address, function.code_size)))
      sources.dictionary.AddImageString(text);
  }
}

void SearchState::NoteUniqueFeatures(SeedRecord& record) const {
  record.unique_features = coverage.UncoveredHits();
  for (const Feature feature : record.unique_features) {
    record.feature_functions.push_back(
        program.binary().FunctionOfEdge(CounterOf(feature)));
  }
}

bool SearchState::HitsUniqueFeatures(SeedId id) const {
  const std::vector<Feature>& unique_features = corpus.seed(id).unique_features;
  return std::all_of(unique_features.begin(), unique_features.end(),
                     [this](Feature it) { return coverage.WasHit(it); });
}

SeedTrace SearchState::TraceOfLastRun(size_t input_size, Ticks time) {
  FollowModules();
  const BinaryModel& binary = program.binary();
  SeedTrace trace = {.size = static_cast<uint32_t>(input_size),
                     .cost = CostOf(time),
                     .functions = {}};
  std::vector<FunctionId>& functions = trace.functions;
  const auto add = [&functions](FunctionId id) {
    if (id != kNoFunction && (functions.empty() || functions.back() != id)) {
      functions.push_back(id);
    }
  };
  coverage.ForEachHit([&](Feature feature) {
    if (!IsEdge(CounterOf(feature))) return;
    ++trace.edges;
    add(binary.FunctionOfEdge(CounterOf(feature)));
  });
  for (uint32_t i = 0; i < hooks::EnteredFunctionCount(); ++i) {
    if (hooks::WasEnteredInThisRun(i)) {
      add(binary.FunctionAt(hooks::EnteredFunctionAddress(i)));
    }
  }
  if (!std::is_sorted(functions.begin(), functions.end())) {
    std::sort(functions.begin(), functions.end());
    functions.erase(std::unique(functions.begin(), functions.end()),
                    functions.end());
  }
  return trace;
}

SearchState::Change SearchState::Accept(SeedRecord record) {
  if (record.details.replaces != 0) return Replace(record);
  if (record.details.describes != 0) return Learn(record), Change();
  std::vector<FunctionId>& feature_functions = record.feature_functions;
  feature_functions.resize(record.unique_features.size(), kNoFunction);
  size_t uncovered = 0;
  for (size_t i = 0; i < record.unique_features.size(); ++i) {
    if (coverage.IsCovered(record.unique_features[i])) continue;
    record.unique_features[uncovered] = record.unique_features[i];
    feature_functions[uncovered++] = feature_functions[i];
  }
  record.unique_features.resize(uncovered);
  if (record.unique_features.empty() &&
      (!record.details.is_pinned || corpus.Find(ContentHash(record.input)))) {
    return {};
  }

  Change change;
  change.kind = Change::kAdded;
  std::vector<UniqueFeature> unique_features;
  unique_features.reserve(record.unique_features.size());
  for (Feature feature : record.unique_features) {
    UniqueFeature& unique = unique_features.emplace_back();
    if (const uint32_t counter = CounterOf(feature); IsEdge(counter)) {
      unique = {counter, feature_functions[unique_features.size() - 1],
                !coverage.IsEdgeCovered(counter)};
      if (unique.is_new_edge) change.new_edges.push_back(counter);
    }
    coverage.MarkCovered(feature);
  }
  const std::vector<ProgramFunction>& functions = program.model().functions;
  for (FunctionId id : record.trace.functions) {
    if (id >= functions.size() || scheduler.potentials().IsCovered(id))
      continue;
    change.new_functions.push_back(id);
    LearnStrings(id);
  }

  // One long find is no sign that all seeds should grow.
  if (record.details.is_from_file ||
      record.input.size() <= 2 * length_limit.value())
    length_limit.RaiseTo(record.input.size());
  scheduler.Add(record.trace, std::move(unique_features), record.details.depth);
  record.unique_features.shrink_to_fit();
  Corpus::Seed seed;
  seed.unique_features = std::move(record.unique_features);
  seed.focus = record.details.focus;
  seed.depth = record.details.depth;
  seed.has_new_edge = !change.new_edges.empty();
  seed.is_initial = record.details.is_from_file && !record.path.empty();
  seed.metadata = std::move(record.metadata);
  if (seed.is_initial) sources.initial.push_back(corpus.size());
  if (seed.has_new_edge) sources.novel.push_back(corpus.size());
  news.push_back(corpus.size());
  for (const EdgeId edge : change.new_edges)
    edge_holders.emplace_back(edge, corpus.size());
  seed.is_pinned = record.details.is_pinned;
  seed.owns_file = record.details.owns_file;
  seed.is_transient = record.details.is_transient;
  seed.inherited_size = record.details.inherited_size;
  change.seed = corpus.Add(std::move(record.input), std::move(seed));
  return change;
}

void SearchState::Learn(const KnownCheck& check) {
  const bool is_known = std::any_of(
      checks.begin(), checks.end(),
      [&](const KnownCheck& it) { return it.place == check.place; });
  if (std::count(checks.begin(), checks.end(), check) == 0)
    checks.push_back(check);
  // Earlier probes have failed at this check, and shown nothing.
  for (SeedId id = 0; id < corpus.size() && !is_known; ++id) {
    corpus.seed(id).metadata.done_stages &= ~BitOf(StageId::structure);
    news.push_back(id);
  }
}

void SearchState::Learn(SeedRecord& update) {
  for (const KnownCheck& check : update.checks) Learn(check);
  for (const Dictionary::Token& token : update.tokens)
    sources.dictionary.Add(token.source, token.bytes);
  const std::optional<SeedId> id = corpus.Find(update.details.describes);
  if (!id) return;
  Metadata& metadata = corpus.metadata({*id, update.details.stream});
  metadata.done_stages |= update.metadata.done_stages;
  if (!update.metadata.layout.empty())
    metadata.layout = std::move(update.metadata.layout);
  if (metadata.hints.empty())
    corpus.KeepHints(metadata, std::move(update.metadata.hints));
}

SearchState::Change SearchState::Replace(SeedRecord& record) {
  Change change;
  const std::optional<SeedId> id = corpus.Find(record.details.replaces);
  if (!id) return change;
  Corpus::Seed& seed = corpus.seed(*id);
  if (seed.is_pinned || record.input.size() >= corpus.inputs()[*id].size() ||
      !std::includes(record.unique_features.begin(),
                     record.unique_features.end(), seed.unique_features.begin(),
                     seed.unique_features.end())) {
    return change;
  }
  seed.owns_file = record.details.owns_file;
  seed.inherited_size = record.details.inherited_size;
  seed.runs_at_reduction = scheduler.Runs(*id);
  seed.focus = record.details.focus;
  seed.metadata.layout = std::move(record.metadata.layout);
  corpus.Replace(*id, std::move(record.input));
  scheduler.Update(*id, record.trace);
  change.kind = Change::kReplaced;
  change.seed = *id;
  return change;
}

}  // namespace cerebro
