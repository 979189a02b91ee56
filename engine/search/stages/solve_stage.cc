// Input-to-state, after Redqueen: colours a seed, records a run, and tries what
// the solver proposes. Where bytes may not be edited, it only feeds
// LLVMFuzzerMutate.

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/mutate/mutator.h"
#include "engine/search/deterministic_stage.h"
#include "engine/solve/byte_loops.h"
#include "engine/solve/colouring.h"
#include "engine/solve/compare_solver.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// Another colouring, or a mutant, may show what the first look did not.
constexpr double kNeedForRevisits = 0.125;
// Most of a text's bytes steer its parser, so little of it can be coloured.
constexpr double kColouringRunsForText = 32;
constexpr double kColouringRunsForBinary = 128;
constexpr size_t kLoopsPerSeed = 2;
constexpr size_t kMaxLoopSteps = 64;
constexpr size_t kMaxFollowedLoops = size_t{1} << 16;
constexpr uint64_t kRunsPerGraphUpdate = 16384;

class SolveStage : public DeterministicStage {
 public:
  explicit SolveStage(const Search& search)
      : DeterministicStage(
            search, StageId::solve,
            {.prior = 0.15, .floor = 0.5, .runs = 1024, .needs_hooks = true}) {}

  // A fuzz test's conditions are mostly merged into few branches.
  double Need() override {
    return std::max(DeterministicStage::Need(),
                    mutants.format() != nullptr ? 1 : kNeedForRevisits);
  }

  void Run() override {
    if (DeterministicStage::Need() > 0) return DeterministicStage::Run();
    resume_step_ = 0;
    Subject subject = slice.OpenAny(slice.Draw());
    slice.BeginMutants(subject, subject.input.focus);
    if (random.OneIn(2) && slice.TryMutant(subject, slice.MakeMutant(subject)))
      subject = slice.Tried(subject);
    Solve(subject);
  }

 private:
  // Without colouring the plan is the same each time, so a successor can go on
  // behind the attempt that a worker died of.
  void Examine(Subject& subject) override {
    const bool is_whole = subject.envelope == nullptr;
    resume_step_ =
        is_whole ? state.corpus.seed(subject.id.seed).resume_step : 0;
    if (is_whole) peers.OnStageStep(std::max(1U, resume_step_));
    std::vector<OperandHint> hints = Solve(subject);
    peers.OnStageStep(0);
    state.corpus.KeepHints(state.corpus.metadata(subject.id), std::move(hints));
    slice.ShareMetadata(subject.id);
  }

  std::vector<OperandHint> Solve(Subject& subject) {
    std::string& input = subject.input.bytes;
    input = Normalize(input).substr(0, slice.MaxSize(subject));
    subject.input.layout.Prune(input);
    if (input.empty()) return {};
    const bool colours = mutants.allows_byte_edits() && resume_step_ == 0 &&
                         options.tuning.colouring;
    Subject coloured = subject;
    if (colours) coloured.input.bytes = Coloured(subject);
    const hooks::CompareLog* log = slice.Record(subject);
    if (log == nullptr) return {};
    const std::vector<ByteLoop> loops = colours && options.tuning.byte_loops
                                            ? FindByteLoops(*log, input)
                                            : std::vector<ByteLoop>();
    if (coloured.input.bytes != input) {
      solver_.SetBaseline(*log);
      if (slice.Record(coloured) == nullptr) return {};
    }
    FollowIndirectCalls(*log);
    CompareSolver::Plan plan = solver_.Solve(*log, input, coloured.input.bytes);
    if (mutants.allows_byte_edits()) {
      TryAttempts(plan, subject, coloured);
      FollowLoops(subject, loops);
      // A successor would die of the same proposal.
      if (mutants.format() != nullptr && resume_step_ == 0)
        TryProposals(subject);
    } else {
      for (const OperandHint& hint : solver_.LearnBlindly(*log))
        plan.hints.push_back(hint);
    }
    return std::move(plan.hints);
  }

  std::string Normalize(absl::string_view input) const {
    return mutants.format() != nullptr ? mutants.format()->Normalize(input)
                                       : std::string{input};
  }

