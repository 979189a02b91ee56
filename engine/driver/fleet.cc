// -fork, -keep_going and -run_dir: long-lived workers that share their finds.
//
// The supervisor keeps a campaign of its own from what they publish, without
// running anything. A worker that dies is replaced by a fork of the supervisor,
// which has never run the target and yet knows the whole corpus.

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/driver/fleet_findings.h"
#include "engine/driver/stop_rules.h"
#include "engine/driver/supervisor.h"

namespace cerebro {
namespace {

// Each failure of a seed's mutant takes this much off the seed's energy.
constexpr double kDampingPerFailure = 0.5;

class Fleet {
 public:
  Fleet(Supervisor& supervisor, Campaign& campaign, SeedExchange& exchange,
        size_t size)
      : supervisor_(supervisor),
        options_(supervisor.options()),
        campaign_(campaign),
        exchange_(exchange),
        is_forking_(options_.fork > 0),
        findings_(supervisor, /*shows_output=*/!is_forking_),
        stop_rules_(options_),
        random_(options_.seed),
        slots_(size) {}

  absl::StatusOr<int> Run() {
    absl::Status status;
    while (status.ok() && !IsFinished()) status = Step();
    for (Slot& slot : slots_) Dismiss(slot);
    Receive();
    LogEnd(status.ok() && !exit_status_);
    CEREBRO_RETURN_IF_ERROR(status);
    return exit_status_.value_or(findings_.FinalStatus());
  }

 private:
  struct Slot {
    std::unique_ptr<SupervisedWorker> worker;
    uint64_t runs = 0;  // Of its earlier workers.
    bool is_done = false;
    // Was running when a worker was killed. If it is again, it is to blame.
    std::optional<std::string> suspect;
  };

  bool IsFinished() const {
    return exit_status_ ||
           std::all_of(slots_.begin(), slots_.end(),
                       [](const Slot& slot) { return slot.is_done; });
  }

  absl::Status Step() {
    is_stopping_ |= stop_rules_.IsDue() || supervisor_.is_stop_requested();
    for (Slot& slot : slots_) {
      if (slot.worker != nullptr || slot.is_done) continue;
      slot.is_done = is_stopping_ || (has_loaded_seeds_ && RunsLeft(slot) == 0);
      if (!slot.is_done && (has_loaded_seeds_ || &slot == slots_.data())) {
        CEREBRO_RETURN_IF_ERROR(Start(slot));
      }
    }
    if (IsFinished()) return absl::OkStatus();
    supervisor_.Wait();
    for (Slot& slot : slots_) {
      if (slot.worker != nullptr && !exit_status_) Tend(slot);
    }
    Receive();
    LogStatus();
    return supervisor_.is_interrupted() ? absl::CancelledError()
                                        : absl::OkStatus();
  }

  // -1 is no limit. The first slot also has the remainder.
  int64_t RunsLeft(const Slot& slot) const {
    if (options_.runs < 0) return -1;
    const uint64_t share =
        options_.runs / slots_.size() +
        (&slot == slots_.data() ? options_.runs % slots_.size() : 0);
    return share - std::min(share, slot.runs);
  }

  absl::Status Start(Slot& slot) {
    const auto brief = [&](Channel& channel) {
      Mailbox& mailbox = Mailbox::Of(channel);
      Mailbox::Member& member = mailbox.member;
      mailbox.role = Mailbox::Role::kMember;
      mailbox.PutStrings(failed_files_);
      member.slot = &slot - slots_.data();
      member.exchange_descriptor = exchange_.descriptor();
      member.random_seed =
          started_count_++ == 0 ? options_.seed : random_.Next();
      member.max_runs = RunsLeft(slot);
      member.has_run_empty_input = started_count_ > 1;
      if (!supervisor_.must_restart()) {
        member.next_seed_file = next_seed_file_;
        member.has_loaded_seeds = has_loaded_seeds_;
      }
      if (slot.suspect) {
        member.has_suspect = true;
        channel.input_size =
            slot.suspect->copy(channel.input_bytes(), channel.input_capacity);
      }
      findings_.ledger().ShareKnownCrashes(channel);
    };
    CEREBRO_ASSIGN_OR_RETURN(
        worker, supervisor_.StartWorker(brief, {&campaign_, &exchange_}));
    slot.worker = std::move(worker);
    return absl::OkStatus();
  }

