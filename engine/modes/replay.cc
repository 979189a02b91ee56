
#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/modes/modes.h"
#include "engine/report/coverage_log.h"
#include "engine/report/progress_log.h"
#include "engine/run/runner.h"

namespace cerebro {
namespace {

// Adds up what the files cover, for -print_coverage.
class ReplayCoverage {
 public:
  explicit ReplayCoverage(CoverageMap& coverage) : coverage_(coverage) {}

  void AddLastRun() {
    model_.AddNewModules();
    std::vector<Feature> features;
    coverage_.ForEachHit([&](Feature feature) { features.push_back(feature); });
    absl::flat_hash_set<FunctionId> functions;
    for (Feature feature : features) {
      coverage_.MarkCovered(feature);
      const FunctionId id = model_.FunctionOfEdge(CounterOf(feature));
      hits_[id] += functions.insert(id).second;
    }
  }

  void Log() {
    LogCoverage(model_, coverage_, [this](FunctionId id) { return hits_[id]; });
  }

 private:
  CoverageMap& coverage_;
  BinaryModel model_;
  absl::flat_hash_map<FunctionId, uint32_t> hits_;
};

}  // namespace

absl::StatusOr<ExitStatus> Replay(const Options& options, Executor& executor) {
  CoverageMap coverage(options.coverage_options());
  Runner runner(options, executor, coverage, /*is_fuzzing=*/false);
  ReplayCoverage total(coverage);
  const fuzzer::LastWords last_words([&] {
    if (options.print_coverage == 0) return;
    coverage.Scan(0);  // The run that has failed.
    total.AddLastRun();
    total.Log();
  });
  // The target may change the working directory.
  std::vector<std::string> paths;
  paths.reserve(options.paths.size());
  for (const std::string& path : options.paths)
    paths.push_back(AbsolutePath(path));

  const int64_t times = std::max<int64_t>(1, options.runs);
  Log("%s: Running %d inputs %d time(s) each.\n", Printable(options.program),
      paths.size(), times);
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::string shown = Printable(options.paths[i]);
    Log("Running: %s\n", shown);
    CEREBRO_ASSIGN_OR_RETURN(input, ReadInput(paths[i], options.max_len));
    WarnOfCutFiles({{options.paths[i], FileSize(paths[i])}}, options.max_len);
    executor.channel().seeds_left = paths.size() - i - 1;
    const int64_t start = NowMicros();
    for (int64_t time = 0; time < times; ++time) {
      runner.RunFile(input);
      if (!executor.Attend()) {
        LogStopRequested();
        return ExitStatus();
      }
    }
    Log("Executed %s in %d ms\n", shown,
        (NowMicros() - start) / kMicrosPerMilli);
    if (options.print_coverage != 0) total.AddLastRun();
  }
  Log("***\n*** NOTE: fuzzing was not performed; these files were only run. "
      "Pass a folder to fuzz.\n***\n");
  if (options.print_coverage != 0) total.Log();
  return ExitStatus();
}

}  // namespace cerebro
