#ifndef CEREBRO_ENGINE_WATCH_MAILBOX_H_
#define CEREBRO_ENGINE_WATCH_MAILBOX_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "engine/flags/mode.h"
#include "engine/process/channel.h"

namespace cerebro {

// What a worker and its watcher tell each other about the work. It lies in the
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
    int job;  // From the watcher, for a worker that is started afresh.
    std::atomic<bool> is_configured;
    Mode mode;
    uint32_t random_seed;
    bool loads_libraries;
  };

  static constexpr size_t kMaxBatch = 1024;
  struct Observation {
    uint64_t digest;  // Of the result; 0 if there was none.
    int64_t micros;
  };

  // The input is the channel's, and the features come back as the payload.
  struct Server {
    enum class Command : uint8_t {
      kRun,
      kRunSmallerMutants,
      kRunSequence,
      kObserve,
      kExit
    };

    std::atomic<uint32_t> requests;
    std::atomic<uint32_t> replies;
    Command command;
    uint64_t mutant_count;
    uint64_t random_seed;
    bool accepted;
    // A sequence is the payload's inputs and then the channel's.
    bool patches_code;
    bool profiles_allocations;
    uint64_t position;
    // Of each input of the payload that has run. The payload then has the last
    // one's result.
    Observation observations[kMaxBatch];
    uint64_t grown_bytes;  // By how much it has raised the peak of memory.
  };

  static constexpr size_t kNotesSize = size_t{32} << 20;

  static Mailbox& Of(Channel& channel) {
    return *reinterpret_cast<Mailbox*>(channel.message);
  }

  // What does not fit is left off.
  void PutStrings(absl::Span<const std::string> strings) {
    payload_size = 0;
    for (const std::string& text : strings) {
      const size_t size = text.size();
      if (size + sizeof(size) > sizeof(payload) - payload_size) break;
      std::memcpy(payload + payload_size, &size, sizeof(size));
      payload_size +=
          sizeof(size) + text.copy(payload + payload_size + sizeof(size), size);
    }
  }
  std::vector<std::string> Strings() const {
    std::vector<std::string> strings;
    for (size_t at = 0, size = 0; at < payload_size;
         at += sizeof(size) + size) {
      std::memcpy(&size, payload + at, sizeof(size));
      strings.emplace_back(payload + at + sizeof(size), size);
    }
    return strings;
  }

  Role role;
  bool leaves_code_alone;  // Whatever -patch_hooks says.
  First first;
  Server server;
  alignas(8) char notes[kNotesSize];  // A member's, laid out by the fleet.
  size_t payload_size;
  alignas(8) char payload[Channel::kMessageCapacity - kNotesSize - 32768];
};

static_assert(sizeof(Mailbox) <= Channel::kMessageCapacity);

// Is in each program whose workers can serve this engine's supervisor.
struct EngineMark {
  char tag[16] = "cerebro-channel";
  uint64_t layout[3] = {/*version=*/1, sizeof(Channel),
                        sizeof(Mailbox::Server)};
};
inline constexpr EngineMark kEngineMark;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_MAILBOX_H_
