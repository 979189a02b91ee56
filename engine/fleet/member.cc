// A fuzzing worker's tie to its fleet. It shares finds, and leaves enough in
// its notes for a successor to carry on where it dies.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/base/status_macros.h"
#include "engine/fleet/aiming.h"
#include "engine/fleet/fleet.h"
#include "engine/fleet/member_notes.h"
#include "engine/modes/modes.h"
#include "engine/run_dir/recorder.h"
#include "engine/run_dir/snapshot.h"
#include "engine/search/seed_loader.h"

namespace cerebro {
namespace {

class FleetMember : public Peers {
 public:
  FleetMember(Channel& channel, SeedExchange& exchange)
      : Peers(MemberNotes::Of(channel).part),
        channel_(channel),
        notes_(MemberNotes::Of(channel)),
        exchange_(exchange) {
    for (std::string& path : Mailbox::Of(channel).Strings())
      failed_files_.insert(std::move(path));
    if (!notes_.loading.is_done) NoteLibraries();
  }

  Handover& handover() override { return notes_.handover; }
  Loading& loading() override { return notes_.loading; }
  SampledHits* sampled_hits() override { return &notes_.sampled_hits; }
  TrialMemory* trial_memory() override { return notes_.trial_memory; }
  Candidates* candidates() override { return &notes_.candidates; }
  absl::Span<uint64_t> line_runs() override {
    return absl::MakeSpan(notes_.line_runs);
  }

  bool OnFileBegin(const std::string& path) override {
    if (failed_files_.contains(path)) return false;
    notes_.running_file[path.copy(notes_.running_file, PATH_MAX - 1)] = '\0';
    notes_.fuzzed_seed = 0;
    return true;
  }
  void OnFileEnd() override { notes_.running_file[0] = '\0'; }

  void OnSeedsLoaded(SearchState& state) override {
    if (notes_.length_limit != 0 && state.corpus.size() > 0)
      StartElsewhere(state);
    first_turn_ = state.scheduler.turns();
    MarkShared(state);
    LocateObservations(state.program.binary());
    if (!notes_.loading.is_done) {
      const size_t count =
          std::min(state.start_up_edges.size(), MemberNotes::kStartUpCapacity);
      std::copy_n(state.start_up_edges.begin(), count, notes_.start_up_edges);
      notes_.start_up_count = count;
    }
    notes_.loading.is_done = true;
    channel_.WakeWatcher();
  }

  void OnSeed(const SeedRecord& record) override {
    exchange_.Publish(notes_.slot, record, [this] {
      channel_.WakeWatcher();
      SleepMicros(kMicrosPerMilli);
    });
    NoteSharedBytes();
  }

  void OnMetadata(SearchState& state, SubjectId id) override {
    SeedRecord update;
    update.details.describes = ContentHash(state.corpus.inputs()[id.seed]);
    update.details.stream = id.stream;
    update.metadata = state.corpus.metadata(id);
    update.checks.assign(state.checks.begin() + shared_checks_,
                         state.checks.end());
    // Every process learns the others from the seeds.
    const auto& tokens = state.sources.dictionary.tokens();
    std::copy_if(tokens.begin() + shared_tokens_, tokens.end(),
                 std::back_inserter(update.tokens),
                 [](const Dictionary::Token& it) {
                   return it.source == Dictionary::kCompared ||
                          it.source == Dictionary::kCode ||
                          it.source == Dictionary::kKeyword;
                 });
    MarkShared(state);
    OnSeed(update);
  }

  void OnTurnBegin(const SearchState& state, SeedId seed) override {
    notes_.turns_begun = state.scheduler.turns() -
                         std::min(first_turn_, state.scheduler.turns());
    notes_.fuzzed_seed = ContentHash(state.corpus.inputs()[seed]);
    notes_.length_limit = state.length_limit.value();
  }

  void OnStageStep(uint32_t step) override { notes_.resume_step = step; }

  void OnTurnEnd(uint64_t runs, double overdraft) override {
    notes_.turns[notes_.turn_count % MemberNotes::kTurnCapacity] = {
        notes_.fuzzed_seed, static_cast<uint32_t>(runs),
        static_cast<float>(overdraft)};
    ++notes_.turn_count;
  }

  void OnSliceEnd(SearchState& state) override {
    LocateObservations(state.program.binary());
    const auto& calls = state.program.indirect_calls();
    for (;
         notes_.call_count < std::min(calls.size(), MemberNotes::kCallCapacity);
         ++notes_.call_count) {
      const auto [caller, callee] = calls[notes_.call_count];
      notes_.indirect_calls[notes_.call_count] = {caller, callee};
    }
    exchange_.ReceiveAsWorker(notes_.slot, [&](SeedRecord& record) {
      // Its finder deletes the file, and runs the deterministic stages on it.
      record.details.owns_file = false;
      record.metadata.done_stages = Metadata::kAllStages;
      state.directory.MarkKnown({record.path, record.input.size()});
      state.Accept(std::move(record));
      NoteSharedBytes();
    });
    if (notes_.trial_memory != nullptr) NoteSharedBytes();
  }

