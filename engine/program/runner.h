#ifndef CEREBRO_ENGINE_PROGRAM_RUNNER_H_
#define CEREBRO_ENGINE_PROGRAM_RUNNER_H_

#include <cstdint>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "engine/exec/executor.h"
#include "engine/flags/options.h"
#include "engine/program/fork_server.h"
#include "engine/program/loop/loop.h"

namespace cerebro::program {

// The target of a worker. It alone chooses between the loop and a fork.
//
// The fork is the plain run, so each given input has one. A worker that fuzzes
// runs mutants in the loop, for as long as the two mostly cover the same edges.
class ProgramRunner {
 public:
  // Puts this process into the sandbox. All arguments must outlive the runner.
  static absl::StatusOr<std::unique_ptr<ProgramRunner>> Start(
      Stub& stub, Facts& facts, const Invocation& invocation,
      const WorkFolder::Plan& plan, const Options& options, Executor& executor,
      int log);

  void Run(absl::string_view input);

 private:
  ProgramRunner(const Setting& setting, const Invocation& invocation,
                const Options& options, Executor& executor);

  RunEnd Choose();
  RunEnd InFork();
  std::optional<RunEnd> InLoop();
  RunEnd InLoopOrFork();
  RunEnd InBoth();
  // Takes the counters of the two. Returns an edge that they never run alike.
  std::optional<size_t> LastingDifference(const std::string& in_fork,
                                          const std::string& in_loop);
  void PutInput();
  void ForgetRun();
  void CheckThatItReads();
  [[noreturn]] void Refuse(const absl::Status& error);

  const Setting setting_;
  const Invocation& invocation_;
  const Options& options_;
  Executor& executor_;
  const TargetFunction own_target_;
  const bool is_fuzzing_;
  std::unique_ptr<ForkServer> server_;
  std::optional<Loop> loop_;

  bool has_entered_ = false;  // The work folder.
  absl::string_view input_;
  RunRequest request_;
  uint64_t compared_input_ = 0;  // Its hash.
  uint64_t loop_runs_ = 0;
  uint64_t given_up_runs_ = 0;
  absl::flat_hash_set<size_t> unsteady_edges_;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_RUNNER_H_
