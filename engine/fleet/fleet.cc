// -fork, -keep_going and -run_dir: long-lived workers that share their finds.
//
// The supervisor keeps a campaign of its own from what they publish, without
// running anything. A worker that dies is replaced by a fork of the supervisor,
// which has never run the target and yet knows the whole corpus.

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/fleet/finding_policy.h"
#include "engine/fleet/fleet_log.h"
#include "engine/fleet/member_mirror.h"
#include "engine/run_dir/recorder.h"
#include "engine/watch/stop_rules.h"
#include "engine/watch/supervisor.h"

namespace cerebro {
namespace {

// As the default of -len_control.
constexpr int64_t kRunsPerLengthStep = 100;

class Fleet {
 public:
  // `directory` is null without -run_dir.
  Fleet(Supervisor& supervisor, SearchState& state, SeedExchange& exchange,
        RunDirectory* directory, size_t size)
      : supervisor_(supervisor),
        options_(supervisor.options()),
        state_(state),
        exchange_(exchange),
        findings_(supervisor),
        log_(options_, state, findings_.ledger()),
        stop_rules_(options_),
        random_(options_.seed),
        slots_(size) {
    if (directory == nullptr) return;
    recorder_.emplace(supervisor, *directory, state, findings_.ledger());
  }

  absl::StatusOr<int> Run() {
    if (recorder_) CEREBRO_RETURN_IF_ERROR(recorder_->Begin());
    absl::Status status;
    while (status.ok() && !IsFinished()) status = Step();
    for (Slot& slot : slots_) Dismiss(slot);
    const Progress progress = Measure();
    log_.OnEnd(progress, status.ok() && !exit_status_,
               supervisor_.is_stop_requested());
    bool is_saved = state_.directory.RetryFailedWrites();
    if (!is_saved) state_.directory.RescueFailedWrites();
    if (recorder_) is_saved &= recorder_->End(progress, has_loaded_seeds_);
    if (options_.keep_going != 0) findings_.ledger().LogTable();
    CEREBRO_RETURN_IF_ERROR(status);
    const int code = exit_status_.value_or(findings_.FinalStatus());
    return code != 0 || is_saved ? code : kExitUsageError;
  }

 private:
  struct Slot {
    std::unique_ptr<SupervisedWorker> worker;
    std::optional<MemberMirror> memory;
    std::string pending_path;  // See FindingPolicy::SavePending().
    uint64_t runs = 0;         // Of its earlier workers.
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
      slot.is_done = (is_stopping_ && started_count_ > 0) ||
                     (has_loaded_seeds_ && RunsLeft(slot) == 0);
      if (!slot.is_done && (has_loaded_seeds_ || &slot == slots_.data())) {
        CEREBRO_RETURN_IF_ERROR(Start(slot));
      }
    }
    if (IsFinished()) return absl::OkStatus();
    // With every worker at work, so that none waits for the disk.
    Record();
    supervisor_.Wait();
    Receive();
    bool is_reporting = false;
    for (Slot& slot : slots_) {
      if (slot.worker != nullptr && !exit_status_) Tend(slot);
      is_reporting |= !slot.pending_path.empty();
    }
    log_.OnTick(Measure(), is_reporting);
    return supervisor_.is_interrupted() ? absl::CancelledError()
                                        : absl::OkStatus();
  }

  void Record() {
    if (!recorder_ || !has_loaded_seeds_) return;
    recorder_->OnTick(Measure(), [this] {
      for (Slot& slot : slots_) {
        if (slot.memory) slot.memory->CatchUp();
      }
    });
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
      member.writes_log = log_.OnWorkerStart();
      member.has_run_empty_input = started_count_ > 1;
      if (!supervisor_.must_restart()) {
        member.next_seed_file = next_seed_file_;
        member.has_loaded_seeds = has_loaded_seeds_;
      } else if (has_loaded_seeds_) {
        member.length_limit = state_.length_limit;  // See FleetMember::Join().
      }
      if (slot.suspect) {
        member.has_suspect = true;
        channel.input_size =
            slot.suspect->copy(channel.input_bytes(), channel.input_capacity);
      }
      findings_.ledger().ShareKnownCrashes(channel);
    };
    CEREBRO_ASSIGN_OR_RETURN(
        worker, supervisor_.StartWorker(brief, {&state_, &exchange_}));
    slot.worker = std::move(worker);
    slot.memory.emplace(state_, slot.worker->mailbox());
    return absl::OkStatus();
  }

