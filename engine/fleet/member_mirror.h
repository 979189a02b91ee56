#ifndef CEREBRO_ENGINE_FLEET_MEMBER_MIRROR_H_
#define CEREBRO_ENGINE_FLEET_MEMBER_MIRROR_H_

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/fleet/member_notes.h"

namespace cerebro {

// Brings what one worker learns into the supervisor's state, so that the
// worker's successor and the run directory start from there.
class MemberMirror {
 public:
  // Both must outlive this object.
  MemberMirror(SearchState& state, const MemberNotes& notes)
      : state_(state), notes_(notes) {}

  // The libraries that LLVMFuzzerInitialize has loaded in the worker, and that
  // this process lacks.
  std::vector<std::string> ExtraLibraries() const;

  // Call before the published seeds are accepted. Only the turns that have
  // ended by then are read, since a later one may name a seed that is unknown.
  void MarkTurns() { marked_turns_ = notes_.turn_count; }

  // Call once a tick, after the worker's seeds are accepted.
  void ReadTurns();

  // Also takes over the counts and observations, the indirect calls, the length
  // limit and the place in the cycle. Costs a pass over the covered edges and
  // the seeds.
  void CatchUp();

  // For a worker that has ended.
  void Conclude(bool has_failed);

 private:
  SearchState& state_;
  const MemberNotes& notes_;

  uint64_t marked_turns_ = 0;
  uint64_t read_turns_ = 0;
  uint64_t replayed_turns_ = 0;
  uint32_t read_calls_ = 0;
  absl::flat_hash_map<EdgeId, uint32_t> read_hits_;
  std::vector<uint64_t> read_line_runs_;
  std::vector<uint32_t> read_observed_runs_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_MEMBER_MIRROR_H_
