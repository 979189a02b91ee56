#include "engine/search/evaluator.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/match.h"
#include "engine/base/characters.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/mutate/mutator.h"
#include "engine/process/process_info.h"
#include "sancov-hooks/observations.h"

namespace cerebro {
namespace {

constexpr int64_t kFirstPulseMicros = 2 * kMicrosPerSecond;
constexpr double kLeastMicrosToTime = 4;
constexpr double kMaxCostToTime = 16;

}  // namespace

Evaluator::Evaluator(const Options& options, SearchState& state,
                     Executor& executor, Peers& peers)
    : options_(options),
      state_(state),
      executor_(executor),
      peers_(peers),
      tracer_(options, executor, state.coverage, /*is_fuzzing=*/true),
      reducer_(state),
      log_(state),
      is_quiet_(options.verbosity == 0 || !peers.part.writes_log),
      coverage_log_(NewCoverageLog::Options{
          .print_pcs = options.print_pcs != 0,
          .max_functions = static_cast<size_t>(
              ValueOr(options.print_funcs, is_quiet_ ? 0 : 2)),
          .symbolize = options.print_funcs != Options::kUnset}),
      start_micros_(NowMicros()),
      max_runs_(peers.part.max_runs) {
  mender_.SetSubject(reducer_.parent(), nullptr);
}

void Evaluator::Stop() {
  is_stopped_ = true;
  max_runs_ = 0;
}

void Evaluator::Attend() {
  if (!executor_.Attend()) Stop();
  elapsed_micros_ = NowMicros() - start_micros_;
  if (runs() >= next_pulse_) {
    next_pulse_ = std::bit_ceil(runs() + 1);
    if (elapsed_micros_ >= kFirstPulseMicros) LogEvent("pulse");
  }
}

bool Evaluator::TrySeed(std::string input, const std::string& path) {
  const Tracer::Result result = tracer_.RunCounted(input, Origin::kGiven);
  meter_.Estimate(tracer_.hook_calls());
  executor_.CheckPeakMemory();
  const bool is_pinned = options_.keep_seed != 0 && !path.empty();
  if (!result.accepted || !(result.is_new || is_pinned)) return false;
  SeedRecord record;
  record.trace = state_.TraceOfLastRun(input.size(), tracer_.hook_calls());
  state_.ClaimUncoveredHits(record);
  if (IsSha1(NameOf(path))) record.details.inherited_size = input.size();
  executor_.channel().inputs.Keep(input);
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

void Evaluator::BeginTurn(SeedId seed) {
  reducer_.BeginTurn(seed, options_.reduce_inputs != 0);
  mender_.SetSubject(reducer_.parent(), nullptr);
  Measure();
  // Part of a short input's cost is there whatever its size.
  constexpr size_t kFixedBytes = 32;
  seed_cost_ = state_.scheduler.Cost(seed);
  cost_per_byte_ = seed_cost_ / (reducer_.parent().bytes.size() + kFixedBytes);
  // A slow seed has only slow mutants, and a fast target cannot afford a clock.
  times_mutants_ = options_.runs < 0 && options_.tuning.slow_edits &&
                   elapsed_micros_ > kLeastMicrosToTime * runs() &&
                   state_.scheduler.RelativeCost(seed) < kMaxCostToTime;
  peers_.OnTurnBegin(reducer_.parent().bytes, state_.length_limit.value());
}

Find Evaluator::TryPatched(absl::string_view bytes,
                           absl::Span<const Patch> patches, const char* label) {
  patched_.assign(bytes.data(), bytes.size());
  const std::vector<Shift> shifts = ApplyPatches(patches, patched_);
  patched_.resize(std::clamp<size_t>(patched_.size(), 1, max_size()));
  if (options_.only_ascii != 0) ForceAscii(patched_);
  const size_t focus = patches.empty()
                           ? Edit::kNoFocus
                           : patches[0].position + patches[0].bytes.size();
  return Try({patched_, focus, shifts}, [label](Find) { return label; });
}

Find Evaluator::TryTimed(const Mutant& mutant, Describe describe) {
  const int64_t start = NowTicks();
  const Find find = Try(mutant, describe);
  // Keeping a find takes time that is not the mutant's.
  if (find < Find::kNewCount) slow_edits_.NoteTime(NowTicks() - start);
  return find;
}

bool Evaluator::IsAllowed(absl::string_view input) const {
  return input.size() <= state_.length_limit.max() &&
         (options_.only_ascii == 0 ||
          std::all_of(input.begin(), input.end(), IsTextByte));
}

Find Evaluator::TryMended(const Mutant& mutant, Describe describe) {
  mender_.Begin(mutant, state_.length_limit.max());
  const Parent& input = mender_.input();
  // A seed should be valid, so a broken input is kept only for what the mended
  // one lacks.
  std::optional<Parent> broken;
  Find find = Find::kNothing;
  while (IsAllowed(input.bytes)) {
    const Tracer::Result result = Run(input.bytes);
    const bool has_mismatch = hooks::watches.mismatches.size() > 0;
    if (has_mismatch && result.is_new && !broken) broken = input;
    if (CanRun() && mender_.Repair(state_.coverage)) continue;
    if (result.is_new || !has_mismatch)
      find = Judge(result, input.bytes, input.focus, input.layout, describe);
    break;
  }
  if (broken && broken->bytes != input.bytes && HasRunsLeft()) {
    if (const Tracer::Result result = Run(broken->bytes); result.is_new) {
      find = std::max(find, Judge(result, broken->bytes, broken->focus,
                                  broken->layout, describe));
    }
    if (HasRunsLeft() && IsAllowed(input.bytes)) Run(input.bytes);
  }
  return find;
}

Parent Evaluator::Tried() const {
  Parent tried = is_mended_ ? mender_.mutant()
                            : Parent{std::string(tried_.bytes), tried_.focus,
                                     subject().layout};
  tried.layout.Prune(tried.bytes);
  return tried;
}

bool Evaluator::RecordTried() {
  const absl::string_view input =
      is_mended_ ? mender_.input().bytes : tried_.bytes;
  if (!CanRun() || !IsAllowed(input)) return false;
  tracer_.RunRecorded(input);
  return true;
}

Tracer::Result Evaluator::RunAndSample(absl::string_view mutant) {
  const Tracer::Result result = tracer_.Run(mutant, Origin::kMutant);
  if (!state_.scheduler.wants_samples()) return result;
  SampledHits* const shared = peers_.sampled_hits();
  state_.coverage.ForEachHit([&](Feature feature) {
    const uint32_t edge = CounterOf(feature);
    state_.scheduler.NoteSampledHit(edge);
    if (shared != nullptr) shared->Add(edge);
  });
  return result;
}

// For an input that is to be kept: runs it plainly, and returns its hook calls
// unless the target rejects it. A run bounded by -runs has to be repeatable,
// and a counted run can observe, which is worth it for `claims` on a counter
// that has never been hit.
std::optional<uint64_t> Evaluator::RunForCalls(
    absl::string_view input, absl::Span<const Feature> claims) {
  const auto is_first_hit = [this](Feature it) {
    return !state_.coverage.WasEdgeCovered(CounterOf(it));
  };
  const bool observes =
      hooks::observations != nullptr &&
      (state_.aim != nullptr ||
       std::any_of(claims.begin(), claims.end(), is_first_hit));
  if (options_.runs >= 0 || !options_.tuning.timing || observes ||
      tracer_.needs_hook_calls()) {
    tracer_.Confirm(input, /*more=*/1);
    if (!tracer_.RunCounted(input, Origin::kGiven, observes).accepted)
      return std::nullopt;
    return tracer_.hook_calls();
  }
  tracer_.Confirm(input);  // The runs that are timed are as fast as mutants.
  const auto time_run = [&]() -> std::optional<int64_t> {
    const int64_t start = NowTicks();
    if (!tracer_.Run(input, Origin::kMutant).accepted) return std::nullopt;
    return NowTicks() - start;
  };
  std::optional<int64_t> time = time_run();
  if (!time) return std::nullopt;
  const uint32_t edge_cost = state_.CostOfLastRun(input.size());
  // The process may have been off its core meanwhile.
  if (call_estimate_.Excess(*time, edge_cost) > 1 && HasRunsLeft())
    time = std::min(*time, time_run().value_or(*time));
  call_estimate_.NoteTime(*time, edge_cost);
  if (!call_estimate_.WantsCount() || !HasRunsLeft())
    return call_estimate_.Calls(*time, edge_cost);
  tracer_.RunCounted(input, Origin::kMutant);
  call_estimate_.NoteCount(tracer_.hook_calls(), edge_cost);
  return tracer_.hook_calls();
}

Find Evaluator::Keep(absl::string_view mutant, size_t focus,
                     const Layout& layout, Describe describe) {
  SeedRecord record;
  record.input = std::string(mutant);
  record.trace = state_.TraceOfLastRun(mutant.size(), 0);
  state_.ClaimUncoveredHits(record);
  executor_.channel().inputs.Keep(mutant);
  record.details.focus = focus;
  record.details.depth = state_.corpus.seed(reducer_.seed()).depth + 1;
  ++finds_;
  last_find_run_ = runs();
  if (HasRunsLeft()) {
    record.trace.cost = std::min<uint64_t>(
        record.trace.cost + RunForCalls(mutant, record.claims).value_or(0),
        INT32_MAX);
  } else {
    tracer_.Confirm(record.input);
  }
  Save(record);
  const SearchState::Change change = Commit(std::move(record));
  if (change.kind == SearchState::Change::kAdded) {
    Layout& inherited = state_.corpus.seed(change.seed).layout;
    inherited = layout;
    inherited.Prune(mutant);
  }
  coverage_log_.Log(state_.program.binary(), change.new_edges,
                    change.new_functions);
  const Find find = change.new_edges.empty() ? Find::kNewCount : Find::kNewEdge;
  if (find == Find::kNewEdge) last_new_edge_run_ = runs();
  meter_.NoteEdges(change.new_edges.size());
  LogChange(change, describe(find));
  return find;
}

void Evaluator::EndTurn() {
  if (mender_.checksums.DropHopeless()) tracer_.FollowWatches();
  if (!reducer_.EndTurn() || !CanRun()) return;
  const std::optional<uint64_t> calls =
      RunForCalls(reducer_.parent().bytes, /*claims=*/{});
  if (!calls) return;
  std::optional<SeedRecord> record = reducer_.Replacement(*calls);
  if (!record || (WasSkipped() && !record->details.is_transient)) return;
  Save(*record);
  if (state_.corpus.seed(reducer_.seed()).owns_file) {
    state_.directory.Remove(state_.corpus.inputs()[reducer_.seed()]);
  }
  const SearchState::Change change = Commit(*std::move(record));
  if (change.kind == SearchState::Change::kReplaced)
    state_.corpus.seed(change.seed).layout = reducer_.parent().layout;
  LogChange(change, "1 Shrink-");
}

// Or each start would add files for what the corpus has already.
void Evaluator::Save(SeedRecord& record) {
  uint32_t& inherited = record.details.inherited_size;
  record.details.is_transient |= WasSkipped();
  if (record.details.is_transient ||
      (inherited > 0 && record.input.size() > inherited / 2))
    return;
  inherited = 0;
  CorpusDirectory::Saved saved = state_.directory.Save(record.input);
  record.path = std::move(saved.path);
  record.details.owns_file = saved.is_own;
  record.details.may_be_unsaved = state_.directory.writer().has_unsaved();
  ++executor_.channel().new_units;
}

SearchState::Change Evaluator::Commit(SeedRecord record) {
  peers_.OnSeed(record);
  SearchState::Change change = state_.Accept(std::move(record));
  Channel& channel = executor_.channel();
  channel.covered_edges = state_.coverage.covered_edges();
  channel.covered_features = state_.coverage.covered_features();
  channel.corpus_size = state_.corpus.size();
  if (change.kind != SearchState::Change::kNone) CheckExitConditions(change);
  return change;
}

void Evaluator::CheckExitConditions(const SearchState::Change& change) {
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

void Evaluator::LogChange(const SearchState::Change& change,
                          absl::string_view edits) {
  if (is_quiet_ || change.is_repeat ||
      change.kind == SearchState::Change::kNone)
    return;
  log_.Change(change,
              log_.Measure({runs(), NowMicros() - start_micros_,
                            executor_.channel().peak_rss_bytes}),
              edits);
}

void Evaluator::LogEvent(absl::string_view event) {
  if (is_quiet_) return;
  log_.Event(event, log_.Measure({runs(), NowMicros() - start_micros_,
                                  OwnPeakRssBytes()}));
}

}  // namespace cerebro
