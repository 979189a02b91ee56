#include "engine/search/evaluator.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/process/process_info.h"

namespace cerebro {
namespace {

// A smaller input does not replace one that costs this many times less.
constexpr uint64_t kMaxCostGrowth = 2;
// Nor one that it falls this far short of in edges: the claims alone may leave
// out the rest of a valid input, which later mutants would need.
constexpr double kLeastEdgesKept = 0.9;
// A replacement costs a counted run and a file, so it has to be worth them.
constexpr double kLargestSizeKept = 7.0 / 8;
constexpr int64_t kFirstPulseMicros = 2 * kMicrosPerSecond;

}  // namespace

Evaluator::Evaluator(const Options& options, SearchState& state,
                     Executor& executor, FleetMember& link)
    : options_(options),
      state_(state),
      executor_(executor),
      link_(link),
      tracer_(options, executor, state.coverage, /*is_fuzzing=*/true),
      is_quiet_(options.verbosity == 0 || !link.writes_log()),
      coverage_log_(NewCoverageLog::Options{
          .print_pcs = options.print_pcs != 0,
          .max_functions = static_cast<size_t>(
              ValueOr(options.print_funcs, is_quiet_ ? 0 : 2)),
          .symbolize = options.print_funcs != Options::kUnset}),
      start_micros_(NowMicros()),
      max_runs_(link.is_alone() ? options.runs : link.state().max_runs) {}

void Evaluator::Stop() {
  is_stopped_ = true;
  max_runs_ = 0;
}

void Evaluator::Attend() {
  if (!executor_.Attend()) Stop();
  elapsed_micros_ = NowMicros() - start_micros_;
  if (runs() >= next_pulse_) {
    next_pulse_ = std::bit_ceil(runs() + 1);
    if (elapsed_micros_ >= kFirstPulseMicros) LogProgress("pulse");
  }
}

bool Evaluator::TrySeed(std::string input, const std::string& path) {
  const Tracer::Result result = tracer_.RunCounted(input);
  executor_.CheckPeakMemory();
  const bool is_pinned = options_.keep_seed != 0 && !path.empty();
  if (!result.accepted || !(result.is_new || is_pinned)) return false;
  SeedRecord record;
  record.claims = state_.UncoveredHits();
  record.trace = state_.TraceOfLastRun(input.size(), tracer_.hook_calls());
  record.input = std::move(input);
  record.path = path;
  record.details.is_pinned = is_pinned;
  record.details.is_from_file = true;
  return Commit(std::move(record)).kind != SearchState::Change::kNone;
}

void Evaluator::AddPlaceholderSeed() {
  SeedRecord record;
  record.input = "\n";
  record.trace.size = 1;
  record.details.is_pinned = record.details.is_from_file = true;
  Commit(std::move(record));
}

void Evaluator::BeginTurn(SeedId parent) {
  const Corpus::Seed& seed = state_.corpus.seed(parent);
  parent_id_ = parent;
  parent_ = state_.corpus.inputs()[parent];
  parent_focus_ = seed.focus;
  reducible_size_ =
      options_.reduce_inputs != 0 && !seed.is_pinned ? parent_.size() : 0;
  link_.BeginTurn(parent_, state_.length_limit);
}

Tracer::Result Evaluator::RunAndSample(absl::string_view mutant) {
  const Tracer::Result result = tracer_.RunAndLearn(mutant);
  if (state_.scheduler.wants_samples()) {
    state_.coverage.ForEachHit([this](Feature feature) {
      state_.scheduler.NoteSampledHit(CounterOf(feature));
      link_.NoteSampledHit(CounterOf(feature));
    });
  }
  return result;
}

Evaluator::Find Evaluator::Keep(absl::string_view mutant, size_t focus) {
  SeedRecord record;
  record.input = std::string(mutant);
  record.claims = state_.UncoveredHits();
  record.trace = state_.TraceOfLastRun(mutant.size(), 0);
  record.path = state_.directory.PathOf(mutant);
  record.details.focus = focus;
  record.details.depth = state_.corpus.seed(parent_id_).depth + 1;
  record.details.owns_file = state_.directory.Save(mutant);
  ++executor_.channel().new_units;
  last_find_run_ = runs();
  last_find_size_ = mutant.size();
  if (CanRun()) {
    tracer_.RunCounted(mutant);
    record.trace.cost =
        std::min<uint64_t>(record.trace.cost + tracer_.hook_calls(), INT32_MAX);
  }
  const SearchState::Change change = Commit(std::move(record));
  coverage_log_.Log(state_.program.binary(), change.new_edges,
                    change.new_functions);
  if (change.new_edges.empty()) return Find::kNewCount;
  last_new_edge_run_ = runs();
  return Find::kNewEdge;
}

bool Evaluator::HitsParentsClaims() const {
  const std::vector<Feature>& claims = state_.corpus.seed(parent_id_).claims;
  return std::all_of(claims.begin(), claims.end(), [this](Feature feature) {
    return state_.coverage.WasHit(feature);
  });
}

// The disk and the sorter hear only of the turn's last reduction.
Evaluator::Find Evaluator::TryToReduce(absl::string_view mutant) {
  if (mutant.empty() || !HitsParentsClaims() ||
      state_.coverage.HitEdgeCount() <
          kLeastEdgesKept * state_.scheduler.Edges(parent_id_)) {
    return Find::kNothing;
  }
  // Keep the focus on the same bytes, if they were behind the cut.
  const size_t same =
      std::mismatch(mutant.begin(), mutant.end(), parent_.begin()).first -
      mutant.begin();
  if (parent_focus_ != Edit::kNoFocus && parent_focus_ > same) {
    parent_focus_ -=
        std::min(parent_focus_ - same, parent_.size() - mutant.size());
  }
  parent_.assign(mutant.data(), mutant.size());
  reducible_size_ = mutant.size();
  return Find::kSmaller;
}

void Evaluator::EndTurn() {
  reducible_size_ = 0;
  if (parent_.size() >
          kLargestSizeKept * state_.corpus.inputs()[parent_id_].size() ||
      !CanRun() || !tracer_.RunCounted(parent_).accepted ||
      !HitsParentsClaims()) {
    return;
  }
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(parent_.size(), tracer_.hook_calls());
  if (record.trace.cost > kMaxCostGrowth * state_.scheduler.Cost(parent_id_))
    return;
  const Corpus::Seed& seed = state_.corpus.seed(parent_id_);
  const std::string& old_input = state_.corpus.inputs()[parent_id_];
  record.input = parent_;
  record.path = state_.directory.PathOf(parent_);
  record.claims = seed.claims;
  record.details.replaces = ContentHash(old_input);
  record.details.focus = parent_focus_;
  record.details.owns_file = state_.directory.Save(parent_);
  if (seed.owns_file) state_.directory.Remove(old_input);
  ++executor_.channel().new_units;
  Commit(std::move(record));
  LogChange("REDUCE", parent_.size(), "1 Shrink-");
}

SearchState::Change Evaluator::Commit(SeedRecord record) {
  link_.Publish(record);
  SearchState::Change change = state_.Accept(std::move(record));
  Channel& channel = executor_.channel();
  channel.covered_edges = state_.coverage.covered_edges();
  channel.covered_features = state_.coverage.covered_features();
  channel.corpus_size = state_.corpus.size();
  if (change.kind != SearchState::Change::kNone) {
    CheckExitConditions(state_.corpus.inputs()[change.seed], change);
  }
  return change;
}

void Evaluator::CheckExitConditions(absl::string_view input,
                                    const SearchState::Change& change) {
  if (!options_.exit_on_item.empty() && Sha1(input) == options_.exit_on_item) {
    Log("INFO: found item with checksum '%s', exiting.\n",
        options_.exit_on_item);
    Stop();
  }
  if (options_.exit_on_src_pos.empty()) return;
  for (EdgeId edge : change.new_edges) {
    if (absl::StrContains(
            Symbolize(state_.program.binary().EdgePc(edge), "%F %L"),
            options_.exit_on_src_pos)) {
      Log("INFO: found line matching '%s', exiting.\n",
          Printable(options_.exit_on_src_pos));
      return Stop();
    }
  }
}

void Evaluator::LogFind(absl::string_view edits) {
  LogChange("NEW", last_find_size_, edits);
}

void Evaluator::LogChange(absl::string_view event, size_t size,
                          absl::string_view edits) {
  if (is_quiet_) return;
  Progress progress = state_.Measure(runs(), NowMicros() - start_micros_,
                                     executor_.channel().peak_rss_bytes);
  progress.length_limit = state_.length_limit;
  cerebro::LogProgress(
      event, progress,
      absl::StrCat(" L: ", size, "/", state_.corpus.largest_ever(),
                   " MS: ", edits));
}

void Evaluator::LogProgress(absl::string_view event) {
  if (is_quiet_) return;
  Progress progress =
      state_.Measure(runs(), NowMicros() - start_micros_, OwnPeakRssBytes());
  if (event != "INITED") progress.length_limit = state_.length_limit;
  cerebro::LogProgress(event, progress);
}

}  // namespace cerebro
