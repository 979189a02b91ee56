#ifndef CEREBRO_ENGINE_PROGRAM_FORK_SERVER_H_
#define CEREBRO_ENGINE_PROGRAM_FORK_SERVER_H_

#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "engine/process/channel.h"
#include "engine/process/shared_memory.h"
#include "engine/program/sandbox/sandbox.h"
#include "engine/program/setting.h"

namespace cerebro::program {

// A copy of the worker that has never run the program, and forks for each run.
// Its forks share the hooks' state with the worker, and take its place for the
// watcher. There is one in a process.
class ForkServer {
 public:
  static absl::StatusOr<std::unique_ptr<ForkServer>> Start(
      const Setting& setting, const Sandbox& sandbox);

  // Adds the run's counters to this process's. If the run fails, the worker
  // ends as the fork has.
  RunEnd Run(RunRequest request);

 private:
  // The fork's answer, which its counters follow.
  struct Report {
    bool has_ended;
    RunEnd end;
  };

  ForkServer(const Setting& setting, SharedMemory memory)
      : setting_(setting), memory_(std::move(memory)) {}

  Report& report() const { return *static_cast<Report*>(memory_.data()); }
  uint8_t* counters() const;
  [[noreturn]] void Serve(const Sandbox& sandbox);
  [[noreturn]] static void EndRun(int code);
  static void AwaitInput(unsigned rounds);

  static inline ForkServer* active_;
  const Setting setting_;
  const SharedMemory memory_;
  int socket_ = -1;
  // These are of a fork.
  RunRequest request_ = {};
  size_t module_count_ = 0;
  bool has_had_input_ = false;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_FORK_SERVER_H_
