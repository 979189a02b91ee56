// Long-lived workers that share their finds.
//
// The supervisor keeps a search state of its own from what they publish,
// without running anything. A worker that dies is replaced by a fork of the
// supervisor, which has never run the target and yet knows the whole corpus.

#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/baseline/comparison.h"
#include "engine/fleet/aiming.h"
#include "engine/fleet/detection.h"
#include "engine/fleet/finding_policy.h"
#include "engine/fleet/fleet_log.h"
#include "engine/fleet/fleet_parts.h"
#include "engine/fleet/member_mirror.h"
#include "engine/run_dir/recorder.h"
#include "engine/search/seed_loader.h"
#include "engine/watch/fuzzed_program.h"
#include "engine/watch/stop_rules.h"

namespace cerebro {
namespace {

class Fleet {
 public:
  explicit Fleet(const FleetParts& parts)
      : supervisor_(parts.supervisor),
        options_(supervisor_.options()),
        state_(parts.state),
        exchange_(parts.exchange),
        findings_(supervisor_),
        log_(options_, state_, findings_.ledger()),
        stop_rules_(parts.stop_rules),
        harvest_(parts.harvest),
        random_(options_.seed),
        slots_(parts.size) {
    if (!options_.base_fuzzer.empty())
      findings_.set_builds(
          &comparison_.emplace(supervisor_, state_, parts.format).builds());
    if (parts.directory == nullptr) return;
    recorder_.emplace(supervisor_, *parts.directory, state_, findings_.ledger(),
                      parts.format);
  }

  absl::StatusOr<ExitStatus> Run() {
    if (recorder_) CEREBRO_RETURN_IF_ERROR(recorder_->Begin());
    if (options_.fails_only_on_new())
      CEREBRO_RETURN_IF_ERROR(findings_.AdoptArtifacts());
    absl::Status status = detection_.Begin();
    while (status.ok() && !IsFinished()) status = Step();
    for (Slot& slot : slots_) Stop(slot);
    for (Slot& slot : slots_) Dismiss(slot);
    if (comparison_ && status.ok()) status = comparison_->Finish();
    if (comparison_ && recorder_)
      recorder_->OnDifferences(comparison_->records());
    LogNotes();
    if (status.ok() && !exit_status_) detection_.LogOmissions();
    const Progress progress = Measure();
    log_.OnEnd(progress, status.ok() && !exit_status_,
               supervisor_.is_stop_requested());
    if (log_.owes_coverage()) {
      supervisor_.WithLibraries([this] {
        state_.FollowModules();
        log_.LogCoverage();
      });
    }
    WriteSeeds();
    bool is_saved = supervisor_.seed_writer().Finish();
    if (recorder_) is_saved &= recorder_->End(progress, has_loaded_seeds_);
    if (options_.has_aim()) LogAim();
    if (options_.keep_going != 0) findings_.ledger().LogTable();
    CEREBRO_RETURN_IF_ERROR(status);
    ExitStatus result = exit_status_.value_or(findings_.FinalStatus(progress));
    if (options_.fail_on_difference != 0 && !comparison_->records().empty())
      result.Update(ExitStatus::OfRecord(0, options_.exit_codes()));
    if (!is_saved) result.Update(ExitStatus::Unfinished());
    return result;
  }

 private:
  struct Slot {
    std::unique_ptr<SupervisedWorker> worker;
    std::optional<MemberMirror> mirror;
    std::string pending_path;  // See FindingPolicy::SavePending().
    uint64_t runs = 0;         // Of its earlier workers.
    bool is_done = false;
    bool is_abandoned = false;
    Suspect suspect;
    Peers::Handover handover = {};
  };

  void LogNotes() {
    if (fuzzed_program != nullptr) fuzzed_program->LogNotes();
    detection_.LogNotes();
  }

  void LogAim() {
    supervisor_.WithLibraries([this] {
      // A worker has said what is wrong with it.
      if (!TakeAim(options_, /*quiet=*/true, state_).ok()) return;
      const std::vector<Verdict> verdicts =
          ConcludeAim(state_, findings_.ledger());
      if (recorder_) recorder_->OnVerdicts(verdicts);
    });
  }

  bool IsFinished() const {
    return exit_status_ ||
           std::all_of(slots_.begin(), slots_.end(),
                       [](const Slot& slot) { return slot.is_done; });
  }

