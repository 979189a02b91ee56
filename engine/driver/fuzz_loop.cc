#include "engine/driver/fuzz_loop.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/base/tune.h"
#include "engine/driver/mode.h"

namespace cerebro {
namespace {

TUNE(kDefaultLenControl, 100);
// Rescanning a large folder may take one part in this many of the time.
constexpr int64_t kTimePerRescan = 200;

// A turn is cut short once it has taken this long, and this many times longer
// than its runs would at the average speed.
TUNE(kOverdueMicros, 50000);
TUNE(kOverdueFactor, 4);
TUNE(kOverdueDamping, 0.25);

}  // namespace

FuzzLoop::FuzzLoop(const Options& options, uint64_t random_seed,
                   Campaign& campaign, Executor& executor, FleetLink& link)
    : options_(options),
      campaign_(campaign),
      executor_(executor),
      link_(link),
      random_(random_seed),
      harvester_(options, campaign, executor, link),
      maker_(options, random_, campaign.sources, executor, campaign.coverage),
      solve_stage_(options, HasCustomMutator(), campaign, harvester_, random_),
      len_control_(ValueOr(options.len_control,
                           HasCustomMutator() ? 0 : kDefaultLenControl)),
      next_reload_micros_(options.reload * kMicrosPerSecond) {
  campaign.max_length =
      std::min(campaign.max_length, executor.channel().input_capacity);
  campaign.length_limit =
      len_control_ == 0 ? campaign.max_length
                        : std::min(campaign.length_limit, campaign.max_length);
}

absl::Status FuzzLoop::Run() {
  LoadSeeds();
  if (!harvester_.is_stopped()) CEREBRO_RETURN_IF_ERROR(EnsureSeed());
  link_.state().has_loaded_seeds = true;
  executor_.channel().WakeWatcher();
  harvester_.LogProgress("INITED");
  while (harvester_.CanRun()) {
    TakeTurn();
    LogScheduleIfChanged();
    GrowLengthLimit();
    link_.Receive(campaign_);
    Reload();
  }
  if ((executor_.channel().attention & kStopRequested) == 0) {
    if (!harvester_.is_quiet()) LogSchedule(campaign_.scheduler);
    harvester_.LogProgress("DONE");
  }
  return absl::OkStatus();
}

void FuzzLoop::TakeTurn() {
  const Turn turn = campaign_.scheduler.Next();
  const uint64_t first_run = harvester_.runs();
  harvester_.BeginTurn(turn.seed);
  solve_stage_.Visit(turn.seed);
  link_.EndSolving();

  // A copy, since a find may move the corpus's seeds.
  const std::vector<OperandHint> hints = campaign_.corpus.seed(turn.seed).hints;
  campaign_.sources.seed_hints = &hints;
  maker_.BeginTurn(harvester_.parent(), harvester_.parent_focus(),
                   campaign_.length_limit);
  const int64_t start_micros = harvester_.elapsed_micros();
  uint32_t energy = turn.energy;
  for (uint32_t i = 0; i < energy && harvester_.CanRun(); ++i) {
    const absl::string_view mutant = maker_.Make(harvester_.parent());
    const Harvester::Find find = harvester_.Try(mutant, maker_.last_focus());
    if (find > Harvester::Find::kSmaller) {
      harvester_.LogFind(maker_.Reward(find == Harvester::Find::kNewEdge));
      energy = std::max(energy, std::min(2 * energy, turn.max_energy));
    }
    if (harvester_.elapsed_micros() != start_micros &&
        IsTurnOverdue(turn, start_micros)) {
      campaign_.scheduler.Damp(turn.seed, kOverdueDamping);
      break;
    }
  }
  campaign_.sources.seed_hints = nullptr;
  harvester_.EndTurn();
  campaign_.scheduler.NoteRuns(turn.seed, harvester_.runs() - first_run);
  link_.EndTurn(harvester_.runs() - first_run);
}

// Counted cost cannot see time in uninstrumented code or in the kernel. The
// clock can, but a run bounded by -runs has to be repeatable.
bool FuzzLoop::IsTurnOverdue(const Turn& turn, int64_t start_micros) {
  const int64_t now = harvester_.elapsed_micros();
  return options_.runs < 0 && now - start_micros > kOverdueMicros &&
         now - start_micros >
             kOverdueFactor * turn.max_energy * now / harvester_.runs();
}

void FuzzLoop::LoadSeeds() {
  Mailbox::Member& state = link_.state();
  campaign_.FollowModules();
  if (state.has_suspect) {
    harvester_.runner().Run(std::string(executor_.channel().input()));
  }
  // This run also absorbs the coverage of whatever the target sets up lazily.
  if (!state.has_run_empty_input.exchange(true)) harvester_.runner().Run("");
  if (state.has_loaded_seeds) return;
  const std::vector<FileEntry>& files = campaign_.seed_files;
  while (state.next_seed_file < files.size()) {
    harvester_.CanRun();
    if (harvester_.is_stopped()) return;
    TryFile(files[state.next_seed_file++].path);
  }
  if (files.empty() && state.next_seed_file++ == 0)
    harvester_.TrySeed("\n", "");
  campaign_.seed_files = {};
}

bool FuzzLoop::TryFile(const std::string& path) {
  absl::StatusOr<std::string> input =
      ReadInput(path, options_, executor_.channel().input_capacity);
  // A file that is gone was replaced by another fuzzer in the same folder.
  if (!input.ok() && !absl::IsNotFound(input.status())) {
    Log("WARNING: skipping a seed: %s\n", input.status().message());
  }
  if (!input.ok() || input->empty() || !link_.BeginFile(path)) return false;
  const bool is_kept = harvester_.TrySeed(*std::move(input), path);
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
  if (campaign_.corpus.size() == 0) harvester_.AddPlaceholderSeed();
  return absl::OkStatus();
}

// As in libFuzzer: by log2(limit), after len_control * log2(limit) runs that
// have found nothing.
void FuzzLoop::GrowLengthLimit() {
  size_t& limit = campaign_.length_limit;
  last_growth_run_ = std::max(last_growth_run_, harvester_.last_find_run());
  while (limit < campaign_.max_length) {
    const size_t step = std::bit_width(limit);
    if (harvester_.runs() - last_growth_run_ < len_control_ * step) return;
    last_growth_run_ += len_control_ * step;
    limit = std::min(campaign_.max_length, limit + step);
  }
}

void FuzzLoop::Reload() {
  if (harvester_.elapsed_micros() < next_reload_micros_) return;
  const int64_t start = NowMicros();
  campaign_.directory.RetryFailedWrites();
  std::vector<FileEntry> files;
  if (options_.reload > 0 && link_.reads_files()) {
    files = campaign_.directory.TakeNewFiles();
  }
  next_reload_micros_ =
      harvester_.elapsed_micros() +
      std::max(std::max<int64_t>(1, options_.reload) * kMicrosPerSecond,
               kTimePerRescan * (NowMicros() - start));
  SortSmallestFirst(files);
  bool is_any_kept = false;
  for (const FileEntry& file : files) {
    if (harvester_.CanRun()) is_any_kept |= TryFile(file.path);
  }
  if (is_any_kept) harvester_.LogProgress("RELOAD");
}

void FuzzLoop::LogScheduleIfChanged() {
  const Scheduler& scheduler = campaign_.scheduler;
  const size_t functions = scheduler.potentials().covered_count();
  const size_t edges = campaign_.coverage.covered_edges();
  // A tenth more functions, or a new cycle after new edges.
  if (harvester_.is_quiet() ||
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
