// Studies a seed's compares once: colours it, records a run, and tries what the
// solver proposes. Where bytes may not be edited, it only feeds
// LLVMFuzzerMutate.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/mutate/mutator.h"
#include "engine/search/aiming/goal.h"
#include "engine/search/stage.h"
#include "engine/solve/byte_loops.h"
#include "engine/solve/colouring.h"
#include "engine/solve/compare_solver.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// The stage may always spend kFreeRuns, and beyond them this share of all runs.
// A seed that only has a new hit count is studied while there is plenty left.
constexpr uint64_t kFreeRuns = 4096;
constexpr double kShareForNewEdges = 0.2;
constexpr double kShareForNewCounts = 0.05;
// On a plateau, another colouring may trace what the first could not.
constexpr double kShareForRevisits = 0.04;
constexpr double kLeastMerit = 0.25;
// Studying a log takes about as long as this many runs.
constexpr uint64_t kRunsPerStudy = 50;

// Most of a text's bytes steer its parser, so little of it can be coloured.
constexpr double kColouringRunsForText = 24;
constexpr double kColouringRunsForBinary = 128;

constexpr size_t kLoopsPerSeed = 2;
constexpr size_t kMaxLoopSteps = 64;
constexpr uint64_t kRunsPerLoopStep = 10;
constexpr size_t kMaxFollowedLoops = size_t{1} << 16;

// A seed of up to this many times the usual cost gets the full treatment.
constexpr double kAffordableCost = 4;
constexpr size_t kMaxStoredHints = size_t{1} << 19;

class SolveStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (options.use_cmp == 0 || !options.tuning.solve) return;
    if (std::exchange(restarts_, state.restarts) != state.restarts)
      solver_.ForgetGoals();
    if (!StudyOf(visit).is_solved) {
      Solve(visit);
    } else if (evaluator.tracer().tracks_distance() || IsAtGate(visit) ||
               (evaluator.is_stalled() && IsWithin(kShareForRevisits))) {
      Revisit(visit.seed);
    }
  }

 private:
  static bool IsAtGate(const Visit& visit) {
    return visit.goal != nullptr && visit.goal->is_gate();
  }

  bool IsWithin(double share) {
    budget_.Allows(0);  // Only its merit is used.
    share *= budget_.Merit(kLeastMerit);
    return runs_spent_ <= kFreeRuns + share * evaluator.runs();
  }

  void Solve(const Visit& visit) {
    const Corpus::Seed& seed = state.corpus.seed(visit.seed);
    const bool is_whole = visit.stream == Visit::kWhole;
    if (!(IsAtGate(visit) ||
          IsWithin(seed.has_new_edge ? kShareForNewEdges
                                     : kShareForNewCounts)) ||
        (!is_whole && seed.has_failed) ||
        (seed.depth > 0 && !IsAtGate(visit) && !IsAffordable(visit)))
      return;
    StudyOf(visit).is_solved = true;
    // Without colouring the plan is the same each time, so a successor can go
    // on behind the attempt that a worker died of.
    resume_step_ = seed.resume_step;
    if (is_whole) peers.OnStageStep(std::max(1U, resume_step_));
    std::vector<OperandHint> hints = Study(visit.seed, evaluator.subject());
    if (is_whole) peers.OnStageStep(0);
    if (hints_stored_ < kMaxStoredHints) {
      hints_stored_ += hints.size();
      StudyOf(visit).hints = std::move(hints);
    }
  }

  // A mutant may show the same compares with other operands.
  void Revisit(SeedId id) {
    resume_step_ = 0;
    if (!IsWithin(kShareForNewEdges) || !evaluator.CanRun()) return;
    const uint64_t spent = runs_spent_;
    const double first_work = evaluator.Measure().work();
    if (random.OneIn(2)) {
      Study(id, evaluator.subject());
    } else {
      TryMutant();
      Study(id, evaluator.Tried());
    }
    // Beside a fast target, reading the log is most of the work.
    runs_spent_ = std::max<uint64_t>(
        runs_spent_, spent + evaluator.meter().TimedRunsSince(first_work));
  }

  std::vector<OperandHint> Study(SeedId id, Parent subject) {
    const Budget::Charge charge(budget_, 0);
    const uint64_t runs_before = evaluator.runs();
    subject.bytes = Normalize(subject.bytes).substr(0, evaluator.max_size());
    subject.layout.Prune(subject.bytes);
    const Evaluator::Detour detour(evaluator, subject);
    const std::string& input = subject.bytes;
    if (input.empty()) return {};
    const bool colours = mutants.allows_byte_edits() && resume_step_ == 0 &&
                         options.tuning.colouring;
    const std::string coloured = colours ? ColourSeed(id, input) : input;
    if (!Record(input)) return {};
    const std::vector<ByteLoop> loops =
        colours && options.tuning.streaks
            ? FindByteLoops(hooks::compare_log, input)
            : std::vector<ByteLoop>();
    if (coloured != input) {
      solver_.SetBaseline(hooks::compare_log);
      if (!Record(coloured)) return {};
    }
    FollowIndirectCalls();
    CompareSolver::Plan plan =
        solver_.Study(hooks::compare_log, input, coloured);
    if (mutants.allows_byte_edits()) {
      TryAttempts(plan, 16 + AffordableShare(id) * plan.attempts.size(), input,
                  coloured);
      FollowLoops(subject, loops);
      // A successor would die of the same proposal.
      if (mutants.format() != nullptr && resume_step_ == 0) TryProposals(input);
    } else if (options.tuning.blind_hints) {
      for (const OperandHint& hint : solver_.LearnBlindly(hooks::compare_log))
        plan.hints.push_back(hint);
    }
    runs_spent_ += evaluator.runs() - runs_before + kRunsPerStudy;
    return std::move(plan.hints);
  }

  bool Record(absl::string_view input) {
    if (!evaluator.CanRun()) return false;
    if (evaluator.mender().IsNeeded({input, Edit::kNoFocus})) {
      evaluator.TryPatched(input, {}, "1 Colour-");
      return evaluator.RecordTried();
    }
    evaluator.tracer().RunRecorded(input);
    return true;
  }

  std::string Normalize(absl::string_view input) const {
    return mutants.format() != nullptr ? mutants.format()->Normalize(input)
                                       : std::string{input};
  }

  double AffordableShare(SeedId id) const {
    return std::min(1.0, kAffordableCost / state.scheduler.RelativeCost(id));
  }

  // Runs `input`.
  uint64_t PathOf(absl::string_view input) {
    hooks::hook_calls = 0;
    evaluator.TryPatched(input, {}, "1 Colour-");
    // Buckets cannot tell how far a loop came, which tracking is all about.
    return state.coverage.Signature() +
           (evaluator.tracer().tracks_distance() ? hooks::hook_calls : 0);
  }

  std::string ColourSeed(SeedId id, const std::string& input) {
    if (!evaluator.CanRun()) return input;
    const uint64_t path = PathOf(input);
    const double most =
        LooksLikeText(input) ? kColouringRunsForText : kColouringRunsForBinary;
    std::string coloured = Colour(
        input, 8 + most * AffordableShare(id), random,
        [&](std::string& candidate) {
          const bool moves_fields = mutants.format() != nullptr &&
                                    Normalize(candidate).size() != input.size();
          if (moves_fields || !evaluator.CanRun() || PathOf(candidate) != path)
            return false;
          if (!evaluator.mender().checksums.empty())
            candidate = evaluator.Tried().bytes;
          return true;
        });
    if (coloured != input) coloured = Normalize(coloured);
    if (options.only_ascii != 0) ForceAscii(coloured);
    return coloured;
  }

  void TryAttempts(const CompareSolver::Plan& plan, size_t max_attempts,
                   const std::string& input, const std::string& coloured) {
    uint32_t step = 1;
    for (const CompareSolver::Attempt& attempt : plan.attempts) {
      if (max_attempts-- == 0 || !evaluator.CanRun()) return;
      if (++step <= resume_step_) continue;
      if (resume_step_ > 0) peers.OnStageStep(step);
      const Patch& patch = attempt.patches[0];
      const Find find =
          evaluator.TryPatched(attempt.on_coloured_input ? coloured : input,
                               attempt.patches, "1 SolveCompare-");
      if (find != Find::kNewEdge || attempt.on_coloured_input ||
          attempt.patches.size() > 1 || patch.bytes.size() < 2 ||
          patch.bytes.size() > hooks::StringCompare::kMaxLength) {
        continue;
      }
      Vocabulary& vocabulary = state.sources.vocabulary;
      if (Vocabulary::Token* token =
              vocabulary.Add(Vocabulary::kCompared, patch.bytes)) {
        vocabulary.Reward(*token);
      }
    }
  }

  // Hit counts show a loop's progress only now and then, so it is taken on byte
  // by byte here.
  void FollowLoops(const Parent& subject, const std::vector<ByteLoop>& loops) {
    size_t followed = 0;
    for (ByteLoop loop : loops) {
      if (followed == kLoopsPerSeed ||
          followed_loops_.size() >= kMaxFollowedLoops)
        return;
      if (!followed_loops_
               .insert(ContentHash(loop.matched + loop.next.bytes) + loop.site)
               .second)
        continue;
      ++followed;
      Parent input = subject;
      const Evaluator::Detour detour(evaluator, input);
      for (size_t step = 0; step < kMaxLoopSteps && evaluator.CanRun();
           ++step) {
        evaluator.TryPatched(input.bytes, {loop.next}, "1 SolveLoop-");
        input = evaluator.Tried();
        if (!evaluator.RecordTried()) return;
        runs_spent_ += kRunsPerLoopStep;
        const std::vector<ByteLoop> now =
            FindByteLoops(hooks::compare_log, input.bytes);
        const auto next =
            std::find_if(now.begin(), now.end(), [&](const ByteLoop& it) {
              return it.site == loop.site &&
                     it.matched.size() >=
                         loop.matched.size() + loop.next.old_size;
            });
        if (next == now.end()) break;
        loop = *next;
      }
    }
  }

  void TryProposals(const std::string& input) {
    const auto record = [this](absl::string_view probe) -> const auto& {
      Record(probe.substr(0, evaluator.max_size()));
      return hooks::compare_log;
    };
    for (const std::string& proposal :
         mutants.format()->Propose(input, record)) {
      if (!evaluator.CanRun()) return;
      evaluator.TryPatched(proposal, {}, "1 SolveField-");
    }
  }

  // A new graph means scoring every seed again, so updates grow rarer.
  void FollowIndirectCalls() {
    if (options.schedule != Schedule::kCerebro ||
        !options.tuning.indirect_calls)
      return;
    has_new_calls_ |= state.program.AddIndirectCalls(hooks::compare_log);
    if (!has_new_calls_ || evaluator.runs() < next_graph_update_) return;
    state.scheduler.SetProgram(state.program.model());
    has_new_calls_ = false;
    next_graph_update_ = 2 * evaluator.runs() + 4 * kFreeRuns;
  }

  CompareSolver solver_{
      {IsInReadOnlyImage, options.use_memmem != 0, options.tuning},
      random,
      state.sources};
  uint32_t resume_step_ = 0;  // The seed's.
  absl::flat_hash_set<uint64_t> followed_loops_;
  uint32_t restarts_ = 0;
  uint64_t runs_spent_ = 0;
  size_t hints_stored_ = 0;
  bool has_new_calls_ = false;
  uint64_t next_graph_update_ = 0;
};

}  // namespace

std::unique_ptr<Stage> MakeSolveStage(const Search& search) {
  return std::make_unique<SolveStage>(search);
}

}  // namespace cerebro
