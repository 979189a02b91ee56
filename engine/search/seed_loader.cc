#include "engine/search/seed_loader.h"

#include <algorithm>

#include "engine/base/log.h"
#include "engine/corpus/input_files.h"

namespace cerebro {
namespace {

// Rescanning a large folder may take one part in this many of the time.
constexpr int64_t kTimePerRescan = 200;

// The aim can begin once a seed runs its lines, which small ones rarely do. So
// a sample of all sizes goes ahead of the rest.
void SampleFirst(std::vector<FileEntry>& files) {
  constexpr size_t kStride = 8;
  std::vector<FileEntry> sample;
  std::vector<FileEntry> rest;
  for (size_t i = 0; i < files.size(); ++i)
    (i % kStride == kStride - 1 ? sample : rest).push_back(std::move(files[i]));
  std::ranges::move(rest, std::back_inserter(sample));
  files = std::move(sample);
}

}  // namespace

absl::Status SeedLoader::Load(absl::FunctionRef<void()> after_file) {
  state.FollowModules();
  if (peers.part.has_suspect)
    slice.runner.RunFile(std::string(channel_.input()));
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
  if (peers.part.count > 1) TakeOwnShare();
  peers.OnSeedsLoaded(state);
  return absl::OkStatus();
}

void SeedLoader::RunFiles(absl::FunctionRef<void()> after_file) {
  std::atomic<uint64_t>& next = peers.loading().next_file;
  std::vector<FileEntry> files = std::move(state.seed_files);
  if (state.aim != nullptr && !state.aim->places.empty()) SampleFirst(files);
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
  const bool is_kept = slice.keeper.TrySeed(*input, path);
  peers.OnFileEnd();
  return is_kept;
}

// Workers that start together would solve the same seeds in the same order.
void SeedLoader::TakeOwnShare() {
  const size_t size = state.corpus.size();
  for (size_t turns = size * peers.part.index / peers.part.count; turns > 0;
       --turns)
    state.scheduler.Next();
  for (SeedId id = 0; id < size; ++id) {
    if (id % peers.part.count != peers.part.index)
      state.corpus.seed(id).metadata.done_stages = Metadata::kAllStages;
  }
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
