#ifndef CEREBRO_ENGINE_REPORT_VARIANT_H_
#define CEREBRO_ENGINE_REPORT_VARIANT_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/report/artifacts.h"
#include "engine/report/bug_identifier.h"

namespace cerebro {

// One way in which a bug shows, with the input for it.
struct Variant {
  // What became of the input in a fresh worker.
  enum Replay : uint8_t {
    kAlone,
    kUnchecked,
    kAfterOthers,  // It fails after `earlier`.
    kNotAgain,
    kBuiltUp,  // Many runs have filled the memory, and there is no input.
  };
  static constexpr const char* kReplayNames[] = {
      "alone", "unchecked", "after-others", "not-again", "built-up"};

  Bug bug;
  std::string input;
  Replay replay = kUnchecked;
  std::vector<std::string> earlier = {};
  std::string path = {};  // Of its artifact.
  std::string sequence_path = {};
  bool owns_files = true;  // A better variant may delete them.
  bool is_in_run_dir = false;

  bool can_be_replayed() const { return replay <= kAfterOthers; }
  // "sequence-" and a hash of `earlier` and `input`.
  std::string SequenceName() const;
};

// Makes `folder` hold the inputs of a kAfterOthers, named in their order.
absl::Status WriteSequence(const Variant& variant, const std::string& folder);
void RemoveSequence(const std::string& folder);

// For one that does not fail in a plain run alone: logs that, and saves its
// sequence.
void ExplainReplay(Variant& variant, const ArtifactWriter& artifacts);

// The inputs and sequences that earlier runs have saved as findings. Their bugs
// have only a kind of artifact.
std::vector<Variant> ReadSavedFindings(const ArtifactWriter& artifacts);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_VARIANT_H_
