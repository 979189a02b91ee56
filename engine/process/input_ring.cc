#include "engine/process/input_ring.h"

namespace cerebro {
namespace {

// Of each kind. A sequence of them all has to fit on a command line.
constexpr size_t kMaxInputs = 10000;

// Appends the inputs of `log`, last first. Its start may be cut off.
void ReadBackwards(absl::string_view log, size_t most,
                   std::vector<std::string>& inputs) {
  for (uint32_t size = 0; inputs.size() < most && log.size() >= sizeof(size);) {
    std::memcpy(&size, log.end() - sizeof(size), sizeof(size));
    log.remove_suffix(sizeof(size));
    if (size > log.size()) return;
    inputs.emplace_back(log.substr(log.size() - size));
    log.remove_suffix(size);
  }
}

}  // namespace

void InputRing::Keep(absl::string_view input) {
  const Size size = input.size();
  if (kept_end_ + size + sizeof(size) > kKeptBytes) return;
  kept_end_ += input.copy(kept_ + kept_end_, size);
  std::memcpy(kept_ + kept_end_, &size, sizeof(size));
  kept_end_ += sizeof(size);
}

// The target may have written over any field, so each is bounded.
std::vector<std::string> InputRing::History() const {
  const absl::string_view ring(bytes(), RoomFor(capacity_));
  const absl::string_view old_lap = ring.substr(0, old_end_);
  std::vector<std::string> inputs;
  ReadBackwards(ring.substr(0, begin_), kMaxInputs, inputs);
  ReadBackwards(old_lap.substr(std::min(written_, old_lap.size())), kMaxInputs,
                inputs);
  ReadBackwards({kept_, std::min(kept_end_, kKeptBytes)},
                inputs.size() + kMaxInputs, inputs);
  std::reverse(inputs.begin(), inputs.end());
  return inputs;
}

}  // namespace cerebro
