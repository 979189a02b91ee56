#ifndef CEREBRO_ENGINE_SOLVE_COMPARE_SOLVER_H_
#define CEREBRO_ENGINE_SOLVE_COMPARE_SOLVER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/mutate/edit.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

// Input-to-state replacement: where the target compared a piece of its input
// with some value, proposes inputs that hold that value instead. Remembers
// which compares have been met or tried in vain, and spends little on those.
class CompareSolver {
 public:
  struct Attempt {
    std::vector<Patch> patches;  // They do not overlap.
    // The other operand may itself depend on the input, as a checksum does.
    bool on_coloured_input;
  };

  struct Plan {
    std::vector<Attempt> attempts;
    std::vector<OperandHint> hints;  // For havoc on this seed.
  };

  struct Options {
    // Tells whether an address lies in the program's constants.
    bool (*is_constant)(uintptr_t);
    bool use_searches = true;  // Learn from strstr() and its kin too.
    bool traces_indirect_operands = true;
  };

  CompareSolver(const Options& options, Random& random, EditSources& sources);

  // `log` is from a run of the next Solve()'s `original`. It shows how each
  // operand changes with the input.
  void SetBaseline(const hooks::CompareLog& log);

  // `log` is from a run of `coloured`. Also adds tokens and hints to the
  // sources.
  Plan Solve(const hooks::CompareLog& log, absl::string_view original,
             absl::string_view coloured);

  // For a target that decodes its input first, so that operands show only in
  // what a custom mutator passes to LLVMFuzzerMutate: turns compares with
  // constants into hints, whether or not they can be traced to the input.
  // Returns those that have never been met.
  std::vector<OperandHint> LearnBlindly(const hooks::CompareLog& log);

 private:
  class LeadFinder;

  // One compare site with one value to meet.
  struct Goal {
    uint16_t tries = 0;
    bool met = false;
  };

  // One way to meet one goal.
  struct Lead {
    uint64_t goal;
    Patch patch;
    std::vector<std::string> variants;  // Other bytes worth a try there.
    bool is_coloured;
    bool wants_constant;
  };
  using Leads = std::vector<Lead>;  // In the order of the log.

  // A goal that has had this many tries gets only what a seed has to spare.
  static constexpr uint16_t kMaxTriesPerGoal = 16;
  static constexpr size_t kHintsPerSeed = 32;

  static std::optional<OperandHint> MakeHint(uint32_t position,
                                             absl::string_view found,
                                             absl::string_view wanted);
  void AddHint(const OperandHint& hint);  // To the recent ones.
  Plan MakePlan(const Leads& leads, absl::string_view original);
  void AddAttempts(const Leads& leads, size_t index, absl::string_view original,
                   std::vector<Attempt>& attempts);
  void AddJointAttempts(const Leads& leads, size_t index,
                        std::vector<Attempt>& attempts);

  const Options options_;
  Random& random_;
  EditSources& sources_;
  absl::flat_hash_map<uint64_t, Goal> goals_;
  std::vector<hooks::IntegerCompare> baseline_integers_;
  std::vector<hooks::StringCompare> baseline_strings_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_COMPARE_SOLVER_H_
