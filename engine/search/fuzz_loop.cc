#include "engine/search/fuzz_loop.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/flags/mode.h"

namespace cerebro {
namespace {

constexpr int64_t kDefaultLenControl = 100;
// Rescanning a large folder may take one part in this many of the time.
constexpr int64_t kTimePerRescan = 200;

// More seeds than kFewSeeds may be what an earlier run left behind.
constexpr size_t kFewSeeds = 8;
constexpr size_t kMaxOpeningTurns = 512;

// The share of the time that may go to tracking compare distances, and the
// share up to which a seed that came closer than any other is followed up.
constexpr double kShareForDistance = 0.03;
constexpr double kShareForCloseSeeds = 0.15;
// Tracking makes a run up to this much slower; from this counted cost on, the
// compares outweigh what every run costs.
constexpr double kTrackingSlowdown = 4;
constexpr double kCostForFullSlowdown = 1000;
// A run has stalled after this many runs without a new edge, or after one in
// kStalledFraction of all its runs if that is more.
constexpr uint64_t kRunsUntilStalled = 10000;
constexpr uint64_t kStalledFraction = 16;

constexpr size_t kMinTrimLength = 16;
constexpr uint64_t kMaxTrimRuns = 32;

// A turn is cut short once it has taken this long, and this many times longer
// than its runs would at the average speed.
constexpr int64_t kOverdueMicros = 50 * kMicrosPerMilli;
constexpr double kOverdueFactor = 4;
constexpr double kOverdueDamping = 0.25;

}  // namespace

FuzzLoop::FuzzLoop(const Options& options, uint64_t random_seed,
                   SearchState& state, Executor& executor, FleetMember& link)
    : options_(options),
      state_(state),
      executor_(executor),
      link_(link),
      random_(random_seed),
      evaluator_(options, state, executor, link),
      maker_(options, random_, state.sources, executor, state.coverage),
      solve_stage_(options, HasCustomMutator(), state, evaluator_, random_),
      len_control_(ValueOr(options.len_control,
                           HasCustomMutator() ? 0 : kDefaultLenControl)),
      next_reload_micros_(options.reload * kMicrosPerSecond) {
  state.max_length =
      std::min(state.max_length, executor.channel().input_capacity);
  state.length_limit = len_control_ == 0
                           ? state.max_length
                           : std::min(state.length_limit, state.max_length);
}

absl::Status FuzzLoop::Run() {
  LoadSeeds();
  if (!evaluator_.is_stopped()) CEREBRO_RETURN_IF_ERROR(EnsureSeed());
  if (!link_.state().has_loaded_seeds) OpenWithRandomSeeds();
  link_.Join(state_);
  link_.state().has_loaded_seeds = true;
  executor_.channel().WakeWatcher();
  evaluator_.LogProgress("INITED");
  while (evaluator_.CanRun()) {
    TakeTurn();
    LogScheduleIfChanged();
    GrowLengthLimit();
    link_.Receive(state_);
    Reload();
  }
  if ((executor_.channel().attention & kStopRequested) == 0) {
    if (!evaluator_.is_quiet()) LogSchedule(state_.scheduler);
    evaluator_.LogProgress("DONE");
  }
  return absl::OkStatus();
}

// Neither the sorter's order nor the solver's depends much on -seed. A fuzzer
// that is started again after each crash would take the same first turns each
// time, die of the same bug, and never reach the other seeds.
void FuzzLoop::OpenWithRandomSeeds() {
  if (state_.corpus.size() <= kFewSeeds) return;
  std::vector<SeedId> seeds(state_.corpus.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  const size_t count = std::min(seeds.size(), kMaxOpeningTurns);
  for (size_t i = 0; i < count; ++i) {
    std::swap(seeds[i], seeds[random_.Between(i, seeds.size() - 1)]);
  }
  seeds.resize(count);
  state_.scheduler.OpenWith(seeds);
}

void FuzzLoop::TakeTurn() {
  const Turn turn = state_.scheduler.Next();
  const uint64_t first_run = evaluator_.runs();
  evaluator_.BeginTurn(turn.seed);
  if (state_.scheduler.Runs(turn.seed) == 0) Trim();
  maker_.BeginTurn(evaluator_.parent(), evaluator_.parent_focus(),
                   state_.length_limit);

  const bool tracks_distance = ShouldTrackDistance(turn);
  evaluator_.tracer().SetTracksDistance(tracks_distance);
  if (tracks_distance && state_.corpus.seed(turn.seed).is_solved) {
    solve_stage_.Revisit(turn.seed, random_.OneIn(2)
                                        ? evaluator_.parent()
                                        : maker_.Make(evaluator_.parent()));
  }
  solve_stage_.Visit(turn.seed);
  link_.EndSolving();
  Havoc(turn);
  evaluator_.tracer().SetTracksDistance(false);
  evaluator_.EndTurn();

  const uint64_t runs = evaluator_.runs() - first_run;
  state_.scheduler.NoteRuns(turn.seed, runs);
  link_.EndTurn(runs);
  if (tracks_distance) {
    distance_runs_ += runs * TrackedRunCost(turn.seed);
    fruitless_distance_runs_ = evaluator_.last_find_run() > first_run
                                   ? 0
                                   : fruitless_distance_runs_ + runs;
  }
}

void FuzzLoop::Havoc(const Turn& turn) {
  state_.sources.seed_hints = state_.corpus.seed(turn.seed).hints;
  const int64_t start_micros = evaluator_.elapsed_micros();
  uint32_t energy = turn.energy;
  for (uint32_t i = 0; i < energy && evaluator_.CanRun(); ++i) {
    const absl::string_view mutant = maker_.Make(evaluator_.parent());
    const Evaluator::Find find = evaluator_.Try(mutant, maker_.last_focus());
    if (find > Evaluator::Find::kSmaller) {
      evaluator_.LogFind(maker_.Reward(find == Evaluator::Find::kNewEdge));
      energy = std::max(energy, std::min(2 * energy, turn.max_energy));
    }
    if (evaluator_.elapsed_micros() != start_micros &&
        IsTurnOverdue(turn, start_micros)) {
      return state_.scheduler.Damp(turn.seed, kOverdueDamping);
    }
  }
}

// Deletes halves of the parent, then quarters and so on, while it keeps its
// claims. Havoc would get there too, but with more runs on the large input.
void FuzzLoop::Trim() {
  if (!evaluator_.can_reduce() || HasCustomMutator() ||
      evaluator_.parent().size() > state_.max_length) {
    return;
  }
  const std::string& parent = evaluator_.parent();
  const uint64_t last_run = evaluator_.runs() + kMaxTrimRuns;
  for (size_t length = parent.size() / 2; length >= kMinTrimLength;
       length /= 2) {
    for (size_t end = parent.size(); end >= length && length < parent.size();
         end -= length) {
      if (evaluator_.runs() >= last_run || !evaluator_.CanRun()) return;
      std::string shorter = parent.substr(0, end - length) + parent.substr(end);
      if (options_.only_ascii != 0) ForceAscii(shorter);
      if (evaluator_.Try(shorter, end - length) > Evaluator::Find::kSmaller) {
        evaluator_.LogFind("1 Trim-");
      }
    }
  }
}

// Tracking makes runs slower, so it waits until new edges have grown rare, and
// grows rare itself while it finds nothing.
bool FuzzLoop::ShouldTrackDistance(const Turn& turn) {
  if (options_.use_cmp == 0 || !evaluator_.tracer().can_track_distance())
    return false;
  const uint64_t runs = evaluator_.runs();
  if (runs - evaluator_.last_new_edge_run() <
      std::max(kRunsUntilStalled, runs / kStalledFraction)) {
    return false;
  }
  const std::vector<Feature>& claims = state_.corpus.seed(turn.seed).claims;
  const double share =
      std::any_of(claims.begin(), claims.end(), CoverageMap::IsDistance)
          ? kShareForCloseSeeds
          : kShareForDistance;
  const double patience =
      1 /
      (1 + static_cast<double>(fruitless_distance_runs_) / kRunsUntilStalled);
  return distance_runs_ < share * patience * runs;
}

// In ordinary runs of a typical seed.
double FuzzLoop::TrackedRunCost(SeedId seed) const {
  const Scheduler& scheduler = state_.scheduler;
  const double share_in_compares =
      std::min(1.0, scheduler.Cost(seed) / kCostForFullSlowdown);
  return 1 + (kTrackingSlowdown - 1) * share_in_compares *
                 std::max(1.0, scheduler.RelativeCost(seed));
}

// Counted cost cannot see time in uninstrumented code or in the kernel. The
// clock can, but a run bounded by -runs has to be repeatable.
bool FuzzLoop::IsTurnOverdue(const Turn& turn, int64_t start_micros) {
  const int64_t now = evaluator_.elapsed_micros();
  return options_.runs < 0 && now - start_micros > kOverdueMicros &&
         now - start_micros >
             kOverdueFactor * turn.max_energy * now / evaluator_.runs();
}

void FuzzLoop::LoadSeeds() {
  Mailbox::Member& brief = link_.state();
  state_.FollowModules();
  if (brief.has_suspect) {
    evaluator_.tracer().Run(std::string(executor_.channel().input()));
  }
  // This run also absorbs the coverage of whatever the target sets up lazily.
  if (!brief.has_run_empty_input.exchange(true)) evaluator_.tracer().Run("");
  if (brief.has_loaded_seeds) return;
  const std::vector<FileEntry>& files = state_.seed_files;
  while (brief.next_seed_file < files.size()) {
    evaluator_.CanRun();
    if (evaluator_.is_stopped()) return;
    TryFile(files[brief.next_seed_file++].path);
  }
  if (files.empty() && brief.next_seed_file++ == 0)
    evaluator_.TrySeed("\n", "");
  state_.seed_files = {};
}

bool FuzzLoop::TryFile(const std::string& path) {
  absl::StatusOr<std::string> input =
      ReadInput(path, options_, executor_.channel().input_capacity);
  // A file that is gone was replaced by another fuzzer in the same folder.
  if (!input.ok() && !absl::IsNotFound(input.status())) {
    Log("WARNING: skipping a seed: %s\n", input.status().message());
  }
  if (!input.ok() || input->empty() || !link_.BeginFile(path)) return false;
  const bool is_kept = evaluator_.TrySeed(*std::move(input), path);
  link_.EndFile();
  return is_kept;
}

absl::Status FuzzLoop::EnsureSeed() {
  if (hooks::ModuleCount() == 0 && !CoverageMap::HasExtraCounters() &&
      options_.runs != 0) {
    return absl::FailedPreconditionError(
        "no interesting inputs were found. Is the code instrumented for "
        "coverage? It has no counters: compile it with "
        "-fsanitize=fuzzer-no-link");
  }
  if (state_.corpus.size() == 0) evaluator_.AddPlaceholderSeed();
  return absl::OkStatus();
}

// As in libFuzzer: by log2(limit), after len_control * log2(limit) runs that
// have found nothing.
void FuzzLoop::GrowLengthLimit() {
  size_t& limit = state_.length_limit;
  last_growth_run_ = std::max(last_growth_run_, evaluator_.last_find_run());
  while (limit < state_.max_length) {
    const size_t step = std::bit_width(limit);
    if (evaluator_.runs() - last_growth_run_ < len_control_ * step) return;
    last_growth_run_ += len_control_ * step;
    limit = std::min(state_.max_length, limit + step);
  }
}

void FuzzLoop::Reload() {
  if (evaluator_.elapsed_micros() < next_reload_micros_) return;
  const int64_t start = NowMicros();
  state_.directory.RetryFailedWrites();
  std::vector<FileEntry> files;
  if (options_.reload > 0 && link_.reads_files()) {
    files = state_.directory.TakeNewFiles();
  }
  next_reload_micros_ =
      evaluator_.elapsed_micros() +
      std::max(std::max<int64_t>(1, options_.reload) * kMicrosPerSecond,
               kTimePerRescan * (NowMicros() - start));
  SortSmallestFirst(files);
  bool is_any_kept = false;
  for (const FileEntry& file : files) {
    if (evaluator_.CanRun()) is_any_kept |= TryFile(file.path);
  }
  if (is_any_kept) evaluator_.LogProgress("RELOAD");
}

void FuzzLoop::LogScheduleIfChanged() {
  const Scheduler& scheduler = state_.scheduler;
  const size_t functions = scheduler.potentials().covered_count();
  const size_t edges = state_.coverage.covered_edges();
  // A tenth more functions, or a new cycle after new edges.
  if (evaluator_.is_quiet() ||
      (functions * 10 <= logged_functions_ * 11 &&
       (scheduler.cycle() == logged_cycle_ || edges == logged_edges_))) {
    return;
  }
  LogSchedule(scheduler);
  logged_cycle_ = scheduler.cycle();
  logged_functions_ = functions;
  logged_edges_ = edges;
}

}  // namespace cerebro