  void Tend(Slot& slot) {
    SupervisedWorker& worker = *slot.worker;
    WorkerWatch& watch = worker.watch();
    if (is_stopping_) {
      worker.channel().attention |=
          supervisor_.is_stop_requested() ? kStopRequested : kStop;
    }
    if (stop_rules_.ShouldAbandon(watch)) {
      AbandonRun(watch, worker.channel(), supervisor_.artifacts());
      log_.OnWorkerSilenced();
      return Dismiss(slot);
    }
    const std::optional<Outcome> outcome = watch.Poll();
    if (!has_loaded_seeds_ && worker.mailbox().member.has_loaded_seeds) {
      Receive();
      has_loaded_seeds_ = true;
      log_.OnSeedsLoaded(Measure());
    }
    if (outcome) Receive();
    ShowOutput(worker, outcome);
    if (const auto unit = watch.TakeSlowUnit())
      SaveSlowUnit(supervisor_.artifacts(), *unit);
    if (outcome) {
      CarryOver(slot, outcome->input.has_value());
      Judge(slot, *outcome);
      return Release(slot);
    }
    slot.memory->ReadTurns();
    if (slot.pending_path.empty()) {
      slot.pending_path = findings_.SavePending(worker.channel());
    }
  }

  void ShowOutput(SupervisedWorker& worker,
                  const std::optional<Outcome>& outcome) {
    log_.OnWorkerOutput(
        worker.ReadOutput(), outcome.has_value(),
        outcome && findings_.ledger().Knows(outcome->fingerprint));
  }

  // Brings the campaign to where the dead worker's was.
  void CarryOver(Slot& slot, bool has_failed) {
    const Mailbox::Member& member = slot.worker->mailbox().member;
    if (!has_loaded_seeds_) next_seed_file_ = member.next_seed_file;
    if (has_failed && member.running_file[0] != '\0')
      failed_files_.emplace_back(member.running_file);
    const uint64_t runs = slot.worker->channel().runs;
    slot.memory->Conclude(runs, has_failed);

    // A worker that dies young never waits long enough to allow longer inputs.
    size_t& limit = state_.length_limit;
    const size_t step = std::bit_width(limit);
    const uint64_t patience =
        step * ValueOr(options_.len_control, kRunsPerLengthStep);
    if (runs >= patience) return;
    short_lived_runs_ += runs;
    if (short_lived_runs_ < patience) return;
    short_lived_runs_ = 0;
    limit = std::min(state_.max_length, limit + step);
  }

  void Judge(Slot& slot, const Outcome& outcome) {
    const std::optional<std::string> suspect =
        std::exchange(slot.suspect, std::nullopt);
    if (WasKilled(outcome) && (!outcome.input || outcome.input != suspect)) {
      supervisor_.Wait(0);
      if (supervisor_.is_interrupted()) return;
      Log("WARNING: worker %d was killed; starting another. No seed is lost.\n",
          outcome.pid);
      log_.OnWorkerSilenced();
      slot.suspect = outcome.input;
      return;
    }
    if (outcome.is_finding()) {
      exit_status_ = HandleFinding(slot, outcome);
      return;
    }
    slot.is_done = true;
    const int status = ExitStatusFor(outcome, options_.exit_codes());
    // One that stops early has met -exit_on_item or a signal meant for all.
    is_stopping_ |=
        RunsLeft(slot) < 0 ||
        slot.worker->channel().runs < static_cast<uint64_t>(RunsLeft(slot));
    if (status == 0 && outcome.phase == Phase::kFinished) return;
    if (options_.fork > 0) LogText(slot.worker->recent_output());
    LogOutcome(outcome, options_.limits());
    if (outcome.input) {
      const ArtifactWriter& artifacts = supervisor_.artifacts();
      artifacts.Announce(artifacts.Save("mutator-input", *outcome.input, false),
                         *outcome.input);
    }
    exit_status_ = status != 0 ? status : LogMistake(WorkerFailure(outcome));
  }

