#ifndef CEREBRO_REPORTER_SUMMARY_H_
#define CEREBRO_REPORTER_SUMMARY_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analyzer/lines/condition.h"
#include "engine/run_dir/records.h"

namespace cerebro::reporter {

struct Place {
  std::string file;  // Empty if unknown.
  int64_t line = 0;  // 0 if unknown.
};

struct Run {
  std::string name;  // Its directory, as the user gave it.
  RunInfo info;
  std::vector<StatsSample> stats;

  StatsSample last() const {
    return stats.empty() ? StatsSample() : stats.back();
  }
};

struct Finding {
  FindingRecord record;
  std::string input;
  std::string command;  // For a shell. Empty if no input is to blame.
  std::vector<std::string> variant_commands;
  std::string test = {};  // These two are for a fuzz test.
  std::string assertion = {};
  Place place = {};  // The first that its report has in the user's source.

  std::vector<std::string> fuzzers =
      {};  // Those that meet it, if there are several.

  std::string Title() const;
  const char* Age() const;  // "New", "Old" by the base, or "Known".
  // Empty if the input fails alone, as far as is known.
  std::string Caveat() const;
};

struct Seed {
  QueueEntry entry;
  std::string path;
  bool is_on_front = false;  // No other seed dominates it.
};

struct Function {
  static constexpr size_t kNone = SIZE_MAX;

  std::string symbol;
  std::string name;
  std::string short_name;
  size_t object = 0;  // These two are as in a FunctionRecord.
  uint64_t offset = 0;
  Place place;
  bool is_support = false;  // Of a system header or the test framework.
  bool is_in_reach = true;  // As far as is known.
  bool covered = false;
  std::string
      edges;  // '1' or '0' for each; 's' if only the start-up has run it.
  double cyclomatic = 0;
  double potential = 0;
  std::vector<size_t> calls;

  // It is on a finding's stack. A run that fails does not count as coverage.
  bool is_in_finding = false;

  // For one that is not covered, though a caller is.
  size_t caller = kNone;
  uint64_t call_offset = 0;
  Place call;
  std::string nearest_seed;  // A path.

  size_t CoveredEdges() const;
};

// An uncovered function that a covered one calls.
struct Blocker {
  size_t function = 0;
  // It, and the uncovered functions that it reaches through uncovered ones.
  size_t locked_functions = 0;
  size_t locked_edges = 0;
  double locked_complexity = 0;     // The sum of their cyclomatic complexity.
  double exclusive_complexity = 0;  // The part that no other blocker reaches.
};

// A condition with a side that no input has taken.
struct BlockingCondition {
  Place place;
  std::string code;  // Its line.
  Condition condition;
  // What lies behind it.
  size_t lines = 0;
  size_t functions = 0;
  std::vector<std::string> first_functions;
  bool is_in_finding = false;
  std::string nearest_seed;
};

enum class LineState : uint8_t { kNoCode, kOutOfReach, kMissed, kRan };

// A file of the user's that has code in the binary.
struct Source {
  std::string path;
  std::vector<std::string> text;        // Empty if it cannot be read.
  std::map<uint32_t, LineState> lines;  // Those with code.
  size_t reachable = 0;
  size_t ran = 0;
  bool is_changed = false;
};

struct Coverage {
  size_t functions = 0;
  size_t covered_functions = 0;
  size_t edges = 0;
  size_t covered_edges = 0;

  void Add(const Function& function);
};

struct SourceFile {
  std::string path;
  Coverage coverage;
  std::vector<size_t> functions;  // Those with most uncovered edges first.
  bool is_support = true;         // All of them are.
};

struct Difference {
  DifferenceRecord record;
  std::string fuzzer;
};

// One fuzzer's row in the report on several.
struct Harness {
  std::string name;
  std::string outcome;  // As in "passed".
  bool has_failed = false;
  double seconds = 0;
  int64_t runs = 0;
  int64_t edges = 0;
  size_t changed_lines_run = 0;
  size_t findings = 0;
  size_t differences = 0;
};

// One or more runs of a target, merged; or several targets, joined.
struct Summary {
  std::string target;
  std::vector<Run> runs;
  std::vector<Harness> harnesses;  // Empty for one target.
  std::vector<Finding> findings;
  std::vector<Difference> differences;
  std::vector<Seed> seeds;  // By falling score.
  std::vector<Function> functions;
  std::vector<Blocker> blockers;  // By falling locked complexity.
  std::vector<SourceFile> files;
  Coverage coverage;
  Coverage reachable;  // Of the user's functions that the harness can reach.
  // These are empty if the binary has no lines or no PC table.
  std::vector<Source> sources;                // The changed ones first.
  std::vector<BlockingCondition> conditions;  // By falling lines.
  size_t reachable_lines = 0;
  size_t ran_lines = 0;
  std::vector<VerdictRecord> verdicts;
  std::string root;  // The folder that paths are shown relative to.
  std::vector<std::string> notes;  // What is damaged, missing or in doubt.

  int64_t TotalRuns() const;
  double Seconds() const;  // Of the longest run, or of all fuzzers of a job.
  size_t OpenFindings() const;
  size_t FrontSize() const;
  std::string ShortPath(const std::string& path) const;
};

// Reads the directories, also while their runs go on. Fails if one is not a run
// directory; damage only adds notes.
absl::StatusOr<Summary> Summarize(const std::vector<std::string>& directories);

// Fills `files`, `coverage` and `reachable` from the functions.
void GroupByFile(Summary& summary);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_SUMMARY_H_
