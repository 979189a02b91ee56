#ifndef CEREBRO_ENGINE_RUN_DIR_DIRECTORY_H_
#define CEREBRO_ENGINE_RUN_DIR_DIRECTORY_H_

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/run_dir/records.h"

namespace cerebro {

// A run directory that this process has locked for writing. Whenever the
// process is killed, each file is whole, but for the last line of statistics.
// A write that fails is logged and kept for Flush().
class RunDirectory {
 public:
  // What earlier sessions left, as far as it can be read.
  struct Past {
    bool exists = false;
    RunInfo info;
    std::vector<StatsSample> stats;
    std::vector<FindingRecord> findings;
    std::vector<QueueEntry> queue;
    size_t seed_count = 0;
  };

  // Creates or locks the directory, and mends and logs what is damaged. Fails
  // if another run has it, or if it holds something other than a run.
  static absl::StatusOr<std::unique_ptr<RunDirectory>> Open(
      const std::string& path);
  ~RunDirectory();

  const std::string& path() const { return path_; }  // Absolute.
  Past& past() { return past_; }

  // `name` is relative to the directory.
  void Write(const std::string& name, std::string content);
  // Also waits until the content is on the disk.
  void WriteDurably(const std::string& name, std::string content);
  void Remove(const std::string& name);
  void AppendStats(const StatsSample& sample);

  // Tries the failed writes again. Returns whether none is left.
  bool Flush();

 private:
  RunDirectory(std::string path, int lock)
      : path_(std::move(path)), lock_(lock) {}

  absl::Status ReadPast();
  void CheckSeeds(std::vector<std::string>& problems);
  absl::Status FlushStats();
  void Warn(const absl::Status& problem);

  const std::string path_;
  const int lock_;
  Past past_;
  std::map<std::string, std::string> unwritten_;
  std::string unwritten_stats_;
  bool has_warned_ = false;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_DIRECTORY_H_
