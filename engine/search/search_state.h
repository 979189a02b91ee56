#ifndef CEREBRO_ENGINE_SEARCH_SEARCH_STATE_H_
#define CEREBRO_ENGINE_SEARCH_SEARCH_STATE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "analyzer/binary/image_strings.h"
#include "engine/aim/aim.h"
#include "engine/base/clock.h"
#include "engine/corpus/corpus.h"
#include "engine/corpus/corpus_directory.h"
#include "engine/corpus/seed_record.h"
#include "engine/feedback/coverage_map.h"
#include "engine/flags/options.h"
#include "engine/mutate/edit.h"
#include "engine/schedule/scheduler.h"
#include "engine/search/known_program.h"
#include "engine/search/length_limit.h"
#include "engine/search/observation_store.h"

namespace cerebro {

inline uint32_t CostOf(Ticks time) {
  return std::clamp<Ticks>(time, 1, INT32_MAX);
}

// What a fuzzing run has learned, with its parts kept in step. It never runs
// the target, so a supervisor can hold one too, and a worker forked from that
// starts with all of it.
class SearchState {
 public:
  // What accepting a record did.
  struct Change {
    enum Kind { kNone, kAdded, kReplaced } kind = kNone;
    SeedId seed = 0;
    std::vector<EdgeId> new_edges;
    std::vector<FunctionId> new_functions;
  };

  // Finds are written to the first corpus folder, or else to `spare_folder`.
  SearchState(const Options& options, const std::string& spare_folder);

  // These describe the run that `coverage` scanned last.
  void NoteUniqueFeatures(SeedRecord& record) const;
  SeedTrace TraceOfLastRun(size_t input_size, Ticks time);
  bool HitsUniqueFeatures(SeedId id) const;

  // Adds the seed if any of its unique features is uncovered. Otherwise, puts
  // it in place of the seed that it names, if it is smaller and has all its
  // unique features. An update changes no seed.
  Change Accept(SeedRecord record);
  void Learn(const KnownCheck& check);

  // Takes in libraries that have been loaded since the last call.
  void FollowModules();

  // The functions in the last scan have set the target up. They hold the keys
  // of its hash tables, which the second call learns.
  void NoteStartUp();
  void LearnStartUpStrings();

  // For a BlockCoverage, with `start_up_edges`. It must not outlive the state.
  BlockCoverage::IsCovered CoveredCounters() const;

  KnownProgram program;
  CoverageMap coverage;
  Corpus corpus;
  CorpusDirectory directory;
  Scheduler scheduler;
  EditSources sources;
  // These only grow. A seed is news when it has work for a deterministic stage.
  std::vector<SeedId> news;
  std::vector<std::pair<EdgeId, SeedId>> edge_holders;  // The first of each.
  std::vector<KnownCheck> checks;  // Placed by function, then offset.
  // The last few that the aim has worked on. Deterministic stages take them
  // first.
  std::array<std::optional<SeedId>, 8> aimed_seeds;

  std::unique_ptr<Aim> aim;  // Null if the run has none.
  // A supervisor gathers these from its workers.
  std::set<EdgeId> start_up_edges;  // No seed need have them.
  std::vector<uint64_t> line_runs;  // By line of the aim.
  ObservationStore observations;

  LengthLimit length_limit{0, 0};
  std::vector<FileEntry> seed_files;  // Smallest first.

 private:
  Change Replace(SeedRecord& record);
  void Learn(SeedRecord& update);
  void LearnStrings(FunctionId id);

  const bool learns_strings_;
  ImageStrings image_strings_;
  std::vector<FunctionId> start_up_functions_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SEARCH_STATE_H_
