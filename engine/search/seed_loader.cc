#include "engine/search/seed_loader.h"

#include <algorithm>
#include <numeric>

#include "engine/base/log.h"
#include "engine/corpus/input_files.h"

namespace cerebro {
namespace {

// Rescanning a large folder may take one part in this many of the time.
constexpr int64_t kTimePerRescan = 200;

// More seeds than kFewSeeds may be what an earlier run left behind.
constexpr size_t kFewSeeds = 8;
constexpr size_t kMaxOpeningTurns = 512;

}  // namespace

absl::Status SeedLoader::Load(absl::FunctionRef<void()> after_file) {
  state.FollowModules();
  if (peers.part.has_suspect)
    slice.runner.Run(std::string(channel_.input()), Origin::kGiven);
  if (!peers.loading().is_done)
    channel_.seeds_left =
        state.seed_files.size() -
        std::min<size_t>(state.seed_files.size(), peers.loading().next_file);
  // This run also absorbs the coverage of whatever the target sets up lazily.
  if (!peers.loading().has_run_empty_input.exchange(true)) {
    slice.runner.Run("", Origin::kGiven);
    state.NoteStartUp();
  }
  if (!peers.loading().is_done) RunFiles(after_file);
  if (!slice.keeper.is_stopped()) {
    if (hooks::ModuleCount() == 0 && !CoverageMap::HasExtraCounters() &&
        options.runs != 0) {
      return absl::FailedPreconditionError(
          "no interesting inputs were found. Is the code instrumented for "
          "coverage? It has no counters: compile it with "
          "-fsanitize=fuzzer-no-link");
    }
    if (state.corpus.size() == 0) slice.keeper.AddPlaceholderSeed();
  }
  if (!peers.loading().is_done && options.tuning.opening) OpenWithRandomSeeds();
  if (peers.part.count > 1 && options.tuning.opening) TakeOwnShare();
  peers.OnSeedsLoaded(state);
  return absl::OkStatus();
}

void SeedLoader::RunFiles(absl::FunctionRef<void()> after_file) {
  std::atomic<uint64_t>& next = peers.loading().next_file;
  const std::vector<FileEntry> files = std::move(state.seed_files);
  while (next < files.size()) {
    slice.keeper.HasRunsLeft();
    if (slice.keeper.is_stopped()) return;
    channel_.seeds_left = files.size() - next - 1;
    TryFile(files[next++].path);
    if (next < files.size()) after_file();
  }
  if (files.empty() && next++ == 0) slice.keeper.TrySeed("\n", "");
}

bool SeedLoader::TryFile(const std::string& path) {
  absl::StatusOr<std::string> input = ReadInput(path, options.max_len);
  // A file that is gone was replaced by another fuzzer in the same folder.
  if (!input.ok() && !absl::IsNotFound(input.status())) {
    Log("WARNING: skipping a seed: %s\n", input.status().message());
  }
  if (!input.ok() || input->empty() || !peers.OnFileBegin(path)) return false;
  const bool is_kept = slice.keeper.TrySeed(*std::move(input), path);
  peers.OnFileEnd();
  return is_kept;
}

// Neither the sorter's order nor the solver's depends much on -seed. A fuzzer
// that is started again after each crash would take the same first turns each
// time, die of the same bug, and never reach the other seeds.
void SeedLoader::OpenWithRandomSeeds() {
  if (state.corpus.size() <= kFewSeeds) return;
  std::vector<SeedId> seeds(state.corpus.size());
  std::iota(seeds.begin(), seeds.end(), 0);
  OpenWithSomeOf(std::move(seeds));
}

void SeedLoader::OpenWithSomeOf(std::vector<SeedId> seeds) {
  const size_t count = std::min(seeds.size(), kMaxOpeningTurns);
  for (size_t i = 0; i < count; ++i) {
    std::swap(seeds[i], seeds[random.Between(i, seeds.size() - 1)]);
  }
  seeds.resize(count);
  state.scheduler.OpenWith(seeds);
}

// Workers that start together would solve the same seeds in the same order.
void SeedLoader::TakeOwnShare() {
  const size_t size = state.corpus.size();
  state.scheduler.OpenWith({});
  for (size_t turns = size * peers.part.index / peers.part.count; turns > 0;
       --turns)
    state.scheduler.Next();
  std::vector<SeedId> own;
  for (SeedId id = 0; id < size; ++id) {
    if (id % peers.part.count == peers.part.index) {
      own.push_back(id);
    } else {
      state.corpus.seed(id).notes.studied_by = Notes::kAllStages;
    }
  }
  OpenWithSomeOf(std::move(own));
}

bool SeedLoader::ReloadIfDue() {
  if (slice.keeper.elapsed_micros() < next_reload_micros_) return false;
  const int64_t start = NowMicros();
  state.directory.writer().RetryFailedWrites();
  std::vector<FileEntry> files;
  if (options.reload > 0 && peers.part.reads_files) {
    files = state.directory.TakeNewFiles();
  }
  next_reload_micros_ =
      slice.keeper.elapsed_micros() +
      std::max(std::max<int64_t>(1, options.reload) * kMicrosPerSecond,
               kTimePerRescan * (NowMicros() - start));
  SortSmallestFirst(files);
  WarnOfCutFiles(files, options.max_len);
  bool is_any_kept = false;
  for (const FileEntry& file : files) {
    if (slice.keeper.HasRunsLeft()) is_any_kept |= TryFile(file.path);
  }
  if (is_any_kept) slice.keeper.LogEvent("RELOAD");
  return true;
}

}  // namespace cerebro
