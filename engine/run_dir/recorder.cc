#include "engine/run_dir/recorder.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <ctime>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/process/process_info.h"
#include "engine/process/shared_memory.h"
#include "engine/run_dir/snapshot.h"

namespace cerebro {
namespace {

// Records are written often at first, and rarer as the run grows long.
constexpr int64_t kMinSampleMicros = 250 * kMicrosPerMilli;
constexpr int64_t kMinSnapshotMicros = 2 * kMicrosPerSecond;
constexpr int64_t kMaxIntervalMicros = 60 * kMicrosPerSecond;
// Snapshots may take one part in this many of the time.
constexpr int64_t kTimePerSnapshot = 300;

// Unlike the clock, it does not count the waits on a busy machine.
int64_t CpuMicros() { return clock() * (kMicrosPerSecond / CLOCKS_PER_SEC); }

std::string SkipFlagIn(const std::vector<std::string>& arguments) {
  const auto flag = std::find_if(arguments.rbegin(), arguments.rend(),
                                 [](const std::string& word) {
                                   return word.starts_with("-skip_frames=");
                                 });
  return flag != arguments.rend() ? *flag : "";
}

std::string HostName() {
  char name[HOST_NAME_MAX + 1] = {};
  gethostname(name, HOST_NAME_MAX);
  return name;
}

}  // namespace

absl::StatusOr<std::unique_ptr<RunDirectory>> OpenRunDirectory(
    const Options& options) {
  if (options.run_dir.empty()) return nullptr;
  std::string existing = AbsolutePath(options.run_dir);
  while (KindOfPath(existing) == PathKind::kMissing) {
    existing = DirectoryOf(existing);
  }
  for (const std::string& corpus : options.paths) {
    if (absl::StartsWith(JoinPath(RealPath(existing), ""),
                         JoinPath(RealPath(corpus), ""))) {
      return absl::InvalidArgumentError(absl::StrCat(
          "-run_dir is inside the corpus folder '", Printable(corpus),
          "', where its records would be taken for seeds; put it elsewhere"));
    }
  }
  absl::StatusOr<std::unique_ptr<RunDirectory>> directory =
      RunDirectory::Open(options.run_dir);
  if (directory.ok()) return directory;
  return absl::InvalidArgumentError(
      absl::StrCat("-run_dir: ", directory.status().message()));
}

RunRecorder::RunRecorder(Supervisor& supervisor, RunDirectory& directory,
                         SearchState& state, FindingLedger& ledger,
                         const InputFormat* format)
    : supervisor_(supervisor),
      options_(supervisor.options()),
      directory_(directory),
      state_(state),
      ledger_(ledger),
      findings_(supervisor, directory, ledger, format),
      seeds_path_(JoinPath(directory.path(), kSeedsFolder)),
      seeds_(seeds_path_) {}

absl::Status RunRecorder::Begin() {
  RunDirectory::Past& past = directory_.past();
  if (!past.stats.empty()) earlier_ = past.stats.back();
  info_ = {.format = kRunFormatName,
           .version = kRunFormatVersion,
           .engine = CEREBRO_VERSION,
           .state = {},
           .session = std::max(past.info.session, earlier_.session) + 1,
           .host = HostName(),
           .directory = CurrentDirectory(),
           .arguments = OwnCommandLine(),
           .schedule = kScheduleNames[static_cast<int>(options_.schedule)],
           .workers = std::max<int64_t>(1, options_.fork),
           .objects = {ExecutablePath()},
           .object_sha1s = {past.exists ? Sha1OfFile(kOwnExecutable) : ""}};
  if (past.exists) {
    Log("INFO: resuming '%s'%s: %d seeds and %d findings from %d runs in %.0f "
        "s\n",
        Printable(options_.run_dir),
        past.info.state == "running" ? ", whose last run was killed" : "",
        past.seed_count, past.findings.size(), earlier_.runs, earlier_.seconds);
    const bool has_changed = HasTargetChanged();
    if (has_changed) {
      Log("INFO: the target %s. The seeds and the statistics are kept; "
          "coverage and ranks are measured afresh, and each finding is run "
          "again.\n",
          past.info.objects.empty() || past.info.object_sha1s[0].empty()
              ? "may have changed"
              : "has been rebuilt");
      directory_.Remove(QueueEntry::kFile);
      directory_.Remove(FunctionRecord::kFile);
      directory_.Remove(CompareRecord::kFile);
    }
    directory_.Remove(VerdictRecord::kFile);
    directory_.Remove(DifferenceRecord::kFile);
    for (QueueEntry& entry : past.queue) earlier_queue_[entry.sha1] = entry;
    state_.length_limit.RaiseTo(std::max<int64_t>(0, past.info.length_limit));
    // Before the new build is on record, in case this is interrupted.
    CEREBRO_RETURN_IF_ERROR(
        findings_.Restore(has_changed || SkipFlagIn(past.info.arguments) !=
                                             SkipFlagIn(info_.arguments)));
  }
  past = {};
  WriteInfo("running");
  return absl::OkStatus();
}

bool RunRecorder::HasTargetChanged() const {
  const RunInfo& old = directory_.past().info;
  if (old.objects.empty() || old.object_sha1s[0] != info_.object_sha1s[0]) {
    return true;
  }
  for (size_t i = 1; i < old.objects.size(); ++i) {
    if (Sha1OfFile(old.objects[i]) != old.object_sha1s[i]) return true;
  }
  return false;
}

void RunRecorder::OnSeed(SeedId id, const std::string& path,
                         bool is_from_file) {
  const std::string& input = state_.corpus.inputs()[id];
  if (id >= sha1s_.size()) sha1s_.resize(id + 1);
  if (state_.corpus.seed(id).is_transient) return;
  const std::string replaced = std::exchange(sha1s_[id], Sha1(input));
  if (const auto old = earlier_queue_.extract(sha1s_[id])) {
    state_.scheduler.NoteRuns(id, std::max<int64_t>(0, old.mapped().runs));
    state_.corpus.seed(id).depth = old.mapped().depth;
  }

  // Without a corpus folder the workers write here themselves, and one may have
  // replaced the seed already. A link to a find is cheaper than a copy.
  const std::string own_path = JoinPath(seeds_path_, sha1s_[id]);
  if (path != own_path && KindOfPath(own_path) == PathKind::kMissing &&
      (is_from_file || link(path.c_str(), own_path.c_str()) != 0)) {
    seeds_.Save(input);
  }
  if (replaced.empty()) return;
  // Two seeds can shrink to the same bytes, and then share a file.
  if (const auto twin = std::find(sha1s_.begin(), sha1s_.end(), replaced);
      twin != sha1s_.end()) {
    seeds_.Save(state_.corpus.inputs()[twin - sha1s_.begin()]);
  } else if (KindOfPath(own_path) == PathKind::kFile) {
    unlink(JoinPath(seeds_path_, replaced).c_str());
  }
}

void RunRecorder::Sample(const Progress& progress,
                         absl::FunctionRef<void()> catch_up) {
  const int64_t now = progress.micros;
  next_sample_micros_ =
      now + std::clamp(now / 100, kMinSampleMicros, kMaxIntervalMicros);
  if (now >= next_snapshot_micros_) {
    const int64_t start = CpuMicros();
    catch_up();
    WriteSnapshot();
    findings_.Save();
    next_snapshot_micros_ =
        now +
        std::max(std::clamp(now / 10, kMinSnapshotMicros, kMaxIntervalMicros),
                 kTimePerSnapshot * (CpuMicros() - start));
    WriteInfo("running");
  }
  WriteSample(progress);
  if (findings_.is_small()) findings_.Save();
  seeds_.writer().RetryFailedWrites();
  directory_.Flush();
}

void RunRecorder::OnVerdicts(const std::vector<Verdict>& verdicts) {
  directory_.Write(VerdictRecord::kFile,
                   FormatRecords(DescribeVerdicts(*state_.aim, verdicts)));
}

void RunRecorder::OnDifferences(const std::vector<DifferenceRecord>& records) {
  directory_.Write(DifferenceRecord::kFile, FormatRecords(records));
}

bool RunRecorder::End(const Progress& progress, bool has_loaded_seeds) {
  // Half a corpus would show as a loss of coverage.
  if (has_loaded_seeds || earlier_.session == 0) {
    WriteSnapshot();
    WriteSample(progress);
  }
  if (options_.prune_run_dir != 0 && has_loaded_seeds &&
      supervisor_.stats().seeds_left == 0)
    Prune();
  findings_.Save();
  WriteInfo("stopped");
  const bool has_seeds = seeds_.writer().Finish();
  if (directory_.Flush()) return has_seeds;
  Log("ERROR: the run directory '%s' could not be brought up to date; make "
      "room or fix its permissions. The log above says where each finding is "
      "saved.\n",
      Printable(options_.run_dir));
  return false;
}

// A seed that was cut has not shown what it adds.
void RunRecorder::Prune() {
  if (!seeds_.writer().RetryFailedWrites()) return;
  const absl::flat_hash_set<std::string> queued(sha1s_.begin(), sha1s_.end());
  size_t seeds = 0;
  for (const FileEntry& file :
       ListFiles(seeds_path_).value_or(FileListing()).files) {
    const std::string name = NameOf(file.path);
    if (IsSha1(name) && !queued.contains(name) &&
        file.size <= state_.length_limit.max())
      seeds += unlink(file.path.c_str()) == 0;
  }
  Log("INFO: pruned %d seeds and %d fixed findings from '%s'\n", seeds,
      findings_.Prune(), Printable(options_.run_dir));
}

void RunRecorder::WriteInfo(const char* state) {
  info_.state = state;
  info_.length_limit = state_.length_limit.value();
  std::vector<std::string> objects = InstrumentedObjects();
  objects.insert(objects.end(), supervisor_.libraries().begin(),
                 supervisor_.libraries().end());
  for (size_t i = info_.objects.size(); i < objects.size(); ++i) {
    info_.objects.push_back(objects[i]);
    info_.object_sha1s.push_back(Sha1OfFile(objects[i]));
  }
  directory_.Write(RunInfo::kFile, FormatRecords<RunInfo>({info_}));
}

RunRecorder::Totals RunRecorder::CountTotals() const {
  const PotentialTable& potentials = state_.scheduler.potentials();
  return {static_cast<int64_t>(potentials.covered_count()),
          potentials.TotalPotential()};
}

void RunRecorder::WriteSample(const Progress& progress) {
  const Totals totals =
      supervisor_.libraries().empty() ? CountTotals() : totals_;
  const auto whole = [](uint64_t value) { return static_cast<int64_t>(value); };
  directory_.AppendStats({.seconds = earlier_.seconds + progress.micros / 1e6,
                          .runs = earlier_.runs + whole(progress.runs),
                          .unix_time = time(nullptr),
                          .session = info_.session,
                          .edges = whole(progress.edges),
                          .features = whole(progress.features),
                          .functions = totals.functions,
                          .seeds = whole(progress.seeds),
                          .corpus_bytes = whole(progress.corpus_bytes),
                          .potential = totals.potential,
                          .findings = whole(ledger_.OpenCount()),
                          .rss_mb = whole(progress.rss_bytes >> 20)});
}

void RunRecorder::WriteSnapshot() {
  // Not at the start, where it would keep the first worker waiting.
  if (info_.object_sha1s[0].empty()) {
    info_.object_sha1s[0] = Sha1OfFile(kOwnExecutable);
  }
  const auto shared =
      SharedMemory::Create(sizeof(Totals), /*survives_exec=*/false);
  Totals& totals =
      shared.ok() ? *static_cast<Totals*>(shared->data()) : totals_;
  supervisor_.WithLibraries([&] {
    state_.FollowModules();
    directory_.Write(QueueEntry::kFile,
                     FormatRecords(DescribeQueue(state_, sha1s_)));
    directory_.Write(FunctionRecord::kFile,
                     FormatRecords(DescribeFunctions(state_, sha1s_)));
    directory_.Write(CompareRecord::kFile,
                     FormatRecords(DescribeCompares(state_)));
    totals = CountTotals();
  });
  totals_ = totals;
  directory_.Write(StageRecord::kFile,
                   FormatRecords(DescribeStages(supervisor_.CountStages())));
}

}  // namespace cerebro
