#ifndef CEREBRO_SANCOV_HOOKS_ADDRESS_TABLE_H_
#define CEREBRO_SANCOV_HOOKS_ADDRESS_TABLE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace cerebro::hooks {

// Numbers code addresses in the order they are first seen, so that nothing
// built on it depends on where the program was loaded. Lock-free, fixed in
// size, and usable from zeroed memory.
template <size_t kCapacity>
class AddressTable {
 public:
  static constexpr uint32_t kFull = UINT32_MAX;

  // Returns the number of `address`, which is added if new; or kFull.
  uint32_t Number(uintptr_t address) {
    // Neighbours in the code are neighbours here, which saves cache misses.
    for (size_t at =
             (address / 512 * 0x9E3779B97F4A7C15 >> 40) + address % 512 / 4;
         ; ++at) {
      std::atomic<uint32_t>& slot = slots_[at % kSlots];
      uint32_t held = slot.load(std::memory_order_acquire);
      if (held == 0) {
        if (size() == kCapacity) return kFull;
        const uint32_t number = size_.fetch_add(1, std::memory_order_relaxed);
        if (number >= kCapacity) return kFull;
        addresses_[number] = address;
        // If another thread takes the slot first, `number` is a spare copy.
        if (slot.compare_exchange_strong(held, number + 1)) return number;
      }
      if (addresses_[held - 1] == address) return held - 1;
    }
  }

  size_t size() const {
    const size_t size = size_.load(std::memory_order_relaxed);
    return size < kCapacity ? size : kCapacity;
  }

  // May be 0 for a moment while another thread adds it.
  uintptr_t Address(uint32_t number) const { return addresses_[number]; }

 private:
  static constexpr size_t kSlots = 2 * kCapacity;

  std::atomic<uint32_t> size_;
  std::atomic<uint32_t> slots_[kSlots];  // Number + 1, or 0 if free.
  uintptr_t addresses_[kCapacity];
};

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_ADDRESS_TABLE_H_