  std::optional<int> HandleFinding(Slot& slot, const Outcome& outcome) {
    const std::optional<int> status = findings_.Handle(
        outcome, slot.worker->recent_output(), /*is_seed=*/!has_loaded_seeds_,
        supervisor_.elapsed_micros() / 1e6 +
            (recorder_ ? recorder_->earlier_seconds() : 0));
    if (recorder_) recorder_->OnFailure();
    return status;
  }

  // Kills the worker, but keeps a finding that it was in the middle of.
  void Dismiss(Slot& slot) {
    slot.is_done = true;
    if (slot.worker == nullptr) return;
    slot.worker->watch().Kill();
    const std::optional<Outcome> outcome = slot.worker->watch().Poll();
    Receive();
    slot.memory->CatchUp();
    ShowOutput(*slot.worker, outcome);
    if (outcome && outcome->is_finding() && !WasKilled(*outcome)) {
      const std::optional<int> status = HandleFinding(slot, *outcome);
      if (!exit_status_) exit_status_ = status;
    }
    Release(slot);
  }

  void Release(Slot& slot) {
    if (!slot.pending_path.empty()) unlink(slot.pending_path.c_str());
    slot.pending_path.clear();
    slot.runs += slot.worker->channel().runs;
    slot.memory.reset();
    slot.worker.reset();
  }

  void Receive() {
    for (Slot& slot : slots_) {
      if (slot.memory) slot.memory->MarkTurns();
    }
    exchange_.ReceiveAsSupervisor([this](SeedRecord& record) {
      // The first worker to publish is the first slot's.
      if (slots_[0].memory && !has_loaded_seeds_) {
        slots_[0].memory->FollowLibraries();
      }
      const std::string path = record.path;
      const SeedRecord::Details details = record.details;
      // With several workers, one must not delete what another relies on.
      record.details.owns_file &= slots_.size() == 1;
      state_.directory.MarkKnown({path, record.input.size()});
      const SearchState::Change change = state_.Accept(std::move(record));
      if (change.kind == SearchState::Change::kNone) return;
      // What a worker could not write must not die with it.
      if (!details.is_from_file && !details.owns_file && !path.empty() &&
          KindOfPath(path) == PathKind::kMissing) {
        state_.directory.Save(state_.corpus.inputs()[change.seed]);
      }
      if (recorder_) recorder_->OnSeed(change.seed, path, details.is_from_file);
      if (has_loaded_seeds_) {
        log_.OnSeed(change, details.is_from_file, Measure());
      }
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
    return state_.Measure(runs, supervisor_.elapsed_micros(), rss_bytes);
  }

  Supervisor& supervisor_;
  const Options& options_;
  SearchState& state_;
  SeedExchange& exchange_;
  FindingPolicy findings_;
  FleetLog log_;
  std::optional<RunRecorder> recorder_;
  StopRules stop_rules_;
  Random random_;
  std::vector<Slot> slots_;

  uint64_t started_count_ = 0;
  uint64_t next_seed_file_ = 0;
  uint64_t short_lived_runs_ = 0;
  bool has_loaded_seeds_ = false;
  std::vector<std::string> failed_files_;
  bool is_stopping_ = false;
  std::optional<int> exit_status_;
};

std::string RealPath(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) != nullptr ? resolved : path;
}

// Null without -run_dir.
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

}  // namespace

absl::StatusOr<int> RunFleet(Supervisor& supervisor) {
  const Options& options = supervisor.options();
  if (options.fork > 0) {
    Log("INFO: -fork=%d: fuzzing in separate process(s)\n", options.fork);
  }
  const size_t size = std::max<int64_t>(1, options.fork);
  CEREBRO_ASSIGN_OR_RETURN(directory, OpenRunDirectory(options));
  CEREBRO_ASSIGN_OR_RETURN(state,
                           SearchState::Create(options, /*quiet=*/false));
  CEREBRO_ASSIGN_OR_RETURN(
      exchange, SeedExchange::Create(size, supervisor.must_restart()));
  return Fleet(supervisor, *state, exchange, directory.get(), size).Run();
}

}  // namespace cerebro