  std::string Coloured(const Subject& subject) {
    const std::string& input = subject.input.bytes;
    const auto path_of =
        [&](const std::string& bytes) -> std::optional<uint64_t> {
      const Patch all = {0, static_cast<uint32_t>(input.size()), bytes};
      const Trace* const trace = slice.Try(subject, {all}, "1 Colour-");
      return trace ? std::optional(trace->coverage.Signature()) : std::nullopt;
    };
    const std::optional<uint64_t> path = path_of(input);
    if (!path) return input;
    const double runs = std::min(
        slice.RunsLeft(subject.id.seed) / 4,
        LooksLikeText(input) ? kColouringRunsForText : kColouringRunsForBinary);
    std::string coloured =
        Colour(input, runs, random, [&](std::string& candidate) {
          const bool moves_fields = mutants.format() != nullptr &&
                                    Normalize(candidate).size() != input.size();
          if (moves_fields || path_of(candidate) != path) return false;
          if (!slice.repairer.checksums.empty())
            candidate = slice.Tried(subject).input.bytes;
          return true;
        });
    if (coloured != input) coloured = Normalize(coloured);
    if (options.only_ascii != 0) ForceAscii(coloured);
    return coloured;
  }

  void TryAttempts(const CompareSolver::Plan& plan, const Subject& subject,
                   const Subject& coloured) {
    uint32_t step = 1;
    for (const CompareSolver::Attempt& attempt : plan.attempts) {
      if (++step <= resume_step_) continue;
      if (resume_step_ > 0) peers.OnStageStep(step);
      const Patch& patch = attempt.patches[0];
      const uint64_t edges = slice.keeper.edges();
      slice.Try(attempt.on_coloured_input ? coloured : subject, attempt.patches,
                "1 SolveCompare-");
      if (slice.keeper.edges() == edges || attempt.on_coloured_input ||
          attempt.patches.size() > 1 || patch.bytes.size() < 2 ||
          patch.bytes.size() > hooks::StringCompare::kMaxLength) {
        continue;
      }
      Dictionary& dictionary = state.sources.dictionary;
      if (Dictionary::Token* token =
              dictionary.Add(Dictionary::kCompared, patch.bytes)) {
        dictionary.Reward(*token);
      }
    }
  }

  // Hit counts show a loop's progress only now and then, so it is taken on byte
  // by byte here.
  void FollowLoops(const Subject& subject, const std::vector<ByteLoop>& loops) {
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
      Subject input = subject;
      for (size_t step = 0; step < kMaxLoopSteps; ++step) {
        if (!slice.Try(input, {loop.next}, "1 SolveLoop-")) return;
        input = slice.Tried(input);
        const hooks::CompareLog* log = slice.Record(input);
        if (log == nullptr) return;
        const std::vector<ByteLoop> now =
            FindByteLoops(*log, input.input.bytes);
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

  void TryProposals(const Subject& subject) {
    Subject variant = subject;
    const auto record = [&](absl::string_view probe) -> const auto& {
      variant.input.bytes =
          std::string(probe.substr(0, slice.MaxSize(subject)));
      if (slice.Record(variant) == nullptr) hooks::ResetCompareLog();
      return hooks::compare_log;
    };
    for (std::string& proposal :
         mutants.format()->Propose(subject.input.bytes, record)) {
      variant.input.bytes = std::move(proposal);
      slice.Try(variant, {}, "1 SolveField-");
    }
  }

  // A new graph means scoring every seed again, so updates grow rarer.
  void FollowIndirectCalls(const hooks::CompareLog& log) {
    if (options.schedule != Schedule::kCerebro) return;
    has_new_calls_ |= state.program.AddIndirectCalls(log);
    if (!has_new_calls_ || slice.keeper.runs() < next_graph_update_) return;
    state.scheduler.SetProgram(state.program.model());
    has_new_calls_ = false;
    next_graph_update_ = 2 * slice.keeper.runs() + kRunsPerGraphUpdate;
  }

  CompareSolver solver_{{IsInReadOnlyImage, options.use_memmem != 0,
                         options.tuning.indirect_operands},
                        random,
                        state.sources};
  uint32_t resume_step_ = 0;  // The seed's.
  absl::flat_hash_set<uint64_t> followed_loops_;
  bool has_new_calls_ = false;
  uint64_t next_graph_update_ = 0;
};

}  // namespace

std::unique_ptr<Stage> MakeSolveStage(const Search& search) {
  return MakeIf<SolveStage>(
      search.options.tuning.solve && search.options.use_cmp != 0, search);
}

}  // namespace cerebro
