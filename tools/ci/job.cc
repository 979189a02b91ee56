#include "tools/ci/job.h"

#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <csignal>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/clock.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/process/exit_status.h"
#include "engine/schedule/stride_scheduler.h"

namespace cerebro::ci {
namespace {

// Each turn loads the corpus again, so there are few.
constexpr double kTurnsEach = 3;
constexpr double kLeastSeconds = 2;
constexpr double kPriorAtChange = 4;
constexpr double kPriorAwayFromChange = 0.25;
constexpr double kFloor = 0.25;

template <typename Record>
std::vector<Record> Read(const Entrant& entrant) {
  std::vector<std::string> ignored;  // The report names them.
  return ReadRecords<Record>(entrant.folders.run, ignored);
}

int ExitCodeOf(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

class Job {
 public:
  Job(const Request& request, const Change& change, const std::string& scratch,
      const Launcher& launcher, std::vector<Entrant>& entrants)
      : request_(request),
        change_(change),
        scratch_(scratch),
        launcher_(launcher),
        entrants_(entrants),
        seats_(entrants.size()),
        shares_(entrants.size()) {
    for (StrideScheduler::Arm& arm : shares_.arms) arm.floor = kFloor;
    for (absl::string_view it : request.arguments) {
      if (absl::ConsumePrefix(&it, "-stop_on_plateau=") &&
          !absl::SimpleAtod(it, &plateau_))
        plateau_ = 0;
    }
  }

  absl::Status Run(SignalInbox& inbox) {
    for (;;) {
      CEREBRO_RETURN_IF_ERROR(FillCores());
      if (busy_cores_ == 0) return absl::OkStatus();
      const int signal = inbox.Wait(kMicrosPerSecond);
      is_stopped_ |= signal != 0;
      for (size_t i = 0; i < seats_.size(); ++i) {
        if (seats_[i].process == 0) continue;
        if (signal != 0) kill(seats_[i].process, signal);
        if (int status = 0; waitpid(seats_[i].process, &status, WNOHANG) > 0)
          EndTurn(i, ExitCodeOf(status));
      }
    }
  }

 private:
  struct Seat {
    double prior = 1;  // 0 once it is done.
    bool has_begun = false;
    double idle_seconds = 0;  // Since it has found anything.
    // Of the turn in hand.
    pid_t process = 0;
    int64_t cores = 0;
    int64_t seconds = 0;
    double start = 0;
  };

  double Now() const {
    return static_cast<double>(NowMicros() - start_micros_) / kMicrosPerSecond;
  }

  absl::Status FillCores() {
    while (busy_cores_ < request_.cores && !is_stopped_) {
      const double left = static_cast<double>(request_.seconds) - Now();
      const auto prior = [&](size_t i) {
        return seats_[i].process == 0 && left >= kLeastSeconds ? seats_[i].prior
                                                               : 0;
      };
      int64_t waiting = 0;
      for (size_t i = 0; i < seats_.size(); ++i)
        waiting += prior(i) > 0 || !seats_[i].has_begun;
      if (waiting == 0) break;
      size_t next =
          std::ranges::find(seats_, false, &Seat::has_begun) - seats_.begin();
      if (next == seats_.size()) next = shares_.Next(prior, 0);
      const auto rivals = static_cast<double>(std::ranges::count_if(
          seats_, [](const Seat& it) { return it.prior > 0; }));
      const double turn =
          rivals == 1
              ? left
              : std::max(kLeastSeconds,
                         static_cast<double>(request_.seconds) *
                             std::min(1.0, static_cast<double>(request_.cores) /
                                               rivals) /
                             kTurnsEach);
      Seat& seat = seats_[next];
      seat.cores =
          request_.is_project()
              ? std::max<int64_t>(1, (request_.cores - busy_cores_) / waiting)
              : 1;
      // Not while others wait for their first turn.
      const bool takes_rest =
          left < turn + kLeastSeconds &&
          std::ranges::count(seats_, false, &Seat::has_begun) <=
              request_.cores - busy_cores_;
      seat.seconds =
          std::max(1L, std::lround(takes_rest ? left : std::min(left, turn)));
      CEREBRO_RETURN_IF_ERROR(BeginTurn(entrants_[next], seat));
    }
    return absl::OkStatus();
  }

  absl::Status BeginTurn(Entrant& entrant, Seat& seat) {
    const Fuzzer& fuzzer = entrant.fuzzer;
    const Folders& folders = entrant.folders;
    // The first folder is the one that is written; the run directory has the
    // finds too.
    const std::string finds =
        JoinPath(scratch_, absl::StrCat("finds-", ++turns_));
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(finds));
    std::vector<std::string> command = {
        fuzzer.program.empty()
            ? fuzzer.path
            : JoinPath(DirectoryOf(ExecutablePath()), kRunTool),
        finds,
        "-fail_on=new",
        "-run_dir=" + folders.run,
        "-artifact_prefix=" + JoinPath(folders.findings, ""),
        absl::StrCat("-max_total_time=", seat.seconds)};
    if (fuzzer.program.empty()) command.emplace_back("-timeout=25");
    if (request_.is_project() && !fuzzer.test.empty())
      command.push_back("--fuzz=" + fuzzer.test);
    if (request_.base.empty()) command.emplace_back("-prune_run_dir=1");
    if (!change_.diff.empty()) command.push_back("-diff=" + change_.diff);
    if (seat.cores > 1) command.push_back(absl::StrCat("-fork=", seat.cores));
    if (FileSize(JoinPath(folders.run, RunInfo::kFile)) == 0 &&
        !change_.tree.empty() && fuzzer.test.empty())
      command.push_back("-seeds_from=" + change_.tree);
    for (const auto* more : {&fuzzer.arguments, &request_.arguments})
      command.insert(command.end(), more->begin(), more->end());
    // The main branch has no base, nor has a fuzzer that the change adds.
    if (std::ranges::none_of(command, [](const std::string& it) {
          return it.starts_with("-base_fuzzer=");
        }))
      std::erase_if(command, [](const std::string& it) {
        return it.starts_with("-fail_on_difference=");
      });
    if (!fuzzer.program.empty()) command.emplace_back("--");
    command.insert(command.end(), fuzzer.program.begin(), fuzzer.program.end());
    if (const auto stats = Read<StatsSample>(entrant); !stats.empty())
      entrant.last = stats.back();
    CEREBRO_ASSIGN_OR_RETURN(
        process, Start(launcher_, command, fuzzer.environment, folders.log,
                       folders.log));
    if (request_.is_project())
      Log("cerebro-ci: %s for %d s%s\n", Printable(fuzzer.name), seat.seconds,
          seat.cores > 1 ? absl::StrCat(" on ", seat.cores, " cores") : "");
    seat.process = process;
    seat.has_begun = true;
    seat.start = Now();
    busy_cores_ += seat.cores;
    return absl::OkStatus();
  }

  void EndTurn(size_t index, int exit_code) {
    Seat& seat = seats_[index];
    Entrant& entrant = entrants_[index];
    const double seconds = Now() - seat.start;
    seat.process = 0;
    busy_cores_ -= seat.cores;
    entrant.seconds += seconds;

    std::vector<StatsSample> stats = Read<StatsSample>(entrant);
    std::erase_if(stats, [&](const StatsSample& it) {
      return it.session <= entrant.last.session;
    });
    const bool has_new_finding =
        !stats.empty() && TakeRecords(entrant, stats.back());
    // A test's program fails for a known finding too.
    const bool is_excused = !entrant.fuzzer.test.empty() && !stats.empty() &&
                            !has_new_finding && stats.back().findings > 0 &&
                            stats.back().edges > 0 && exit_code == 1;
    if (stats.empty() && exit_code == 0)
      exit_code = ExitStatus::Unfinished().value();
    if (entrant.exit_code == 0 && !is_excused) entrant.exit_code = exit_code;

    const int64_t new_edges =
        stats.empty() ? 0 : stats.back().edges - stats[0].edges;
    seat.idle_seconds =
        !stats.empty() && stats.back().features > stats[0].features
            ? 0
            : seat.idle_seconds + seconds;
    shares_.Charge(index, seconds * static_cast<double>(seat.cores),
                   static_cast<double>(new_edges));
    // One that ends early has met a limit of its own. One that has failed has
    // made its point.
    const bool is_done = seconds < static_cast<double>(seat.seconds) ||
                         !request_.is_project() ||
                         (plateau_ > 0 && seat.idle_seconds >= plateau_) ||
                         (entrant.exit_code != 0 &&
                          (!request_.base.empty() || !has_new_finding));
    seat.prior = is_done ? 0 : PriorOf(entrant);
  }

  // Returns whether the turn had a new finding.
  static bool TakeRecords(Entrant& entrant, const StatsSample& last) {
    ++entrant.turns;
    entrant.runs += last.runs - entrant.last.runs;
    entrant.last = last;
    bool has_new = false;
    for (FindingRecord& it : Read<FindingRecord>(entrant)) {
      has_new |= it.is_new;
      if (it.is_new || it.is_in_base) entrant.judged.push_back(std::move(it));
    }
    for (DifferenceRecord& it : Read<DifferenceRecord>(entrant)) {
      const auto known = std::ranges::find_if(
          entrant.differences, [&](const DifferenceRecord& other) {
            return other.kind == it.kind && other.lines == it.lines;
          });
      if (known == entrant.differences.end())
        entrant.differences.push_back(std::move(it));
    }
    return has_new;
  }

  double PriorOf(const Entrant& entrant) const {
    const std::vector<VerdictRecord> verdicts = Read<VerdictRecord>(entrant);
    const auto has = [&](const char* verdict) {
      return std::ranges::count(verdicts, verdict, &VerdictRecord::verdict) > 0;
    };
    return has("ran") || has("blocked") ? kPriorAtChange
           : verdicts.empty()           ? 1
                                        : kPriorAwayFromChange;
  }

  const Request& request_;
  const Change& change_;
  const std::string& scratch_;
  const Launcher& launcher_;
  std::vector<Entrant>& entrants_;
  std::vector<Seat> seats_;
  StrideScheduler shares_;
  const int64_t start_micros_ = NowMicros();
  double plateau_ = 0;
  int64_t busy_cores_ = 0;
  int turns_ = 0;
  bool is_stopped_ = false;
};

}  // namespace

absl::Status RunJob(const Request& request, const Change& change,
                    const std::string& scratch, const Launcher& launcher,
                    SignalInbox& inbox, std::vector<Entrant>& entrants) {
  return Job(request, change, scratch, launcher, entrants).Run(inbox);
}

}  // namespace cerebro::ci
