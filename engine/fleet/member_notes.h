#ifndef CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_
#define CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "engine/fleet/seed_exchange.h"
#include "engine/search/peers.h"
#include "engine/watch/mailbox.h"

namespace cerebro {

// What a supervisor tells a member, and what the member learns besides seeds.
// It lies in the mailbox, whose payload lists the files that are known to fail.
// So it outlives the worker. Starts as zeros; untouched pages cost nothing.
struct MemberNotes {
  static constexpr size_t kTurnCapacity = size_t{1} << 16;
  static constexpr size_t kCallCapacity = size_t{1} << 16;
  static constexpr size_t kStartUpCapacity = size_t{1} << 18;

  struct Turn {
    uint64_t seed;  // Its ContentHash().
    uint32_t runs;
    float overdraft;
  };
  struct Call {
    uint32_t caller;
    uint32_t callee;
  };

  static MemberNotes& Of(Channel& channel) {
    static_assert(sizeof(MemberNotes) <= Mailbox::kNotesSize);
    return *reinterpret_cast<MemberNotes*>(Mailbox::Of(channel).notes);
  }

  // From the supervisor.
  uint32_t slot;
  Peers::Part part;
  // A forked member takes over these two. Otherwise they are null.
  SearchState* state;
  SeedExchange* exchange;
  int exchange_descriptor;
  TrialMemory* trial_memory;  // Likewise, with -detect.
  int trial_descriptor;
  // One that is not forked gets the checks from here.
  uint32_t check_count;
  KnownCheck checks[256];
  char harvest[PATH_MAX];  // See OwnFolders.
  bool logs_aim;           // The supervisor has none to log.

  // Its exit destroys what all workers have inherited, so it waits for this.
  std::atomic<bool> may_exit;

  // The rest is kept up by the member.
  std::atomic<bool> has_finished;
  Peers::Loading loading;
  Peers::Handover handover;
  char running_file[PATH_MAX];  // Empty for a generated input.
  std::atomic<uint64_t> turns_begun;
  std::atomic<uint64_t> fuzzed_seed;  // Its ContentHash(), or 0.
  std::atomic<uint64_t> length_limit;

  // The instrumented libraries that are loaded when fuzzing starts, each ended
  // by a zero byte.
  std::atomic<uint32_t> libraries_size;
  char libraries[size_t{1} << 16];

  std::atomic<uint32_t> resume_step;  // See Peers::OnStageStep().

  std::atomic<uint64_t> turn_count;
  Turn turns[kTurnCapacity];  // A ring.

  std::atomic<uint32_t> call_count;
  Call indirect_calls[kCallCapacity];

  SampledHits sampled_hits;

  std::atomic<uint32_t> start_up_count;
  EdgeId start_up_edges[kStartUpCapacity];

  std::atomic<uint32_t> line_count;
  uint64_t line_runs[Aim::kMaxLines];
  hooks::Observations observations;

  Candidates candidates;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_FLEET_MEMBER_NOTES_H_