  void Tend(Slot& slot) {
    SupervisedWorker& worker = *slot.worker;
    WorkerWatch& watch = worker.watch();
    if (is_stopping_) worker.channel().attention |= kStop;
    if (stop_rules_.ShouldAbandon(watch)) {
      AbandonRun(watch, worker.channel(), supervisor_.artifacts());
      return Dismiss(slot);
    }
    const std::optional<Outcome> outcome = watch.Poll();
    if (!has_loaded_seeds_ && worker.mailbox().member.has_loaded_seeds) {
      Receive();
      has_loaded_seeds_ = true;
      LogLoaded();
    }
    if (outcome) Receive();
    ShowOutput(worker);
    if (const auto unit = watch.TakeSlowUnit())
      SaveSlowUnit(supervisor_.artifacts(), *unit);
    if (!outcome) return;
    CarryOver(worker.mailbox().member, outcome->input.has_value());
    Judge(slot, *outcome);
    Release(slot);
  }

  void ShowOutput(SupervisedWorker& worker) {
    const std::string output = worker.ReadOutput();
    if (!is_forking_) return static_cast<void>(LogText(output));
    // Of a forked worker's talk, only the engine's warnings matter.
    for (absl::string_view line : absl::StrSplit(output, '\n')) {
      if (absl::StartsWith(line, "WARNING: cannot ") ||
          absl::StartsWith(line, "WARNING: skipping ")) {
        Log("%s\n", line);
      }
    }
  }

  // Brings the campaign to where the dead worker's was.
  void CarryOver(const Mailbox::Member& member, bool has_failed) {
    if (!has_loaded_seeds_) next_seed_file_ = member.next_seed_file;
    campaign_.length_limit = std::clamp<size_t>(
        member.length_limit, campaign_.length_limit, campaign_.max_length);
    const size_t turns =
        std::min<size_t>(member.turns, campaign_.corpus.size());
    for (size_t i = 0; i < turns; ++i) campaign_.scheduler.Next();
    if (!has_failed) return;
    if (member.running_file[0] != '\0')
      failed_files_.emplace_back(member.running_file);
    if (const auto seed = campaign_.corpus.Find(member.fuzzed_seed)) {
      campaign_.scheduler.Damp(*seed, kDampingPerFailure);
    }
  }

  void Judge(Slot& slot, const Outcome& outcome) {
    const std::optional<std::string> suspect =
        std::exchange(slot.suspect, std::nullopt);
    if (WasKilled(outcome) && (!outcome.input || outcome.input != suspect)) {
      supervisor_.Wait(0);
      if (supervisor_.is_interrupted()) return;
      Log("WARNING: worker %d was killed; starting another. No seed is lost.\n",
          outcome.pid);
      slot.suspect = outcome.input;
      return;
    }
    const std::string& output = slot.worker->recent_output();
    if (outcome.is_finding()) {
      exit_status_ =
          findings_.Handle(outcome, output, /*is_seed=*/!has_loaded_seeds_);
      return;
    }
    slot.is_done = true;
    const int status = ExitStatusFor(outcome, options_.exit_codes());
    // One that stops early has met -exit_on_item or a signal meant for all.
    is_stopping_ |=
        RunsLeft(slot) < 0 ||
        slot.worker->channel().runs < static_cast<uint64_t>(RunsLeft(slot));
    if (status == 0 && outcome.phase == Phase::kFinished) return;
    if (is_forking_) LogText(output);
    LogOutcome(outcome, options_.limits());
    if (outcome.input) {
      const ArtifactWriter& artifacts = supervisor_.artifacts();
      artifacts.Announce(artifacts.Save("mutator-input", *outcome.input, false),
                         *outcome.input);
    }
    exit_status_ = status != 0 ? status : LogMistake(WorkerFailure(outcome));
  }

  // Kills the worker, but keeps a finding that it was in the middle of.
  void Dismiss(Slot& slot) {
    slot.is_done = true;
    if (slot.worker == nullptr) return;
    slot.worker->watch().Kill();
    const std::optional<Outcome> outcome = slot.worker->watch().Poll();
    ShowOutput(*slot.worker);
    if (outcome && outcome->is_finding() && !WasKilled(*outcome)) {
      const auto status =
          findings_.Handle(*outcome, slot.worker->recent_output(), false);
      if (!exit_status_) exit_status_ = status;
    }
    Release(slot);
  }

  void Release(Slot& slot) {
    slot.runs += slot.worker->channel().runs;
    slot.worker.reset();
  }

