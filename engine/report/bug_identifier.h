#ifndef CEREBRO_ENGINE_REPORT_BUG_IDENTIFIER_H_
#define CEREBRO_ENGINE_REPORT_BUG_IDENTIFIER_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/process/channel.h"
#include "engine/report/running_program.h"
#include "engine/report/signature_reader.h"

namespace cerebro {

struct Bug {
  BugSignature signature;
  std::string artifact_kind;  // As Outcome::artifact_kind().
  std::string report;
};

// Tells which bug each failure of a run is. A worker need not symbolize a stack
// that this has seen.
class BugIdentifier {
 public:
  // `skip_frames` is the flag's value.
  explicit BugIdentifier(absl::string_view skip_frames);
  BugIdentifier(const BugIdentifier&) = delete;
  BugIdentifier& operator=(const BugIdentifier&) = delete;

  // `output` is the end of what the worker wrote.
  Bug Identify(const Outcome& outcome, absl::string_view output);

  // From now on, a failure like `suspect` is that bug.
  void Settle(const Outcome& suspect, const Bug& bug);

  // Whether a reproducer that showed `then` in an earlier build, and shows
  // `now`, has come to another bug.
  bool IsAnotherBug(const BugSignature& then, const BugSignature& now);

  void ShareKnownCrashes(Channel& channel) const;

 private:
  RunningProgram program_;
  FrameRules rules_;
  struct FirstReport {
    std::string head;
    std::string body;
    uint64_t site_pc;
  };
  absl::flat_hash_map<uint64_t, FirstReport> bodies_;  // By fingerprint.
  absl::flat_hash_map<uint64_t, Bug> suspects_;        // Likewise.
  std::vector<uint64_t> fingerprints_;  // In the order first seen.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_BUG_IDENTIFIER_H_