  absl::Status Step() {
    // A gate must not pass a seed that it has not run.
    stop_rules_.Hold(!has_loaded_seeds_ &&
                     (!options_.diff.empty() || options_.fails_only_on_new()));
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
    LetFinishedWorkersExit();
    // With every worker at work, so that none waits for the disk.
    if (supervisor_.IsBatchDue() ||
        std::any_of(slots_.begin(), slots_.end(), [](const Slot& it) {
          return it.worker != nullptr &&
                 it.worker->channel().journal.is_filling_up();
        }))
      WriteSeeds();
    Record();
    supervisor_.Wait();
    Receive();
    bool is_reporting = false;
    for (Slot& slot : slots_) {
      if (slot.worker != nullptr && !exit_status_) Visit(slot);
      is_reporting |= !slot.pending_path.empty();
    }
    if (!is_reporting) LogNotes();
    log_.OnTick(Measure(), is_reporting);
    if (comparison_ && !is_reporting && !is_stopping_) {
      for (const Slot& slot : slots_) {
        if (slot.worker != nullptr) comparison_->Take(NotesOf(slot).candidates);
      }
      CEREBRO_RETURN_IF_ERROR(comparison_->Step());
    }
    return supervisor_.is_interrupted() ? absl::CancelledError()
                                        : absl::OkStatus();
  }

  void LetFinishedWorkersExit() {
    bool is_any_at_work = false;
    for (const Slot& slot : slots_) {
      if (slot.worker != nullptr && NotesOf(slot).has_finished) {
        is_stopping_ |= HasStoppedEarly(slot);
      } else {
        is_any_at_work |= !slot.is_done;
      }
    }
    for (const Slot& slot : slots_) {
      if (slot.worker != nullptr && !is_any_at_work)
        NotesOf(slot).may_exit = true;
    }
  }

  static MemberNotes& NotesOf(const Slot& slot) {
    return MemberNotes::Of(slot.worker->channel());
  }

  // It has then met -exit_on_item or a signal that is meant for all.
  bool HasStoppedEarly(const Slot& slot) const {
    return RunsLeft(slot) < 0 ||
           slot.worker->channel().runs < static_cast<uint64_t>(RunsLeft(slot));
  }

  void WriteSeeds() {
    for (Slot& slot : slots_) {
      if (slot.worker != nullptr)
        supervisor_.seed_writer().Drain(slot.worker->channel().journal);
    }
    for (const auto& [seed, path] : std::exchange(unrecorded_seeds_, {}))
      recorder_->OnSeed(seed, path, /*is_from_file=*/false);
  }