  void Receive() {
    exchange_.ReceiveAsSupervisor([this](SeedRecord& record) {
      const size_t size = record.input.size();
      const bool is_from_file = record.details.is_from_file;
      // With several workers, one must not delete what another relies on.
      record.details.owns_file &= slots_.size() == 1;
      campaign_.directory.MarkKnown({record.path, size});
      const Campaign::Change change = campaign_.Accept(std::move(record));
      if (change.kind == Campaign::Change::kNone || !has_loaded_seeds_ ||
          !IsTalkative())
        return;
      Progress progress = Measure();
      progress.length_limit = campaign_.length_limit;
      if (is_from_file) return LogProgress("RELOAD", progress);
      LogProgress(change.kind == Campaign::Change::kAdded ? "NEW" : "REDUCE",
                  progress,
                  absl::StrCat(" L: ", size, "/",
                               campaign_.corpus.largest_ever(), " MS: 0 "));
    });
  }

  Progress Measure() const {
    uint64_t runs = 0;
    uint64_t rss_bytes = supervisor_.stats().peak_rss_bytes;
    for (const Slot& slot : slots_) {
      runs += slot.runs;
      if (slot.worker == nullptr) continue;
      runs += slot.worker->channel().runs;
      rss_bytes =
          std::max<uint64_t>(rss_bytes, slot.worker->channel().peak_rss_bytes);
    }
    return campaign_.Measure(runs, supervisor_.elapsed_micros(), rss_bytes);
  }

  // Whether the log has a line for each find, as without a fleet.
  bool IsTalkative() const { return !is_forking_ && options_.verbosity != 0; }

  void LogLoaded() {
    if (IsTalkative()) LogProgress("INITED", Measure());
    if (is_forking_) {
      Log("INFO: -fork=%d: %d seed inputs, starting to fuzz\n", options_.fork,
          campaign_.corpus.size());
    }
  }

  void LogForkLine(const Progress& progress) const {
    Log("#%d: cov: %d ft: %d corp: %d exec/s: %d oom/timeout/crash: %d/%d/%d "
        "time: %ds job: %d dft_time: 0\n",
        progress.runs, progress.edges, progress.features, progress.seeds,
        PerSecond(progress.runs, progress.micros), findings_.Count({"oom"}),
        findings_.Count({"timeout"}), findings_.Count({"crash", "leak"}),
        progress.micros / kMicrosPerSecond, started_count_);
  }

  // Each second at first, and rarer as the run grows long.
  void LogStatus() {
    const int64_t now = supervisor_.elapsed_micros();
    if (now < next_status_micros_ || options_.verbosity == 0) return;
    next_status_micros_ =
        now + std::max(kMicrosPerSecond, now / (is_forking_ ? 20 : 2));
    if (is_forking_) return LogForkLine(Measure());
    LogProgress("pulse", Measure());
  }

  void LogEnd(bool has_reached_limit) {
    const Progress progress = Measure();
    if (is_forking_ && options_.verbosity != 0) LogForkLine(progress);
    if (has_reached_limit && supervisor_.is_stop_requested()) {
      Log("==%d== INFO: libFuzzer: exiting as requested\n", getpid());
    } else if (has_reached_limit && options_.verbosity != 0) {
      if (IsTalkative()) LogProgress("DONE", progress);
      LogDone(progress.runs, progress.micros);
    }
    if (options_.print_coverage != 0) campaign_.LogCoverage();
    if (options_.keep_going != 0) findings_.ledger().LogTable();
  }

  Supervisor& supervisor_;
  const Options& options_;
  Campaign& campaign_;
  SeedExchange& exchange_;
  const bool is_forking_;
  FleetFindings findings_;
  StopRules stop_rules_;
  Random random_;
  std::vector<Slot> slots_;

  uint64_t started_count_ = 0;
  uint64_t next_seed_file_ = 0;
  bool has_loaded_seeds_ = false;
  std::vector<std::string> failed_files_;
  bool is_stopping_ = false;
  std::optional<int> exit_status_;
  int64_t next_status_micros_ = kMicrosPerSecond;
};

}  // namespace

absl::StatusOr<int> RunFleet(Supervisor& supervisor) {
  const Options& options = supervisor.options();
  if (options.fork > 0) {
    Log("INFO: -fork=%d: fuzzing in separate process(s)\n", options.fork);
  }
  const size_t size = std::max<int64_t>(1, options.fork);
  CEREBRO_ASSIGN_OR_RETURN(campaign,
                           Campaign::Create(options, /*quiet=*/false));
  CEREBRO_ASSIGN_OR_RETURN(
      exchange, SeedExchange::Create(size, supervisor.must_restart()));
  return Fleet(supervisor, *campaign, exchange, size).Run();
}

}  // namespace cerebro
