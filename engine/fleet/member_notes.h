#ifndef CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_
#define CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace cerebro {

// What a member of a fleet has learned besides seeds. It lies in the mailbox,
// so it outlives the worker. Starts as zeros; untouched pages cost nothing.
struct MemberNotes {
  static constexpr size_t kTurnCapacity = size_t{1} << 16;
  static constexpr size_t kCallCapacity = size_t{1} << 16;
  static constexpr size_t kEdgeCapacity = size_t{1} << 22;

  struct Turn {
    uint64_t seed;  // Its ContentHash().
    uint32_t runs;
    bool is_solved;
  };
  struct Call {
    uint32_t caller;
    uint32_t callee;
  };

  // The instrumented libraries that are loaded when fuzzing starts, each ended
  // by a zero byte.
  std::atomic<uint32_t> libraries_size;
  char libraries[size_t{1} << 16];

  // Corpus::Seed::solve_step for the seed being fuzzed, should the worker die
  // now; 0 outside the solve stage.
  std::atomic<uint32_t> solve_step;

  std::atomic<uint64_t> turn_count;
  Turn turns[kTurnCapacity];  // A ring.

  std::atomic<uint32_t> call_count;
  Call indirect_calls[kCallCapacity];

  uint32_t sampled_hits[kEdgeCapacity];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_
