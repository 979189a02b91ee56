#include "engine/search/slice.h"

#include <algorithm>
#include <utility>

#include "engine/base/characters.h"
#include "engine/mutate/mutator.h"

namespace cerebro {

void Slice::Begin(uint32_t runs) {
  constexpr double kTimePerRun = 8;
  ShareChecks();
  last_run_ = keeper.runs() + runs;
  const double cost = state_.scheduler.typical_cost();
  deadline_ = runner.Lap() + static_cast<Ticks>(kTimePerRun * runs * cost);
  if (options_.tuning.debt && options_.schedule == Schedule::kCerebro)
    runner.slow_inputs().Update(runner.now() - start_,
                                state_.scheduler.typical_size(), cost);
}

double Slice::End() {
  repairer.checksums.DropHopeless();
  if (ShareChecks() && open_seed_) ShareMetadata({*open_seed_});
  Close();
  return std::exchange(reward_, 0);
}

double Slice::RunsLeft(SeedId seed) const {
  return std::max<int64_t>(
      0, std::min<int64_t>(
             last_run_ - keeper.runs(),
             (deadline_ - runner.now()) / state_.scheduler.Cost(seed)));
}

// Another process may have its code elsewhere.
bool Slice::ShareChecks() {
  const BinaryModel& binary = state_.program.binary();
  const std::vector<ProgramFunction>& functions = binary.program().functions;
  for (KnownCheck check : repairer.checksums.TakeNews()) {
    const uint64_t id = binary.FunctionAt(check.place - 1);
    if (id == kNoFunction) continue;
    check.place = id << 32 | (check.place - functions[id].address);
    state_.Learn(check);
  }
  if (adopted_checks_ == state_.checks.size()) return false;
  while (adopted_checks_ < state_.checks.size()) {
    KnownCheck check = state_.checks[adopted_checks_++];
    if (check.place >> 32 >= functions.size()) continue;
    check.place =
        functions[check.place >> 32].address + (check.place & UINT32_MAX);
    repairer.checksums.Adopt(check);
  }
  runner.FollowWatches();
  return true;
}

void Slice::ShareMetadata(SubjectId id) {
  // The subject in hand is probed with the new checks.
  const uint32_t done_stages = state_.corpus.metadata(id).done_stages;
  ShareChecks();
  state_.corpus.metadata(id).done_stages = done_stages;
  peers_.OnMetadata(state_, id);
}

SeedId Slice::Draw() {
  const Scheduler& scheduler = state_.scheduler;
  return std::max<size_t>(
      {random_.Below(scheduler.size()), random_.Below(scheduler.size()),
       random_.Below(scheduler.size())},
      [&](SeedId a, SeedId b) {
        return scheduler.Weight(a) < scheduler.Weight(b);
      });
}

void Slice::Close() {
  if (!open_seed_) return;
  const uint64_t runs = keeper.runs() - opening_run_;
  state_.scheduler.NoteRuns(*open_seed_, runs);
  state_.scheduler.Overdraw(*open_seed_, overdraft);
  peers_.OnTurnEnd(runs, std::exchange(overdraft, 0));
  open_seed_.reset();
}

std::optional<Subject> Slice::Open(SubjectId id) {
  Close();
  open_seed_ = id.seed;
  opening_run_ = keeper.runs();
  peers_.OnTurnBegin(state_, id.seed);
  const Corpus::Seed& seed = state_.corpus.seed(id.seed);
  Subject subject = {
      id, {state_.corpus.inputs()[id.seed], seed.focus, seed.metadata.layout}};
  Parent& input = subject.input;
  input.layout.Prune(input.bytes);
  runner.Expect(state_.scheduler.Cost(id.seed), input.bytes.size());
  const Metadata& metadata = state_.corpus.metadata(id);
  state_.sources.seed_hints = metadata.hints;
  if (id.stream == SubjectId::kWhole) return subject;
  auto envelope =
      Envelope::Open(input, input.layout.streams[id.stream], repairer.codec);
  if (!envelope) return std::nullopt;
  subject.envelope = std::make_shared<Envelope>(*std::move(envelope));
  input = {subject.envelope->plain(), Edit::kNoFocus, metadata.layout};
  input.layout.Prune(input.bytes);
  return subject;
}

Subject Slice::OpenAny(SeedId seed) {
  const uint32_t streams =
      state_.corpus.seed(seed).metadata.layout.streams.size();
  for (bool is_whole = streams == 0 || !random_.OneIn(3);; is_whole = true) {
    const uint32_t stream =
        is_whole ? SubjectId::kWhole : random_.Below(streams);
    if (std::optional<Subject> subject = Open({seed, stream}))
      return *std::move(subject);
  }
}

size_t Slice::SizeLimit(const Subject& subject) const {
  // A pumped seed may be past the limit, which also does not follow what the
  // seeds inflate to.
  const size_t own =
      subject.envelope ? 2 * subject.envelope->plain().size() + 64 : 0;
  return std::min(
      MaxSize(subject),
      std::max({state_.length_limit.value(), subject.input.bytes.size(), own}));
}

const Trace* Slice::Try(const Subject& subject, absl::Span<const Patch> patches,
                        const char* label, size_t focus) {
  if (!GoesOn()) return nullptr;
  patched_ = subject.input.bytes;
  const std::vector<Shift> shifts = ApplyPatches(patches, patched_);
  patched_.resize(std::clamp<size_t>(patched_.size(), 1, MaxSize(subject)));
  if (options_.only_ascii != 0) ForceAscii(patched_);
  if (focus == Edit::kNoFocus && !patches.empty())
    focus = patches[0].position + patches[0].bytes.size();
  return Try(subject, {patched_, focus, shifts},
             [label](bool) { return label; });
}

bool Slice::IsAllowed(absl::string_view input) const {
  return input.size() <= state_.length_limit.max() &&
         (options_.only_ascii == 0 ||
          std::all_of(input.begin(), input.end(), IsTextByte));
}

const Trace* Slice::TryRepaired(const Subject& subject, const Mutant& mutant,
                                Keeper::Describe describe) {
  repairer.Begin(subject, mutant, state_.length_limit.max());
  const Parent& input = repairer.input();
  const auto keep = [&](const Parent& it) {
    if (!IsFind()) return;
    Parent find = it;
    find.layout.Prune(find.bytes);
    keeper.Keep(std::move(find), trace_.time, subject.id.seed, describe);
  };
  // A seed should be valid, so a broken input is kept only for what the
  // repaired one lacks.
  std::unique_ptr<Parent> broken;
  bool has_run = false;
  while (!has_run && IsAllowed(input.bytes)) {
    const bool is_broken = Run(input.bytes).watches.mismatches.size() > 0;
    if (is_broken && trace_.is_new && !broken)
      broken = std::make_unique<Parent>(input);
    if (GoesOn() && repairer.Repair(trace_.coverage)) continue;
    keep(input);
    trace_.accepted &= !is_broken;
    has_run = true;
  }
  if (broken && broken->bytes != input.bytes && keeper.HasRunsLeft()) {
    const Trace repaired = trace_;
    Run(broken->bytes);
    keep(*broken);
    if (!has_run || !keeper.HasRunsLeft()) return nullptr;
    Run(input.bytes);
    std::construct_at(&trace_, repaired);
  }
  return has_run ? &trace_ : nullptr;
}

Subject Slice::Tried(const Subject& subject) const {
  Parent input = is_repaired_ ? repairer.mutant()
                              : Parent{std::string(tried_.bytes), tried_.focus,
                                       subject.input.layout};
  input.layout.Prune(input.bytes);
  return {subject.id, std::move(input), subject.envelope};
}

const hooks::CompareLog* Slice::Record(const Subject& subject) {
  absl::string_view input = subject.input.bytes;
  if (repairer.IsNeeded(subject, {input, Edit::kNoFocus})) {
    if (!Try(subject, {}, "1 Repair-")) return nullptr;
    input = repairer.input().bytes;
  }
  return GoesOn() ? &runner.RunRecorded(input) : nullptr;
}

void Slice::OfferCandidate() {
  if ((candidates->HasRoom(true) || candidates->HasRoom(false)) &&
      (wanted == nullptr || wanted->IsAnyHit(trace_.coverage)))
    candidates->Offer(trace_.bytes, trace_.coverage.Signature());
}

void Slice::Sample() {
  if (!state_.scheduler.wants_samples()) return;
  SampledHits* const shared = peers_.sampled_hits();
  state_.coverage.ForEachHit([&](Feature feature) {
    state_.scheduler.NoteSampledHit(CounterOf(feature));
    if (shared != nullptr) shared->Add(CounterOf(feature));
  });
}

}  // namespace cerebro
