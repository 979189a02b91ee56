#ifndef CEREBRO_ENGINE_SEARCH_SEED_LOADER_H_
#define CEREBRO_ENGINE_SEARCH_SEED_LOADER_H_

#include "absl/status/status.h"
#include "engine/base/clock.h"
#include "engine/search/stage.h"

namespace cerebro {

// What a harvest's folder may hold; see HarvestSeeds().
inline constexpr char kHarvestedSeeds[] = "seeds";
inline constexpr char kHarvestedDictionary[] = "dictionary";

// The engine's own sources of seeds. Each may be empty.
struct OwnFolders {
  std::string run_seeds;  // Of the run directory.
  std::string harvest;
};

// Loads the dictionary and the profile, and lists the seed files. Says what it
// has found unless `quiet`.
absl::StatusOr<std::unique_ptr<SearchState>> StartState(
    const Options& options, const OwnFolders& folders, bool quiet);

// Runs the seed files at the start, and those that others add later.
class SeedLoader : private Search {
 public:
  SeedLoader(const Search& search, Channel& channel)
      : Search(search), channel_(channel) {}

  // Leaves at least one seed, unless the run is stopped. Fails if there is
  // nothing to guide the fuzzer.
  absl::Status Load(absl::FunctionRef<void()> after_file);

  // Returns whether it was due. Also writes the finds that could not be
  // written.
  bool ReloadIfDue();

 private:
  void RunFiles(absl::FunctionRef<void()> after_file);
  bool TryFile(const std::string& path);
  void TakeOwnShare();

  Channel& channel_;
  int64_t next_reload_micros_ = options.reload * kMicrosPerSecond;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SEED_LOADER_H_
