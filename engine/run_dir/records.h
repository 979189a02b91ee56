#ifndef CEREBRO_ENGINE_RUN_DIR_RECORDS_H_
#define CEREBRO_ENGINE_RUN_DIR_RECORDS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

// The files of a run directory, for its writer and its readers. Each line is
// one record as a JSON object. docs/run-directory.md explains the fields.
#include "engine/report/bug_signature.h"

namespace cerebro {

// Rises only when a reader of the last version would be misled.
inline constexpr int64_t kRunFormatVersion = 1;
inline constexpr char kRunFormatName[] = "cerebro-run";
inline constexpr char kLockFile[] = "run.lock";
inline constexpr char kSeedsFolder[] = "seeds";
inline constexpr char kFindingsFolder[] = "findings";

struct RunInfo {
  static constexpr char kFile[] = "run.json";

  std::string format;
  int64_t version = 0;
  std::string engine;
  std::string state;  // "running" or "stopped".
  int64_t session = 0;
  std::string host;
  std::string directory;
  std::vector<std::string> arguments;
  std::string schedule;
  int64_t workers = 0;
  int64_t length_limit = 0;
  // The executable, then the instrumented libraries.
  std::vector<std::string> objects;
  std::vector<std::string> object_sha1s;
};

struct StatsSample {
  static constexpr char kFile[] = "stats.jsonl";

  double seconds = 0;  // These two add up over the sessions.
  int64_t runs = 0;
  int64_t unix_time = 0;
  int64_t session = 0;
  int64_t edges = 0;
  int64_t features = 0;
  int64_t functions = 0;
  int64_t seeds = 0;
  int64_t corpus_bytes = 0;
  double potential = 0;
  int64_t findings = 0;
  int64_t rss_mb = 0;
};

struct VariantRecord : BugSignature {
  std::string artifact_kind;
  std::string file;  // Its name in the findings folder; empty if it has none.
  std::string artifact;
  std::string input_base64;
  std::string replay;
  std::string sequence;  // Likewise a name.
  std::vector<std::string> earlier_base64;
  std::string report;
  std::string values;  // A fuzz test's arguments.
};

// Its own fields are those of its best variant.
struct FindingRecord : VariantRecord {
  static constexpr char kFile[] = "findings.jsonl";

  std::string state;  // "open", "fixed" or "unchecked".
  bool is_new = false;
  bool is_in_base = false;
  int64_t count = 0;
  double first_seconds = 0;
  int64_t exit_status = 0;
  std::vector<VariantRecord> variants;  // The others.
};

struct QueueEntry {
  static constexpr char kFile[] = "queue.jsonl";

  std::string sha1;
  int64_t size = 0;
  int64_t cost = 0;
  int64_t edges = 0;
  bool new_edge = false;
  int64_t complexity = 0;
  int64_t rank = 0;
  double potential = 0;
  double score = 0;
  int64_t runs = 0;
  int64_t depth = 0;
};

struct FunctionRecord {
  static constexpr char kFile[] = "functions.jsonl";

  int64_t id = -1;
  std::string name;  // As linked.
  std::string file;
  int64_t line = 0;
  int64_t object = 0;
  int64_t offset = 0;
  bool covered = false;
  std::string edges;                    // '1' or '0' for each.
  std::vector<int64_t> start_up_edges;  // Of the '0's, by index.
  int64_t seeds = 0;
  double cyclomatic = 0;
  double complexity = 0;
  double potential = 0;
  std::vector<int64_t> calls;

  // How near the run has come to an uncovered function.
  int64_t caller = -1;
  int64_t call_offset = 0;
  std::string nearest_seed;
};

struct CompareRecord {
  static constexpr char kFile[] = "compares.jsonl";

  int64_t function = -1;
  int64_t offset = 0;
  std::string values;
  int64_t runs = 0;
  bool varies = false;
};

struct StageRecord {
  static constexpr char kFile[] = "stages.jsonl";

  std::string name;
  double seconds = 0;
  int64_t runs = 0;
  int64_t finds = 0;
  int64_t edges = 0;
};

struct VerdictRecord {
  static constexpr char kFile[] = "verdicts.jsonl";

  std::string name;
  std::string path;
  int64_t line = 0;
  std::string text;
  bool is_changed = false;  // By a diff; otherwise a flag has named it.
  std::string verdict;
  int64_t runs = 0;
  bool in_finding = false;
  std::string sentence;
  std::string condition_path;
  int64_t condition_line = 0;
  std::string advice;
};

// An input on which this build and -base_fuzzer differ.
struct DifferenceRecord {
  static constexpr char kFile[] = "differences.jsonl";
  static constexpr char kOfResult[] = "difference";
  static constexpr char kOfTime[] = "slowdown";

  std::string kind;
  std::vector<std::string> lines;  // The changed ones that it runs.
  int64_t count = 0;               // Of the inputs that it stands for.
  std::string artifact;
  std::string input;
  std::string values;
  // The results are shown from here on, shortly before they part.
  int64_t offset = 0;
  std::string base_result;
  std::string result;
  int64_t base_size = 0;
  int64_t size = 0;
  int64_t base_micros = 0;
  int64_t micros = 0;
};

// The templates take any of the records above.
template <typename Record>
void AppendRecord(const Record& record, std::string& text);

template <typename Record>
std::string FormatRecords(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) AppendRecord(record, text);
  return text;
}

// Reads the record's file in `directory`; a missing one is empty. Damaged lines
// are left out, and a sentence about them is added to `problems`.
template <typename Record>
std::vector<Record> ReadRecords(const std::string& directory,
                                std::vector<std::string>& problems);

// Fails only for a format that this version does not know. If the file is
// missing or damaged, the version is 0.
absl::StatusOr<RunInfo> ReadRunInfo(const std::string& directory,
                                    std::vector<std::string>& problems);

// Whether `directory` has one of the files that every run begins with.
bool LooksLikeRunDirectory(const std::string& directory);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_RECORDS_H_
