#ifndef CEREBRO_ENGINE_WATCH_FUZZED_PROGRAM_H_
#define CEREBRO_ENGINE_WATCH_FUZZED_PROGRAM_H_

#include <string>

#include "absl/strings/string_view.h"
#include "engine/exec/executor.h"
#include "engine/flags/options.h"

namespace cerebro {

class Supervisor;

// What the engine has to know of a target that is a whole program.
class FuzzedProgram {
 public:
  // In each worker, before its first run. `log` is the log's descriptor.
  virtual absl::Status Begin(const Options& options, Executor& executor,
                             int log) = 0;

  // The others are for a supervisor.

  // Whether the program crashes or leaks by itself, in a new process.
  virtual bool Fails(Supervisor& supervisor, absl::string_view input) = 0;
  // A command for a shell, which has it run on that file, with `setting` for
  // its environment unless that is empty.
  virtual std::string Command(Supervisor& supervisor, const std::string& path,
                              absl::string_view setting) const = 0;
  // From now on each input gets a fork. `why` follows "since".
  virtual void StopLooping(absl::string_view why) = 0;
  // Logs what workers have learned since the last call.
  virtual void LogNotes() = 0;

 protected:
  ~FuzzedProgram() = default;
};

// Null but under cerebro-run.
inline FuzzedProgram* fuzzed_program;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_FUZZED_PROGRAM_H_
