#include "engine/search/solve_stage.h"

#include <algorithm>
#include <utility>

#include "engine/mutate/colouring.h"
#include "engine/mutate/mutator.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// The stage may always spend kFreeRuns, and beyond them this share of all runs.
// A seed that only has a new hit count is studied while there is plenty left.
constexpr uint64_t kFreeRuns = 4096;
constexpr double kShareForNewEdges = 0.2;
constexpr double kShareForNewCounts = 0.05;
// Studying a log takes about as long as this many runs.
constexpr uint64_t kRunsPerStudy = 50;

// Most of a text's bytes steer its parser, so little of it can be coloured.
constexpr double kColouringRunsForText = 24;
constexpr double kColouringRunsForBinary = 128;

// A seed of up to this many times the usual cost gets the full treatment.
constexpr double kAffordableCost = 4;
constexpr size_t kMaxStoredHints = size_t{1} << 19;

// The C interface has no way to pass it.
const InputFormat* input_format;

std::string Normalize(absl::string_view input) {
  return input_format != nullptr ? input_format->Normalize(input)
                                 : std::string{input};
}

}  // namespace

void SolveStage::SetFormat(const InputFormat* format) { input_format = format; }

SolveStage::SolveStage(const Options& options, bool only_observe,
                       SearchState& state, Evaluator& evaluator, Random& random)
    : options_(options),
      only_observe_(only_observe),
      state_(state),
      evaluator_(evaluator),
      random_(random),
      solver_({IsInReadOnlyImage, options.use_memmem != 0}, random,
              state.sources) {}

bool SolveStage::IsWithin(double share) const {
  return options_.use_cmp != 0 &&
         runs_spent_ <= kFreeRuns + share * evaluator_.runs();
}

void SolveStage::Visit(SeedId id) {
  Corpus::Seed& seed = state_.corpus.seed(id);
  if (seed.is_solved ||
      !IsWithin(seed.has_new_edge ? kShareForNewEdges : kShareForNewCounts)) {
    return;
  }
  seed.is_solved = true;
  // Without colouring the plan is the same each time, so a successor can go on
  // behind the attempt that a worker died of.
  resume_step_ = seed.solve_step;
  evaluator_.link().NoteSolveStep(std::max(1U, resume_step_));
  std::vector<OperandHint> hints = Study(id, evaluator_.parent());
  if (hints_stored_ < kMaxStoredHints) {
    hints_stored_ += hints.size();
    state_.corpus.seed(id).hints = std::move(hints);
  }
}

void SolveStage::Revisit(SeedId id, absl::string_view input) {
  resume_step_ = 0;
  if (IsWithin(kShareForNewEdges)) Study(id, input);
}

std::vector<OperandHint> SolveStage::Study(SeedId id,
                                           absl::string_view whole_input) {
  const uint64_t runs_before = evaluator_.runs();
  const std::string input = Normalize(whole_input).substr(0, state_.max_length);
  const std::string coloured =
      only_observe_ || resume_step_ > 0 ? input : ColourSeed(id, input);
  if (!evaluator_.CanRun()) return {};

  evaluator_.tracer().RunRecorded(coloured);
  FollowIndirectCalls();
  CompareSolver::Plan plan = solver_.Study(hooks::compare_log, input, coloured);
  if (only_observe_) {
    solver_.LearnBlindly(hooks::compare_log);
  } else {
    TryAttempts(plan, 16 + AffordableShare(id) * plan.attempts.size(), input,
                coloured);
    // A successor would die of the same proposal.
    if (input_format != nullptr && resume_step_ == 0) TryProposals(input);
  }
  runs_spent_ += evaluator_.runs() - runs_before + kRunsPerStudy;
  return std::move(plan.hints);
}

double SolveStage::AffordableShare(SeedId id) const {
  return std::min(1.0, kAffordableCost / state_.scheduler.RelativeCost(id));
}

