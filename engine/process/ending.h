#ifndef CEREBRO_ENGINE_PROCESS_ENDING_H_
#define CEREBRO_ENGINE_PROCESS_ENDING_H_

#include <sys/types.h>

#include <cstdint>

#include "engine/process/channel.h"
#include "engine/process/limits.h"

// How each ending shows to the user. The texts and codes are libFuzzer's.

namespace cerebro {

inline constexpr int kExitUsageError = 1;
inline constexpr int kExitOutOfMemory = 71;
inline constexpr int kExitInterrupted = 72;

struct ExitCodes {
  int error = 77;
  int timeout = 70;

  // A sanitizer's report ends with the sanitizer's code instead.
  int For(Ending ending, Phase phase) const;
};

// "crash", "leak", "timeout" or "oom".
const char* ArtifactKind(Ending ending);

// The text of the SUMMARY line, or null if the ending has none of ours.
const char* SummaryText(Ending ending);

// Writes the ERROR line, if the ending has one of ours. Returns false if that
// failed. Safe in a signal handler.
bool LogErrorLine(pid_t pid, Ending ending, uint64_t detail,
                  const Limits& limits);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_ENDING_H_
