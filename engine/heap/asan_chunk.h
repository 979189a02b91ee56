#ifndef CEREBRO_ENGINE_HEAP_ASAN_CHUNK_H_
#define CEREBRO_ENGINE_HEAP_ASAN_CHUNK_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// How ASan lays out a heap block, in the runtimes that asan_runtime.cc accepts.

namespace cerebro::asan {

// Which functions allocate and free a block, as in ChunkHeader::flags.
enum Family : uint8_t { kMalloc = 1, kNew = 2, kNewArray = 3 };

inline constexpr size_t kMallocAlignment = 8;

// Lies just ahead of each block, in its left red zone.
struct ChunkHeader {
  static constexpr uint8_t kAllocated = 2;
  static constexpr uint8_t kQuarantined = 3;
  static constexpr uint8_t kFamilyMask = 0x03;
  static constexpr uint8_t kIgnoredByLsan = 0x0C;

  // `alignment` is what was asked for, and 0 for a plain `new`.
  static constexpr uint8_t FlagsOf(Family family, size_t alignment) {
    return family | std::bit_width(alignment / kMallocAlignment) << 4;
  }

  uint8_t state;
  uint8_t flags;
  uint16_t size_high;
  uint32_t size;
  // Names the thread and the stack of the allocation. A freed block begins with
  // those of its release.
  uint64_t context;
};

inline ChunkHeader& HeaderOf(void* block) {
  return static_cast<ChunkHeader*>(block)[-1];
}

// A byte of shadow tells of so many bytes: 0 if all may be touched, n if the
// first n may, or else why none may.
inline constexpr size_t kGranule = 8;
inline constexpr uint8_t kRedZone = 0xFA;
inline constexpr uint8_t kFreed = 0xFD;
inline constexpr uint8_t kArrayCookie = 0xAC;  // Reported like a red zone.

inline uintptr_t shadow_offset;

inline uint8_t* ShadowOf(const void* address) {
  return reinterpret_cast<uint8_t*>(
      reinterpret_cast<uintptr_t>(address) / kGranule + shadow_offset);
}

// Whether all of these bytes, at least one, may be touched. Like the target's
// own checks, it faults on an address that has no shadow.
[[gnu::always_inline]] inline bool IsClear(const void* bytes, size_t size) {
  const char* const last = static_cast<const char*>(bytes) + size - 1;
  const uint8_t* const end = ShadowOf(last);
  uint64_t poison = 0;
  for (const uint8_t* at = ShadowOf(bytes); at < end; at += sizeof(poison)) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    poison |= word << 8 * std::max<ptrdiff_t>(0, at + sizeof(word) - end);
  }
  const auto tail = static_cast<int8_t>(*end);
  return poison == 0 &&
         (tail == 0 || static_cast<int>(reinterpret_cast<uintptr_t>(last) %
                                        kGranule) < tail);
}

}  // namespace cerebro::asan

#endif  // CEREBRO_ENGINE_HEAP_ASAN_CHUNK_H_
