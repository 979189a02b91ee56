#ifndef CEREBRO_ENGINE_RUN_DIR_RECORDER_H_
#define CEREBRO_ENGINE_RUN_DIR_RECORDER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "engine/aim/verdict.h"
#include "engine/corpus/corpus_directory.h"
#include "engine/report/progress_log.h"
#include "engine/run_dir/directory.h"
#include "engine/run_dir/finding_store.h"
#include "engine/search/search_state.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// Null without -run_dir.
absl::StatusOr<std::unique_ptr<RunDirectory>> OpenRunDirectory(
    const Options& options);

// The folder in which -run_dir keeps its seeds; empty without that flag.
inline std::string RunSeedsFolder(const Options& options) {
  return options.run_dir.empty()
             ? ""
             : JoinPath(AbsolutePath(options.run_dir), kSeedsFolder);
}

// Keeps -run_dir up to date with a supervisor's search state.
class RunRecorder {
 public:
  // All arguments must outlive the recorder. `format` may be null.
  RunRecorder(Supervisor& supervisor, RunDirectory& directory,
              SearchState& state, FindingLedger& ledger,
              const InputFormat* format);

  // Starts a session, with what still holds of the earlier ones.
  absl::Status Begin();

  // For each seed that the state has accepted. `path` is its record's.
  void OnSeed(SeedId id, const std::string& path, bool is_from_file);
  void OnFailure() { findings_.SaveNew(); }
  bool IsSampleDue(int64_t micros) const {
    return micros >= next_sample_micros_;
  }
  // Once the seeds are loaded. Calls `catch_up` before it describes the queue.
  void Sample(const Progress& progress, absl::FunctionRef<void()> catch_up);

  // For the lines of the state's aim.
  void OnVerdicts(const std::vector<Verdict>& verdicts);
  void OnDifferences(const std::vector<DifferenceRecord>& records);

  // Returns false, and says so, if something could not be written.
  bool End(const Progress& progress, bool has_loaded_seeds);

  // How long the earlier sessions took.
  double earlier_seconds() const { return earlier_.seconds; }

 private:
  struct Totals {
    int64_t functions;
    double potential;
  };

  Totals CountTotals() const;
  bool HasTargetChanged() const;
  void WriteInfo(const char* state);
  void WriteSample(const Progress& progress);
  void WriteSnapshot();
  void Prune();

  Supervisor& supervisor_;
  const Options& options_;
  RunDirectory& directory_;
  SearchState& state_;
  FindingLedger& ledger_;
  FindingStore findings_;
  const std::string seeds_path_;
  CorpusDirectory seeds_;

  RunInfo info_;
  StatsSample earlier_;
  std::vector<std::string> sha1s_;  // By seed.
  absl::flat_hash_map<std::string, QueueEntry> earlier_queue_;
  Totals totals_ = {};  // The last snapshot's, which has seen the libraries.
  int64_t next_sample_micros_ = 0;
  int64_t next_snapshot_micros_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_RECORDER_H_