  void Record() {
    if (!recorder_ || !has_loaded_seeds_ ||
        !recorder_->IsSampleDue(supervisor_.elapsed_micros()))
      return;
    WriteSeeds();  // The records tell only of what is on disk.
    recorder_->Sample(Measure(), [this] {
      for (Slot& slot : slots_) {
        if (slot.mirror) slot.mirror->CatchUp();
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
      MemberNotes& notes = MemberNotes::Of(channel);
      mailbox.role = Mailbox::Role::kMember;
      mailbox.PutStrings(failed_files_);
      notes.slot = &slot - slots_.data();
      notes.exchange_descriptor = exchange_.descriptor();
      harvest_.copy(notes.harvest, sizeof(notes.harvest) - 1);
      detection_.Brief(notes);
      notes.may_exit = slots_.size() == 1;
      notes.logs_aim = state_.aim == nullptr && started_count_ == 0;
      const std::optional<std::string>& suspect = slot.suspect.input();
      notes.part = {
          .random_seed = started_count_++ == 0 ? options_.seed : random_.Next(),
          .max_runs = RunsLeft(slot),
          .writes_log = log_.OnWorkerStart(),
          .reads_files = notes.slot == 0,
          .has_suspect = suspect.has_value(),
          .index = notes.slot,
          .count = slot.runs > 0 ? 1 : static_cast<uint32_t>(slots_.size())};
      notes.handover = slot.handover;
      notes.loading.has_run_empty_input = started_count_ > 1;
      if (!supervisor_.must_restart()) {
        notes.state = &state_;
        notes.exchange = &exchange_;
        notes.loading.next_file = next_seed_file_;
        notes.loading.is_done = has_loaded_seeds_;
      } else if (has_loaded_seeds_) {
        notes.length_limit = state_.length_limit.value();
        notes.check_count =
            std::min(state_.checks.size(), std::size(notes.checks));
        std::copy_n(state_.checks.begin(), notes.check_count, notes.checks);
      }
      if (suspect) channel.inputs.Put(*suspect);
    };
    CEREBRO_ASSIGN_OR_RETURN(worker, supervisor_.StartWorker(brief));
    slot.worker = std::move(worker);
    slot.mirror.emplace(state_, NotesOf(slot));
    return absl::OkStatus();
  }

  void Visit(Slot& slot) {
    SupervisedWorker& worker = *slot.worker;
    WorkerWatch& watch = worker.watch();
    if (is_stopping_) {
      worker.channel().attention |=
          supervisor_.is_stop_requested() ? kStopRequested : kStop;
    }
    const std::optional<Outcome> outcome = watch.Poll();
    const auto save_early = [&](const Outcome& preview) {
      if (slot.pending_path.empty())
        slot.pending_path = findings_.SavePending(preview);
    };
    Tend(watch, {stop_rules_, supervisor_.artifacts(), save_early});
    if (!has_loaded_seeds_ &&
        MemberNotes::Of(worker.channel()).loading.is_done) {
      Receive();
      has_loaded_seeds_ = true;
      log_.OnSeedsLoaded(Measure());
    }
    if (!has_loaded_seeds_ && options_.has_aim())
      supervisor_.libraries() = slot.mirror->ExtraLibraries();
    if (outcome) Receive();
    ShowOutput(worker, outcome);
    if (outcome) {
      CarryOver(slot, outcome->input.has_value() || slot.is_abandoned ||
                          outcome->ending == Ending::kGaveUp);
      const int64_t start = NowMicros() - watch.call_micros();
      if (!slot.is_abandoned) Judge(slot, *outcome);
      if (outcome->ending == Ending::kTimeout)
        hang_micros_ += NowMicros() - start;
      slot.is_abandoned = false;
      return Release(slot);
    }
    slot.mirror->ReadTurns();
    if (IsWorthAbandoning(slot)) {
      slot.is_abandoned = true;
      watch.Kill();
      log_.OnWorkerSilenced();
      Visit(slot);
    }
  }

  // While hangs have had over a twentieth of the time, a mutant that looks like
  // another one is not waited for. It is no finding.
  bool IsWorthAbandoning(const Slot& slot) const {
    constexpr int64_t kTimePerHang = 20;
    constexpr int64_t kLeastMicros = 100 * kMicrosPerMilli;
    constexpr int64_t kTicksPerAllowedMicro = 32;  // Ten times the seed's time.
    const WorkerWatch& watch = slot.worker->watch();
    if (hang_micros_ * kTimePerHang <=
            supervisor_.elapsed_micros() * std::ssize(slots_) ||
        options_.runs >= 0 || !options_.tuning.debt || is_stopping_ ||
        slot.worker->channel().detector == Detector::kGrowth ||
        watch.is_reporting() || slot.worker->channel().phase != Phase::kTarget)
      return false;
    const std::optional<SeedId> seed =
        state_.corpus.Find(NotesOf(slot).fuzzed_seed);
    return seed &&
           watch.call_micros() > kLeastMicros + state_.scheduler.Cost(*seed) /
                                                    kTicksPerAllowedMicro;
  }

  void ShowOutput(SupervisedWorker& worker,
                  const std::optional<Outcome>& outcome) {
    log_.OnWorkerOutput(worker.ReadOutput(), worker.channel());
    if (!outcome) return;
    if (outcome->ending == Ending::kGaveUp) return log_.OnWorkerEnd(SIZE_MAX);
    const bool has_report = outcome->is_finding() && !WasKilled(*outcome);
    log_.OnWorkerEnd(
        has_report ? SplitFailure(*outcome, worker.recent_output()).size() : 0);
  }

  // Brings the state to where the dead worker's was.
  void CarryOver(Slot& slot, bool has_failed) {
    const MemberNotes& notes = NotesOf(slot);
    if (!has_loaded_seeds_) next_seed_file_ = notes.loading.next_file;
    if (has_failed && notes.running_file[0] != '\0')
      failed_files_.emplace_back(notes.running_file);
    const uint64_t runs = slot.worker->channel().runs;
    // A trial's failure says nothing of the seed's mutants.
    slot.mirror->Conclude(has_failed &&
                          slot.worker->channel().detector == Detector::kNone);
    slot.handover = notes.handover;

    // A worker that dies young never waits long enough to allow longer inputs.
    if (runs < state_.length_limit.runs_per_step()) {
      short_lived_runs_ = state_.length_limit.Grow(short_lived_runs_ + runs);
    }
  }

  void Judge(Slot& slot, Outcome outcome) {
    if (outcome.ending == Ending::kGaveUp) return log_.OnWorkerSilenced();
    if (slot.suspect.Spare(outcome, outcome.input)) {
      supervisor_.Wait(0);
      if (supervisor_.is_interrupted()) return;
      Log("WARNING: worker %d was killed; starting another. No seed is lost.\n",
          outcome.pid);
      log_.OnWorkerSilenced();
      return;
    }
    if (outcome.is_finding()) {
      exit_status_ = HandleFinding(slot, outcome);
      return;
    }
    const ExitStatus status = ExitStatus::Of(outcome, options_.exit_codes());
    if (!status.ok() || outcome.phase != Phase::kFinished) {
      exit_status_ = findings_.HandleOther(outcome, *slot.worker);
      if (!exit_status_) return log_.OnWorkerSilenced();
    }
    slot.is_done = true;
    is_stopping_ |= HasStoppedEarly(slot);
  }

  std::optional<ExitStatus> HandleFinding(Slot& slot, const Outcome& outcome) {
    const std::optional<ExitStatus> status =
        findings_.Handle(outcome, *slot.worker,
                         supervisor_.elapsed_micros() / 1e6 +
                             (recorder_ ? recorder_->earlier_seconds() : 0));
    log_.OnWorkerSilenced();
    // A seed is not to be lost for it.
    if (findings_.was_false_alarm() && NotesOf(slot).running_file[0] != '\0') {
      failed_files_.pop_back();
      if (!has_loaded_seeds_) --next_seed_file_;
    }
    if (recorder_) recorder_->OnFailure();
    return status;
  }

  static void Stop(Slot& slot) {
    if (slot.worker == nullptr) return;
    WorkerWatch& watch = slot.worker->watch();
    if (watch.is_reporting() || !slot.pending_path.empty()) {
      watch.Interrupt();
    } else {
      watch.Kill();
    }
  }

  // Waits for a worker that has been stopped, and keeps a finding that it was
  // in the middle of.
  void Dismiss(Slot& slot) {
    slot.is_done = true;
    if (slot.worker == nullptr) return;
    WorkerWatch& watch = slot.worker->watch();
    while (!watch.Poll() && !watch.was_killed()) supervisor_.Wait();
    const std::optional<Outcome> outcome = watch.Poll();
    Receive();
    slot.mirror->CatchUp();
    ShowOutput(*slot.worker, outcome);
    if (outcome && outcome->is_finding() && !WasKilled(*outcome)) {
      const std::optional<ExitStatus> status = HandleFinding(slot, *outcome);
      if (!exit_status_) exit_status_ = status;
    }
    Release(slot);
  }

  void Release(Slot& slot) {
    if (!slot.pending_path.empty()) unlink(slot.pending_path.c_str());
    slot.pending_path.clear();
    supervisor_.seed_writer().Drain(slot.worker->channel().journal);
    slot.runs += slot.worker->channel().runs;
    slot.mirror.reset();
    slot.worker.reset();
  }

  void Receive() {
    for (Slot& slot : slots_) {
      if (slot.mirror) slot.mirror->MarkTurns();
    }
    exchange_.ReceiveAsSupervisor([this](SeedRecord& record) {
      // The first worker to publish is the first slot's.
      if (slots_[0].mirror && !has_loaded_seeds_ &&
          supervisor_.libraries().empty()) {
        supervisor_.libraries() = slots_[0].mirror->ExtraLibraries();
      }
      const std::string path = record.path;
      const SeedRecord::Details details = record.details;
      // With several workers, one must not delete what another relies on.
      record.details.owns_file &= slots_.size() == 1;
      state_.directory.MarkKnown({path, record.input.size()});
      const SearchState::Change change = state_.Accept(std::move(record));
      if (change.kind == SearchState::Change::kNone) return;
      // What a worker could not write must not die with it.
      if (details.may_be_unsaved && KindOfPath(path) == PathKind::kMissing)
        supervisor_.seed_writer().Save(path,
                                       state_.corpus.inputs()[change.seed]);
      if (recorder_ && details.is_from_file) {
        recorder_->OnSeed(change.seed, path, /*is_from_file=*/true);
      } else if (recorder_) {
        unrecorded_seeds_[change.seed] = path;
      }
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
    return log_.Measure({runs, supervisor_.elapsed_micros(), rss_bytes});
  }

  Supervisor& supervisor_;
  const Options& options_;
  SearchState& state_;
  SeedExchange& exchange_;
  FindingPolicy findings_;
  Detection detection_{supervisor_};
  std::optional<Comparison> comparison_;
  FleetLog log_;
  std::optional<RunRecorder> recorder_;
  StopRules& stop_rules_;
  const std::string harvest_;
  Random random_;
  std::vector<Slot> slots_;

  uint64_t started_count_ = 0;
  uint64_t next_seed_file_ = 0;
  uint64_t short_lived_runs_ = 0;
  int64_t hang_micros_ = 0;  // Waiting for timeouts, and checking them.
  bool has_loaded_seeds_ = false;
  std::vector<std::string> failed_files_;
  // With their paths. The recorder links to those, so it waits for the batch.
  std::map<SeedId, std::string> unrecorded_seeds_;
  bool is_stopping_ = false;
  std::optional<ExitStatus> exit_status_;
};

}  // namespace

absl::StatusOr<ExitStatus> Supervise(const FleetParts& parts) {
  return Fleet(parts).Run();
}

}  // namespace cerebro
