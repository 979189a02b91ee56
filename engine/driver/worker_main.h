#ifndef CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_
#define CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/exec/executor.h"
#include "engine/flags/mode.h"
#include "engine/flags/options.h"
#include "engine/fleet/seed_exchange.h"
#include "engine/search/search_state.h"

// A worker is the process that runs the user's code.

namespace cerebro {

// Tell a restarted program that it is a worker, or one of -jobs.
inline constexpr char kChannelVariable[] = "CEREBRO_CHANNEL";
inline constexpr char kJobVariable[] = "CEREBRO_JOB";

// What LLVMFuzzerRunDriver was given.
struct Harness {
  int* argc;
  char*** argv;
  TargetFunction target;
  int job = -1;  // Which of -jobs this run is, if any.
};

// What a forked member of a fleet takes over from its supervisor.
struct Inheritance {
  SearchState* state = nullptr;
  SeedExchange* exchange = nullptr;
};

struct Setup {
  std::vector<std::string> arguments;
  Options options;
  Mode mode = Mode::kFuzz;
};

// Calls LLVMFuzzerInitialize and parses the flags. The first worker also checks
// them and picks the seed, and exits after -help=1 or a mistake.
Setup Configure(const Harness& harness, Channel& channel);

// Does what the worker's role and the mode call for, then exits.
[[noreturn]] void Work(const Harness& harness, const Setup& setup,
                       Channel& channel, const Inheritance& inheritance);

// Logs "ERROR: " and the message. Returns the exit code for a user's mistake.
int LogMistake(const absl::Status& status);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DRIVER_WORKER_MAIN_H_
