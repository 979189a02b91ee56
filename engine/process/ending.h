#ifndef CEREBRO_ENGINE_PROCESS_ENDING_H_
#define CEREBRO_ENGINE_PROCESS_ENDING_H_

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>

#include "engine/process/channel.h"

// How each ending shows to the user. The texts are libFuzzer's.

namespace cerebro {

// 0 turns a limit off.
struct Limits {
  int64_t timeout_seconds = 0;
  int64_t slow_unit_seconds = 0;
  int64_t rss_mb = 0;
  int64_t malloc_mb = 0;
  int64_t trial_seconds = 0;  // Channel::trial_seconds.

  bool IsTimeout(int64_t seconds) const {
    return timeout_seconds > 0 && seconds >= timeout_seconds;
  }
};

// How a worker ended.
struct Outcome {
  pid_t pid = 0;
  Ending ending = Ending::kNone;
  Phase phase = Phase::kStarting;
  uint64_t detail = 0;
  bool logged = false;       // The worker wrote the ERROR line.
  bool unannounced = false;  // It died with no handler running.
  int exit_code = 0;
  int signal = 0;  // The one that killed it, if the watcher did not.
  uint64_t fingerprint = 0;
  // These are the channel's.
  bool is_report_cut_short = false;
  uint64_t site_pc = 0;
  Overflow overflow = Overflow::kNone;
  bool was_on_fast_heap = false;
  Doubt doubt = Doubt::kNone;
  std::string held_report;
  std::string report_path;
  std::string own_stack;
  std::string origin_stack;
  Detector detector = Detector::kNone;
  std::string trigger;
  std::string testimony;
  bool is_in_child = false;
  uint32_t mutator_seed = 0;
  // What the target or the custom mutator had been given, if either is at
  // fault; the latest input, if the engine is.
  std::optional<std::string> input;

  bool is_finding() const {
    return input.has_value() && phase != Phase::kCustomMutator &&
           ending != Ending::kEngineFailure;
  }
  // Whether a plain run may tell of it in another way, or not at all.
  bool is_suspect() const { return was_on_fast_heap || doubt != Doubt::kNone; }
  // Of a finding: the name of its detector, or else ArtifactKind().
  const char* artifact_kind() const;
  // How the name of the input's file begins.
  const char* input_kind() const;
};

// "crash", "leak", "timeout" or "oom".
const char* ArtifactKind(Ending ending);

// Whether a finding's file may begin so.
bool IsArtifactKind(absl::string_view word);

// The text of the SUMMARY line, or null if the ending has none of ours.
const char* SummaryText(Ending ending);

// Writes the ERROR line, if the ending has one of ours. Returns false if that
// failed. Safe in a signal handler.
bool LogErrorLine(pid_t pid, Ending ending, uint64_t detail,
                  const Limits& limits);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_ENDING_H_
