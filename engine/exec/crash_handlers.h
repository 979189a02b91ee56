#ifndef CEREBRO_ENGINE_EXEC_CRASH_HANDLERS_H_
#define CEREBRO_ENGINE_EXEC_CRASH_HANDLERS_H_

#include <cstdint>
#include <functional>

#include "absl/strings/string_view.h"
#include "engine/process/channel.h"
#include "engine/process/exit_status.h"

// The worker's side of an ending: say what happened, print the stack, exit.
// Saving the input is left to the watcher, whose process is still healthy.
//
// These functions appear on reported stacks. ClusterFuzz skips a frame only if
// its name starts with "fuzzer::", hence the namespace.

namespace fuzzer {

struct HandlerOptions {
  cerebro::Limits limits;
  uint64_t signals = 0;  // A bit for each that the engine may handle.
  bool may_patch_code = false;
  bool may_exit = false;
  // Take a fingerprint of each crash, and end a known one without a report.
  bool skip_known_crashes = false;
  cerebro::ExitCodes exit_codes;
};

// Call once, after LLVMFuzzerInitialize. A signal that already has a handler
// keeps it.
void InstallCrashHandlers(cerebro::Channel& channel,
                          const HandlerOptions& options);

// For a fork of the worker that runs an input in its place.
void StandInForWorker();

// So that a stack overflow can still be reported. It replaces a smaller one.
void ProvideSignalStack(size_t least_bytes);

// Ends the worker, with no finding, if a trial has made a call of this run
// fail. For a check of the harness's that has failed.
void GiveUpIfCallFailed();

// Has `speak` called if the worker ends early, for as long as this lives.
class LastWords {
 public:
  explicit LastWords(std::function<void()> speak);
  ~LastWords();

 private:
  const std::function<void()> speak_;
};

// Reports `ending` and exits, unless another thread is doing so already.
[[noreturn]] void EndWorker(cerebro::Ending ending, uint64_t detail = 0);

// Ends a worker that has done its work, through exit(), so that coverage
// profiles are written and LeakSanitizer has its last look.
[[noreturn]] void FinishWorker(cerebro::Channel& channel,
                               cerebro::ExitStatus status);

// For the main thread, once another has begun the ending.
[[noreturn]] void WaitForEnd();

// A child of the target's that has not been waited for may be about to fail.
// Gives it a moment, and then ends the worker if it has.
void AwaitChildren();

// The copy of the current input that the target gets.
extern absl::string_view targets_input;
// Set in a process that the target has forked.
extern bool is_forked_child;

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_CRASH_HANDLERS_H_
