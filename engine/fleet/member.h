#ifndef CEREBRO_ENGINE_FLEET_MEMBER_H_
#define CEREBRO_ENGINE_FLEET_MEMBER_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "engine/fleet/seed_exchange.h"
#include "engine/search/search_state.h"
#include "engine/watch/mailbox.h"

namespace cerebro {

// A fuzzing worker's tie to its fleet. It shares finds, and leaves enough in
// the mailbox for a successor to carry on where this worker dies. For a worker
// that is on its own, the exchange is null and nobody reads the mailbox.
class FleetMember {
 public:
  FleetMember(Channel& channel, SeedExchange* exchange);

  bool is_alone() const { return exchange_ == nullptr; }
  bool writes_log() const { return is_alone() || brief_.writes_log; }
  // Only one worker loads and reloads files.
  bool reads_files() const { return brief_.slot == 0; }
  Mailbox::Member& state() { return brief_; }

  // Once the seeds are loaded. A successor that was started afresh, not forked,
  // knows only them; this keeps it from repeating its predecessor's start.
  void Join(SearchState& state) const;

  void Publish(const SeedRecord& record);
  // Accepts what the other workers have published.
  void Receive(SearchState& state);

  // Returns false for a file that has failed before.
  bool BeginFile(const std::string& path);
  void EndFile() { brief_.running_file[0] = '\0'; }

  void BeginTurn(absl::string_view seed, size_t length_limit);
  void EndTurn(uint64_t runs);

  // The rest fills in the notes for the supervisor.
  void NoteSampledHit(uint32_t edge) {
    if (!is_alone() && edge < MemberNotes::kEdgeCapacity) {
      ++notes_.sampled_hits[edge];
    }
  }
  void NoteSolveStep(uint32_t step) {
    notes_.solve_step = step;
    has_solved_ = true;
  }
  void EndSolving() { notes_.solve_step.store(0, std::memory_order_relaxed); }
  void NoteIndirectCalls(const KnownProgram& program);

 private:
  void NoteLibraries();

  Channel& channel_;
  Mailbox::Member& brief_;
  MemberNotes& notes_;
  SeedExchange* const exchange_;
  bool has_solved_ = false;
  absl::flat_hash_set<std::string> failed_files_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_MEMBER_H_
