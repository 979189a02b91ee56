#ifndef CEREBRO_ENGINE_WATCH_MAILBOX_H_
#define CEREBRO_ENGINE_WATCH_MAILBOX_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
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

  static constexpr size_t kNotesSize = size_t{20} << 20;

  static Mailbox& Of(Channel& channel) {
    return *reinterpret_cast<Mailbox*>(channel.message);
  }

  // What does not fit is left off. A string must not hold a zero byte.
  void PutStrings(const std::vector<std::string>& strings) {
    payload_size = 0;
    for (const std::string& text : strings) {
      if (text.size() >= sizeof(payload) - payload_size) break;
      payload_size += text.copy(payload + payload_size, text.size());
      payload[payload_size++] = '\0';
    }
  }
  std::vector<std::string> Strings() const {
    if (payload_size == 0) return {};
    return absl::StrSplit(absl::string_view(payload, payload_size - 1),
                          absl::ByChar('\0'));
  }

  Role role;
  First first;
  Server server;
  alignas(8) char notes[kNotesSize];  // A member's, laid out by the fleet.
  size_t payload_size;
  alignas(8) char payload[Channel::kMessageCapacity - kNotesSize - 4096];
};

static_assert(sizeof(Mailbox) <= Channel::kMessageCapacity);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_WATCH_MAILBOX_H_
