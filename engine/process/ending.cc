#include "engine/process/ending.h"

#include <algorithm>

#include "engine/base/log.h"

namespace cerebro {

const char* ArtifactKind(Ending ending) {
  switch (ending) {
    case Ending::kLeak:
      return "leak";
    case Ending::kTimeout:
      return "timeout";
    case Ending::kRssLimit:
    case Ending::kMallocLimit:
      return "oom";
    default:
      return "crash";
  }
}

bool IsArtifactKind(absl::string_view word) {
  return word == "crash" || word == "leak" || word == "timeout" ||
         word == "oom" ||
         (!word.empty() && std::ranges::count(kDetectorNames, word) > 0);
}

const char* Outcome::artifact_kind() const {
  return detector != Detector::kNone
             ? kDetectorNames[static_cast<int>(detector)]
             : ArtifactKind(ending);
}

const char* Outcome::input_kind() const {
  return is_finding()                       ? artifact_kind()
         : ending == Ending::kEngineFailure ? "last-input"
                                            : "mutator-input";
}

const char* SummaryText(Ending ending) {
  switch (ending) {
    case Ending::kDeadlySignal:
      return "deadly signal";
    case Ending::kTargetExited:
      return "fuzz target exited";
    case Ending::kOverwroteInput:
      return "overwrites-const-input";
    case Ending::kTimeout:
      return "timeout";
    case Ending::kRssLimit:
    case Ending::kMallocLimit:
      return "out-of-memory";
    case Ending::kFileSizeLimit:
      return "file size exceeded";
    case Ending::kUninit:
      return "use of unwritten memory";
    case Ending::kGrowth:
      return "superlinear growth";
    default:
      return nullptr;
  }
}

bool LogErrorLine(pid_t pid, Ending ending, uint64_t detail,
                  const Limits& limits) {
  switch (ending) {
    case Ending::kOverwroteInput:
      return Log(
          "==%d== ERROR: libFuzzer: fuzz target overwrites its const input\n",
          pid);
    case Ending::kTimeout:
      Log("ALARM: working on the last Unit for %d seconds; ", detail);
      if (limits.IsTimeout(detail)) {
        Log("the limit is -timeout=%d\n", limits.timeout_seconds);
      } else if (limits.trial_seconds > 0) {
        Log("the limit for this trial of -detect is %d\n",
            limits.trial_seconds);
      } else {
        Log("the time for fuzzing is up\n");
      }
      return Log("==%d== ERROR: libFuzzer: timeout after %d seconds\n", pid,
                 detail);
    case Ending::kEngineFailure:
      return Log("==%d== ERROR: Cerebro: the engine itself has failed\n", pid);
    case Ending::kRssLimit:
      return Log(
          "==%d== ERROR: libFuzzer: out-of-memory (used: %dMb; limit: %dMb)\n"
          "   -rss_limit_mb=N sets the limit.\n\n",
          pid, detail, limits.rss_mb);
    case Ending::kMallocLimit:
      return Log(
          "==%d== ERROR: libFuzzer: out-of-memory (malloc(%d))\n"
          "   -malloc_limit_mb=N sets the limit.\n\n",
          pid, detail);
    default:
      const char* text = SummaryText(ending);
      return text == nullptr || Log("==%d== ERROR: libFuzzer: %s\n", pid, text);
  }
}

}  // namespace cerebro