 private:
  void NoteSharedBytes() {
    channel_.fleet_bytes =
        exchange_.used_bytes() + (notes_.trial_memory != nullptr
                                      ? notes_.trial_memory->used_bytes()
                                      : 0);
  }

  void MarkShared(const SearchState& state) {
    shared_checks_ = state.checks.size();
    shared_tokens_ = state.sources.dictionary.tokens().size();
  }

  void NoteLibraries() {
    std::string list;
    const std::vector<std::string> objects = InstrumentedObjects();
    for (size_t i = 1; i < objects.size(); ++i) list += objects[i] + '\0';
    if (list.size() > sizeof(notes_.libraries)) return;
    notes_.libraries_size = list.copy(notes_.libraries, list.size());
  }

  // A successor that was started afresh, not forked, knows only the seeds. This
  // keeps it from repeating its predecessor's start.
  void StartElsewhere(SearchState& state) const {
    const size_t seeds = state.corpus.size();
    state.length_limit.RaiseTo(notes_.length_limit);
    Random random(part.random_seed);
    for (size_t n = random.Below(seeds); n > 0; --n) state.scheduler.Next();
    for (uint32_t i = 0; i < notes_.check_count; ++i)
      state.Learn(notes_.checks[i]);
    // A third each is solved as usual, without colouring, and not. The other
    // deterministic stages may be what fails.
    for (SeedId id = 0; id < seeds; ++id) {
      const size_t way = random.Below(3);
      Corpus::Seed& seed = state.corpus.seed(id);
      seed.resume_step = way == 1 ? 1 + random.Below(8) : 0;
      seed.metadata.done_stages =
          (way == 2 ? BitOf(StageId::solve) : 0) |
          (random.OneIn(4) ? 0
                           : ~(BitOf(StageId::solve) | BitOf(StageId::read) |
                               BitOf(StageId::alloc) | BitOf(StageId::uninit)));
    }
  }

  Channel& channel_;
  MemberNotes& notes_;
  SeedExchange& exchange_;
  uint64_t first_turn_ = 0;
  size_t shared_checks_ = 0;
  size_t shared_tokens_ = 0;
  absl::flat_hash_set<std::string> failed_files_;
};

}  // namespace

absl::StatusOr<ExitStatus> RunMember(const Options& options, Executor& executor,
                                     const InputFormat* format) {
  MemberNotes& notes = MemberNotes::Of(executor.channel());
  // Neither is freed: the process exits next.
  if (notes.state == nullptr) {
    CEREBRO_ASSIGN_OR_RETURN(
        state, StartState(options, {RunSeedsFolder(options), notes.harvest},
                          /*quiet=*/true));
    CEREBRO_ASSIGN_OR_RETURN(exchange,
                             SeedExchange::Attach(notes.exchange_descriptor));
    notes.state = state.release();
    notes.exchange = new SeedExchange(std::move(exchange));
  }
  if (notes.trial_memory == nullptr && !options.detectors.empty()) {
    CEREBRO_ASSIGN_OR_RETURN(memory,
                             SharedMemory::Attach(notes.trial_descriptor));
    notes.trial_memory = static_cast<TrialMemory*>(
        (new SharedMemory(std::move(memory)))->data());
  }
  CEREBRO_RETURN_IF_ERROR(TakeAim(options, !notes.logs_aim, *notes.state));
  if (notes.state->aim != nullptr)
    notes.line_count = notes.state->aim->lines.size();
  if (options.has_aim() || !options.run_dir.empty())
    hooks::observations = &notes.observations;
  notes.state->directory.UseJournal(executor.channel().journal,
                                    executor.channel().runs_program);
  if (notes.state->aim != nullptr && notes.state->aim->IsHarmless())
    notes.part.max_runs = 0;
  FleetMember member(executor.channel(), *notes.exchange);
  absl::StatusOr<ExitStatus> status =
      Fuzz(options, *notes.state, executor, member, format);
  // If this fails too, the supervisor has its own copy.
  notes.state->directory.writer().RetryFailedWrites();
  notes.has_finished = true;
  executor.channel().WakeWatcher();
  while (status.ok() && !notes.may_exit) {
    if (executor.needs_attention()) executor.Attend();
    SleepMicros(kMicrosPerMilli);
  }
  return status;
}

}  // namespace cerebro
