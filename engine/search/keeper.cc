#include "engine/search/keeper.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/match.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/process/process_info.h"

namespace cerebro {

Keeper::Keeper(const Options& options, SearchState& state, Executor& executor,
               Runner& runner, Peers& peers, const InputFormat* format)
    : options_(options),
      state_(state),
      executor_(executor),
      runner_(runner),
      peers_(peers),
      format_(format),
      coverage_log_(NewCoverageLog::Options{
          .print_pcs = options.print_pcs != 0,
          .max_functions = static_cast<size_t>(
              ValueOr(options.print_funcs, is_quiet_ ? 0 : 2)),
          .symbolize = options.print_funcs != Options::kUnset}) {}

void Keeper::Stop() {
  is_stopped_ = true;
  max_runs_ = 0;
}

void Keeper::Attend() {
  constexpr int64_t kFirstPulseMicros = 2 * kMicrosPerSecond;
  if (!executor_.Attend()) Stop();
  elapsed_micros_ = NowMicros() - start_micros_;
  if (runs() >= next_pulse_) {
    next_pulse_ = std::bit_ceil(runs() + 1);
    if (elapsed_micros_ >= kFirstPulseMicros) LogEvent("pulse");
  }
}

bool Keeper::TrySeed(const std::string& content, const std::string& path) {
  const Trace result = runner_.WithTrailer(
      content, [this](auto body) { return runner_.RunCounted(body); });
  const absl::string_view input = result.bytes;
  executor_.CheckPeakMemory();
  const bool is_pinned = options_.keep_seed != 0 && !path.empty();
  if (!result.accepted || !(result.is_new || is_pinned)) return false;
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(input.size(), result.time);
  state_.NoteUniqueFeatures(record);
  if (IsSha1(NameOf(path))) record.details.inherited_size = input.size();
  executor_.channel().inputs.Keep(input);
  // The first runs of a process are slow.
  constexpr size_t kColdSeeds = 64;
  if (state_.corpus.size() < kColdSeeds)
    record.trace.cost = CostOf(runner_.Retime(result));
  record.input = std::string(input);
  record.path = path;
  record.details.is_pinned = is_pinned;
  record.details.is_from_file = true;
  return Commit(std::move(record)).kind != SearchState::Change::kNone;
}

void Keeper::AddPlaceholderSeed() {
  SeedRecord record;
  record.input = "\n";
  record.trace.size = 1;
  record.details.is_pinned = record.details.is_from_file = true;
  Commit(std::move(record));
}

void Keeper::Keep(Parent find, Ticks time, SeedId parent, Describe describe) {
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(find.bytes.size(), time);
  state_.NoteUniqueFeatures(record);
  executor_.channel().inputs.Keep(find.bytes);
  ++finds_;
  last_find_run_ = runs();
  if (HasRunsLeft()) {
    const bool observes =
        state_.aim != nullptr ||
        std::any_of(record.unique_features.begin(),
                    record.unique_features.end(), [&](auto it) {
                      return !state_.coverage.IsEdgeCovered(CounterOf(it));
                    });
    // The first run of new code is slow.
    record.trace.cost = CostOf(runner_.Measure(find.bytes, observes).time);
  } else {
    runner_.Confirm(find.bytes);
  }
  record.input = std::move(find.bytes);
  record.metadata.layout = std::move(find.layout);
  record.details.focus = find.focus;
  record.details.depth = state_.corpus.seed(parent).depth + 1;
  Save(record);
  const SearchState::Change change = Commit(std::move(record));
  coverage_log_.Log(state_.program.binary(), change.new_edges,
                    change.new_functions);
  edges_ += change.new_edges.size();
  LogChange(change, describe(!change.new_edges.empty()));
  runner_.Lap();
}

void Keeper::Replace(SeedId id, const Parent& smaller) {
  constexpr uint64_t kMaxCostGrowth = 2;
  if (!HasRunsLeft()) return;
  const Trace trace =
      runner_.Measure(smaller.bytes, /*observes=*/state_.aim != nullptr);
  const Corpus::Seed& seed = state_.corpus.seed(id);
  if (!trace.accepted || !state_.HitsUniqueFeatures(id) ||
      CostOf(trace.time) > kMaxCostGrowth * state_.scheduler.Cost(id) ||
      (WasSkipped() && !seed.is_transient))
    return;
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(smaller.bytes.size(), trace.time);
  record.input = smaller.bytes;
  record.unique_features = seed.unique_features;
  record.metadata.layout = smaller.layout;
  record.details.replaces = ContentHash(state_.corpus.inputs()[id]);
  record.details.focus = smaller.focus;
  record.details.is_transient = seed.is_transient;
  record.details.inherited_size = seed.inherited_size;
  Save(record);
  if (seed.owns_file) state_.directory.Remove(state_.corpus.inputs()[id]);
  LogChange(Commit(std::move(record)), "1 Shrink-");
  runner_.Lap();
}

// Or each start would add files for what the corpus has already.
void Keeper::Save(SeedRecord& record) {
  uint32_t& inherited = record.details.inherited_size;
  record.details.is_transient |= WasSkipped();
  if (record.details.is_transient ||
      (inherited > 0 && record.input.size() > inherited / 2))
    return;
  inherited = 0;
  CorpusDirectory::Saved saved = state_.directory.Save(record.input);
  record.path = std::move(saved.path);
  record.details.owns_file = saved.is_own;
  record.details.may_be_unsaved = saved.may_be_unsaved;
  ++executor_.channel().new_units;
}

SearchState::Change Keeper::Commit(SeedRecord record) {
  peers_.OnSeed(record);
  SearchState::Change change = state_.Accept(std::move(record));
  Channel& channel = executor_.channel();
  channel.covered_edges = state_.coverage.covered_edges();
  channel.covered_features = state_.coverage.covered_features();
  channel.corpus_size = state_.corpus.size();
  if (change.kind != SearchState::Change::kNone) CheckExitConditions(change);
  return change;
}

void Keeper::CheckExitConditions(const SearchState::Change& change) {
  if (!options_.exit_on_item.empty() &&
      Sha1(state_.corpus.inputs()[change.seed]) == options_.exit_on_item) {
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

void Keeper::LogChange(const SearchState::Change& change,
                       absl::string_view edits) {
  if (is_quiet_ || change.kind == SearchState::Change::kNone) return;
  log_.Change(change,
              log_.Measure({runs(), NowMicros() - start_micros_,
                            executor_.channel().peak_rss_bytes}),
              edits);
}

void Keeper::LogEvent(absl::string_view event) {
  if (is_quiet_) return;
  log_.Event(event, log_.Measure({runs(), NowMicros() - start_micros_,
                                  OwnPeakRssBytes()}));
}

}  // namespace cerebro
