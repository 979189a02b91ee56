#ifndef CEREBRO_ENGINE_WATCH_MAILBOX_H_
#define CEREBRO_ENGINE_WATCH_MAILBOX_H_

#include <atomic>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/flags/mode.h"
#include "engine/fleet/member_notes.h"
#include "engine/process/channel.h"

namespace cerebro {

// What the driver passes between a worker and its watcher. It lies in the
// channel, and starts as zeros.
struct Mailbox {
  enum class Role : uint8_t {
    kFirst,   // Parses the flags, then does the work unless it is supervised.
    kServer,  // Runs the inputs that it is sent.
    kMember,  // Fuzzes as one of a fleet.
  };

  // Flags can be parsed only after LLVMFuzzerInitialize, which the watcher
  // never calls. So the first worker sends up its directory and arguments.
  struct First {
    std::atomic<bool> is_configured;
    Mode mode;
    uint32_t random_seed;
  };

  // The input is the channel's, and the features come back as the payload.
  struct Server {
    enum class Command : uint8_t { kRun, kRunSmallerMutants, kExit };

    std::atomic<uint32_t> requests;
    std::atomic<uint32_t> replies;
    Command command;
    uint64_t mutant_count;
    uint64_t random_seed;
    bool accepted;
  };

  // The payload lists the files that are known to fail.
  struct Member {
    // From the supervisor.
    uint32_t slot;
    int exchange_descriptor;
    uint64_t random_seed;
    int64_t max_runs;
    bool has_suspect;  // Run the channel's input first.
    bool writes_log;   // As a worker that is on its own does.

    // Kept up by the worker, for its successor.
    std::atomic<uint64_t> next_seed_file;
    std::atomic<bool> has_run_empty_input;
    std::atomic<bool> has_loaded_seeds;
    std::atomic<uint64_t> turns;
    std::atomic<uint64_t> fuzzed_seed;  // Its ContentHash(), or 0.
    std::atomic<uint64_t> length_limit;
    char running_file[PATH_MAX];  // Empty for a generated input.
  };

  static Mailbox& Of(Channel& channel) {
    return *reinterpret_cast<Mailbox*>(channel.message);
  }

  // What does not fit is left off. A string must not hold a zero byte.
  void PutStrings(const std::vector<std::string>& strings);
  std::vector<std::string> Strings() const;

  Role role;
  First first;
  Server server;
  Member member;
  MemberNotes notes;
  size_t payload_size;
  alignas(8) char payload[Channel::kMessageCapacity - sizeof(MemberNotes) -
                          2 * PATH_MAX];
};

static_assert(sizeof(Mailbox) <= Channel::kMessageCapacity);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_MAILBOX_H_
