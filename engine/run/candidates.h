#ifndef CEREBRO_ENGINE_RUN_CANDIDATES_H_
#define CEREBRO_ENGINE_RUN_CANDIDATES_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// Mutants on their way from a worker to its supervisor, which runs them in both
// builds. It lies in shared memory, and starts as zeros.
class Candidates {
 public:
  // For the worker.
  bool HasRoom(bool is_new_path) const {
    return slots_[is_new_path][next_[is_new_path]].size == 0;
  }
  // A path that has been there before gets only half of the room.
  bool IsNewPath(uint64_t signature) const {
    return paths_[signature % kPaths] != signature;
  }
  void Offer(absl::string_view input, uint64_t signature) {
    const bool is_new = IsNewPath(signature);
    if (!HasRoom(is_new) || input.size() > sizeof(Slot::bytes)) return;
    paths_[signature % kPaths] = signature;
    Slot& slot = slots_[is_new][next_[is_new]];
    slot.size = input.copy(slot.bytes, input.size());
    next_[is_new] = (next_[is_new] + 1) % kSlots;
  }

  // For the supervisor. New paths come first.
  void Take(std::vector<std::string>& inputs) {
    for (const bool is_new : {true, false}) {
      for (Slot& slot : slots_[is_new]) {
        const size_t size = std::min<size_t>(slot.size, sizeof(slot.bytes));
        if (size == 0) continue;
        inputs.emplace_back(slot.bytes, size);
        slot.size = 0;
      }
    }
  }

 private:
  static constexpr size_t kSlots = 256;
  static constexpr size_t kPaths = size_t{1} << 16;

  struct Slot {
    std::atomic<uint32_t> size;
    char bytes[8192];
  };

  Slot slots_[2][kSlots];
  size_t next_[2];
  uint64_t paths_[kPaths];
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_CANDIDATES_H_