uint64_t SolveStage::PathOf(absl::string_view input) {
  hooks::hook_calls = 0;
  Try(std::string{input}, Edit::kNoFocus, "1 Colour-");
  // Buckets cannot tell how far a loop came, which tracking is all about.
  return state_.coverage.Signature() +
         (evaluator_.tracer().tracks_distance() ? hooks::hook_calls : 0);
}

std::string SolveStage::ColourSeed(SeedId id, const std::string& input) {
  if (!evaluator_.CanRun()) return input;
  const uint64_t path = PathOf(input);
  const double most =
      LooksLikeText(input) ? kColouringRunsForText : kColouringRunsForBinary;
  std::string coloured = Colour(
      input, 8 + most * AffordableShare(id), random_,
      [&](absl::string_view candidate) {
        const bool moves_fields = input_format != nullptr &&
                                  Normalize(candidate).size() != input.size();
        return !moves_fields && evaluator_.CanRun() &&
               PathOf(candidate) == path;
      });
  if (coloured != input) coloured = Normalize(coloured);
  if (options_.only_ascii != 0) ForceAscii(coloured);
  return coloured;
}

void SolveStage::TryAttempts(const CompareSolver::Plan& plan,
                             size_t max_attempts, const std::string& input,
                             const std::string& coloured) {
  uint32_t step = 1;
  for (const CompareSolver::Attempt& attempt : plan.attempts) {
    if (max_attempts-- == 0 || !evaluator_.CanRun()) return;
    if (++step <= resume_step_) continue;
    if (resume_step_ > 0) evaluator_.link().NoteSolveStep(step);
    const CompareSolver::Patch& patch = attempt.patches[0];
    const Evaluator::Find find =
        Try(attempt.Apply(input, coloured), patch.position + patch.bytes.size(),
            "1 SolveCompare-");
    if (find != Evaluator::Find::kNewEdge || attempt.on_coloured_input ||
        attempt.patches.size() > 1 || patch.bytes.size() < 2 ||
        patch.bytes.size() > hooks::StringCompare::kMaxLength) {
      continue;
    }
    Vocabulary& vocabulary = state_.sources.vocabulary;
    if (Vocabulary::Token* token =
            vocabulary.Add(Vocabulary::kCompared, patch.bytes)) {
      vocabulary.Reward(*token);
    }
  }
}

Evaluator::Find SolveStage::Try(std::string mutant, size_t focus,
                                const char* label) {
  mutant.resize(std::clamp<size_t>(mutant.size(), 1, state_.max_length));
  if (options_.only_ascii != 0) ForceAscii(mutant);
  const Evaluator::Find find = evaluator_.Try(mutant, focus);
  if (find > Evaluator::Find::kSmaller) evaluator_.LogFind(label);
  return find;
}

void SolveStage::TryProposals(const std::string& input) {
  const auto record = [this](absl::string_view probe) -> const auto& {
    if (evaluator_.CanRun()) {
      evaluator_.tracer().RunRecorded(probe.substr(0, state_.max_length));
    }
    return hooks::compare_log;
  };
  for (std::string& proposal : input_format->Propose(input, record)) {
    if (!evaluator_.CanRun()) return;
    Try(std::move(proposal), Edit::kNoFocus, "1 SolveField-");
  }
}

// A new graph means scoring every seed again, so updates grow rarer.
void SolveStage::FollowIndirectCalls() {
  if (options_.schedule != Schedule::kCerebro) return;
  has_new_calls_ |= state_.program.AddIndirectCalls(hooks::compare_log);
  evaluator_.link().NoteIndirectCalls(state_.program);
  if (!has_new_calls_ || evaluator_.runs() < next_graph_update_) return;
  state_.scheduler.SetProgram(state_.program.model());
  has_new_calls_ = false;
  next_graph_update_ = 2 * evaluator_.runs() + 4 * kFreeRuns;
}

}  // namespace cerebro
