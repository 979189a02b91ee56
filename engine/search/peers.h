#ifndef CEREBRO_ENGINE_SEARCH_PEERS_H_
#define CEREBRO_ENGINE_SEARCH_PEERS_H_

#include <atomic>
#include <cstdint>
#include <string>

#include "absl/types/span.h"
#include "engine/detect/trial_memory.h"
#include "engine/language/keyword_finder.h"
#include "engine/process/stage_counts.h"
#include "engine/run/candidates.h"
#include "engine/schedule/stride_scheduler.h"
#include "engine/search/sampled_hits.h"
#include "engine/search/search_state.h"

namespace cerebro {

// All that the search knows of a fleet. As it stands, it is a worker alone.
class Peers {
 public:
  // This worker's part in the run.
  struct Part {
    uint64_t random_seed;
    int64_t max_runs;  // -1 is no limit.
    bool writes_log = true;
    bool reads_files = true;   // Only one worker reloads the corpus folder.
    bool has_suspect = false;  // Run the channel's input first.
    // Its place among the workers that start together on the same seeds.
    uint32_t index = 0;
    uint32_t count = 1;
  };

  // What a worker has done, for its successor. Starts as zeros.
  struct Handover {
    std::array<StrideScheduler::Arm, StageCounts().size()> arms;
    uint32_t arm;  // These three are of the slice in hand.
    Ticks start;
    int64_t start_micros;
    KeywordFinder::TriedWords tried_words;
    bool has_no_parser;
  };

  // How far the loading of the seeds has come; a successor goes on from there.
  struct Loading {
    std::atomic<uint64_t> next_file;
    std::atomic<bool> has_run_empty_input;
    std::atomic<bool> is_done;
  };

  explicit Peers(const Part& part) : part(part) {}
  virtual ~Peers() = default;

  virtual Handover& handover() { return handover_; }
  virtual Loading& loading() { return loading_; }
  // Returns false for a file that has failed before, which is not to be run.
  virtual bool OnFileBegin(const std::string& /*path*/) { return true; }
  virtual void OnFileEnd() {}
  virtual void OnSeedsLoaded(SearchState&) {}

  // For each seed that this worker is about to accept.
  virtual void OnSeed(const SeedRecord&) {}
  // Shares the metadata on a subject, and the checks and tokens that are new.
  virtual void OnMetadata(SearchState&, SubjectId) {}
  virtual void OnTurnBegin(const SearchState&, SeedId) {}
  // The Corpus::Seed::resume_step of a successor, should this worker die now.
  // 0 once the stage that counts its steps is over.
  virtual void OnStageStep(uint32_t /*step*/) {}
  virtual void OnTurnEnd(uint64_t /*runs*/, double /*overdraft*/) {}
  // Accepts the other workers' seeds and updates.
  virtual void OnSliceEnd(SearchState&) {}
  // Where to count sampled hits as well, or null.
  virtual SampledHits* sampled_hits() { return nullptr; }
  // Null without -detect.
  virtual TrialMemory* trial_memory() { return nullptr; }
  // Null for a worker alone.
  virtual Candidates* candidates() { return nullptr; }
  // By line of the state's aim, where to count its runs.
  virtual absl::Span<uint64_t> line_runs() { return {}; }

  const Part part;

 private:
  Loading loading_ = {};
  Handover handover_ = {};
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_PEERS_H_
