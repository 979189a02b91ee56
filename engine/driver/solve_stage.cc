#include "engine/driver/solve_stage.h"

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
                       Campaign& campaign, Harvester& harvester, Random& random)
    : options_(options),
      only_observe_(only_observe),
      campaign_(campaign),
      harvester_(harvester),
      random_(random),
      solver_({IsInReadOnlyImage, options.use_memmem != 0}, random,
              campaign.sources) {}

bool SolveStage::IsWithin(double share) const {
  return options_.use_cmp != 0 &&
         runs_spent_ <= kFreeRuns + share * harvester_.runs();
}

void SolveStage::Visit(SeedId id) {
  Corpus::Seed& seed = campaign_.corpus.seed(id);
  if (seed.is_solved ||
      !IsWithin(seed.has_new_edge ? kShareForNewEdges : kShareForNewCounts)) {
    return;
  }
  seed.is_solved = true;
  // Without colouring the plan is the same each time, so a successor can go on
  // behind the attempt that a worker died of.
  resume_step_ = seed.solve_step;
  harvester_.link().NoteSolveStep(std::max(1U, resume_step_));
  std::vector<OperandHint> hints = Study(id, harvester_.parent());
  if (hints_stored_ < kMaxStoredHints) {
    hints_stored_ += hints.size();
    campaign_.corpus.seed(id).hints = std::move(hints);
  }
}

void SolveStage::Revisit(SeedId id, absl::string_view input) {
  resume_step_ = 0;
  if (IsWithin(kShareForNewEdges)) Study(id, input);
}

std::vector<OperandHint> SolveStage::Study(SeedId id,
                                           absl::string_view whole_input) {
  const uint64_t runs_before = harvester_.runs();
  const std::string input =
      Normalize(whole_input).substr(0, campaign_.max_length);
  const std::string coloured =
      only_observe_ || resume_step_ > 0 ? input : ColourSeed(id, input);
  if (!harvester_.CanRun()) return {};

  harvester_.runner().RunRecorded(coloured);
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
  runs_spent_ += harvester_.runs() - runs_before + kRunsPerStudy;
  return std::move(plan.hints);
}

double SolveStage::AffordableShare(SeedId id) const {
  return std::min(1.0, kAffordableCost / campaign_.scheduler.RelativeCost(id));
}

uint64_t SolveStage::PathOf(absl::string_view input) {
  hooks::hook_calls = 0;
  Try(std::string{input}, Edit::kNoFocus, "1 Colour-");
  // Buckets cannot tell how far a loop came, which tracking is all about.
  return campaign_.coverage.Signature() +
         (harvester_.runner().tracks_distance() ? hooks::hook_calls : 0);
}

std::string SolveStage::ColourSeed(SeedId id, const std::string& input) {
  if (!harvester_.CanRun()) return input;
  const uint64_t path = PathOf(input);
  const double most =
      LooksLikeText(input) ? kColouringRunsForText : kColouringRunsForBinary;
  std::string coloured = Colour(
      input, 8 + most * AffordableShare(id), random_,
      [&](absl::string_view candidate) {
        const bool moves_fields = input_format != nullptr &&
                                  Normalize(candidate).size() != input.size();
        return !moves_fields && harvester_.CanRun() &&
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
    if (max_attempts-- == 0 || !harvester_.CanRun()) return;
    if (++step <= resume_step_) continue;
    if (resume_step_ > 0) harvester_.link().NoteSolveStep(step);
    const CompareSolver::Patch& patch = attempt.patches[0];
    const Harvester::Find find =
        Try(attempt.Apply(input, coloured), patch.position + patch.bytes.size(),
            "1 SolveCompare-");
    if (find != Harvester::Find::kNewEdge || attempt.on_coloured_input ||
        attempt.patches.size() > 1 || patch.bytes.size() < 2 ||
        patch.bytes.size() > hooks::StringCompare::kMaxLength) {
      continue;
    }
    Vocabulary& vocabulary = campaign_.sources.vocabulary;
    if (Vocabulary::Token* token =
            vocabulary.Add(Vocabulary::kCompared, patch.bytes)) {
      vocabulary.Reward(*token);
    }
  }
}

Harvester::Find SolveStage::Try(std::string mutant, size_t focus,
                                const char* label) {
  mutant.resize(std::clamp<size_t>(mutant.size(), 1, campaign_.max_length));
  if (options_.only_ascii != 0) ForceAscii(mutant);
  const Harvester::Find find = harvester_.Try(mutant, focus);
  if (find > Harvester::Find::kSmaller) harvester_.LogFind(label);
  return find;
}

void SolveStage::TryProposals(const std::string& input) {
  const auto record = [this](absl::string_view probe) -> const auto& {
    if (harvester_.CanRun()) {
      harvester_.runner().RunRecorded(probe.substr(0, campaign_.max_length));
    }
    return hooks::compare_log;
  };
  for (std::string& proposal : input_format->Propose(input, record)) {
    if (!harvester_.CanRun()) return;
    Try(std::move(proposal), Edit::kNoFocus, "1 SolveField-");
  }
}

// A new graph means scoring every seed again, so updates grow rarer.
void SolveStage::FollowIndirectCalls() {
  if (options_.schedule != Schedule::kCerebro) return;
  has_new_calls_ |= campaign_.program.AddIndirectCalls(hooks::compare_log);
  harvester_.link().NoteIndirectCalls(campaign_.program);
  if (!has_new_calls_ || harvester_.runs() < next_graph_update_) return;
  campaign_.scheduler.SetProgram(campaign_.program.model());
  has_new_calls_ = false;
  next_graph_update_ = 2 * harvester_.runs() + 4 * kFreeRuns;
}

}  // namespace cerebro
