#ifndef CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_
#define CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_

#include "absl/types/span.h"
#include "engine/driver/start.h"
#include "engine/exec/executor.h"
#include "engine/search/input_format.h"
#include "engine/watch/supervisor.h"

namespace cerebro {

// What the engine is to run.
struct Harness {
  int* argc;
  char*** argv;
  TargetFunction target;
  const InputFormat* format = nullptr;
  void (*prepare)() = nullptr;  // Called in each process that runs the target.
  void (*before_report)() = nullptr;  // In the watcher of a single run.
  const char* source_file = nullptr;  // Unless `target` is in it.
  absl::Span<const Constructor> constructors = {};  // Those yet to be run.
  bool is_before_main = false;
  bool must_restart =
      false;     // A copy of this process lacks the target's threads.
  int job = -1;  // Which of -jobs this run is, if any.
};

// LLVMFuzzerRunDriver. Defined in entry.cc.
[[noreturn]] void RunDriver(Harness harness);

// Runs the constructors and LLVMFuzzerInitialize, and parses the flags. The
// first worker also checks them and picks the seed, and exits after -help=1 or
// a mistake.
Setup Configure(const Harness& harness, Channel& channel);

// Does what the worker's role and the mode call for, then exits.
[[noreturn]] void Work(const Harness& harness, const Setup& setup,
                       Channel& channel);

// Both of those, for a supervisor's workers.
inline WorkerMain WorkerMainOf(const Harness& harness) {
  return [harness](Channel& channel) {
    Work(harness, Configure(harness, channel), channel);
  };
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_
