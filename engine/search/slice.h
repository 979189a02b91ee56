#ifndef CEREBRO_ENGINE_SEARCH_SLICE_H_
#define CEREBRO_ENGINE_SEARCH_SLICE_H_

#include <memory>
#include <optional>
#include <string>

#include "engine/search/keeper.h"
#include "engine/search/repairer.h"

namespace cerebro {

// A stage's time, and its only way to the target. What it tries is repaired,
// run, and kept if it is new. Nothing is run once the slice is over.
class Slice {
 public:
  // All must outlive it.
  Slice(const Options& options, Random& random, SearchState& state,
        Runner& runner, Keeper& keeper, MutantSource& mutants, Peers& peers)
      : runner(runner),
        keeper(keeper),
        options_(options),
        random_(random),
        state_(state),
        mutants_(mutants),
        peers_(peers) {}

  // The one rule for budgets: a slice is over after `runs` runs, or after the
  // time of eight times as many typical ones.
  void Begin(uint32_t runs);
  // Returns what Reward() was given.
  double End();
  bool GoesOn() {
    return keeper.HasRunsLeft() && runner.now() < deadline_ &&
           keeper.runs() < last_run_;
  }
  // How many runs of the seed are left, about.
  double RunsLeft(SeedId seed) const;
  // For a gain that is no edge, in edges.
  void Reward(double worth) { reward_ += worth; }

  // A seed, most likely one that the schedule favours.
  SeedId Draw();
  // The runs from now on count for this seed. A stream may fail to open.
  std::optional<Subject> Open(SubjectId id);
  // The seed, or now and then one of its streams.
  Subject OpenAny(SeedId seed);
  // Tells the peers what is known of the subject, and of the format.
  void ShareMetadata(SubjectId id);
  size_t MaxSize(const Subject& subject) const {
    return subject.envelope ? StreamCodec::kMaxPlainSize
                            : state_.length_limit.max();
  }
  // How long its mutants should be at most, for now.
  size_t SizeLimit(const Subject& subject) const;

  // Call it again when the subject has changed.
  void BeginMutants(const Subject& subject, size_t focus) {
    mutants_.BeginTurn(subject.input.bytes, focus, SizeLimit(subject));
  }
  Mutant MakeMutant(const Subject& subject) {
    state_.sources.layout = &subject.input.layout;
    const Mutant mutant = mutants_.Make(subject.input.bytes);
    state_.sources.layout = nullptr;
    return mutant;
  }
  // These return the run of the repaired input, or null if there was none. It
  // lasts until the next.
  const Trace* TryMutant(const Subject& subject, const Mutant& mutant) {
    if (runner.slow_inputs().Skips(mutant.bytes.size())) return nullptr;
    return Try(subject, mutant,
               [this](bool it) { return mutants_.Reward(it); });
  }
  // Holds the result to -max_len and -only_ascii. `label` is for the log. The
  // focus is behind the first patch, unless it is given.
  const Trace* Try(const Subject& subject, absl::Span<const Patch> patches,
                   const char* label, size_t focus = Edit::kNoFocus);
  // The last of those, which was of `subject`.
  Subject Tried(const Subject& subject) const;
  // Repairs the subject and runs it for its compares. Null if it was not run.
  const hooks::CompareLog* Record(const Subject& subject);
  // Runs an input as it is, and keeps nothing.
  const Trace* Probe(absl::string_view input) {
    return GoesOn() ? &Run(input) : nullptr;
  }

  Runner& runner;
  Keeper& keeper;
  Repairer repairer;
  bool keeps_finds = true;
  // If set, gets the mutants that run a line of `wanted`, or all without that.
  Candidates* candidates = nullptr;
  const Tally* wanted = nullptr;
  double overdraft = 0;  // Of the open seed; see Scheduler::Overdraw().

 private:
  const Trace* Try(const Subject& subject, const Mutant& mutant,
                   Keeper::Describe describe) {
    if (!GoesOn()) return nullptr;
    is_repaired_ = repairer.IsNeeded(subject, mutant);
    if (is_repaired_) return TryRepaired(subject, mutant, describe);
    tried_ = mutant;
    if (Run(mutant.bytes); IsFind())
      keeper.Keep(Tried(subject).input, trace_.time, subject.id.seed, describe);
    return &trace_;
  }
  const Trace& Run(absl::string_view input) {
    std::construct_at(&trace_, runner.Run(input, Origin::kMutant));
    if (keeper.runs() % FrontierWeights::kSamplingInterval == 0) Sample();
    if (candidates != nullptr) OfferCandidate();
    return trace_;
  }
  bool IsFind() const {
    return trace_.is_new && trace_.accepted && keeps_finds;
  }
  const Trace* TryRepaired(const Subject& subject, const Mutant& mutant,
                           Keeper::Describe describe);
  bool IsAllowed(absl::string_view input) const;
  void Sample();
  void OfferCandidate();
  void Close();
  bool ShareChecks();  // Returns whether any have changed.

  const Options& options_;
  Random& random_;
  SearchState& state_;
  MutantSource& mutants_;
  Peers& peers_;

  Trace trace_ = {{}, state_.coverage, hooks::watches, 0, false, false};
  const Ticks start_ = runner.now();
  Ticks deadline_ = 0;
  uint64_t last_run_ = 0;
  double reward_ = 0;
  std::optional<SeedId> open_seed_;
  uint64_t opening_run_ = 0;
  size_t adopted_checks_ = 0;
  bool is_repaired_ = false;  // If not, the last mutant is `tried_`.
  Mutant tried_ = {};
  std::string patched_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SLICE_H_
