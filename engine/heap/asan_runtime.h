#ifndef CEREBRO_ENGINE_HEAP_ASAN_RUNTIME_H_
#define CEREBRO_ENGINE_HEAP_ASAN_RUNTIME_H_

#include <cstddef>
#include <cstdint>

namespace cerebro::asan {

// What ASan's options ask of an allocator.
struct Settings {
  uint8_t fill_byte = 0xBE;
  size_t fill_size = 4096;  // Of each new block, at most.
  size_t largest_block = SIZE_MAX;
  bool takes_stacks = true;  // Of allocations, with a caller.
  bool follows_frame_pointers = true;
};

// Whether there is an ASan whose blocks are as asan_chunk.h says.
bool HasKnownLayout();

// Why the fast heap cannot work with this process's ASan and its options. If it
// can, returns null and sets `settings` and the shadow's offset.
const char* WhyUnsuited(Settings& settings);

}  // namespace cerebro::asan

#endif  // CEREBRO_ENGINE_HEAP_ASAN_RUNTIME_H_
