#ifndef CEREBRO_TESTS_E2E_FAST_HEAP_WITNESS_H_
#define CEREBRO_TESTS_E2E_FAST_HEAP_WITNESS_H_

// For harnesses under ASan.

#include <sanitizer/asan_interface.h>

#include <cstdint>

// By the mark in the shadow of its header.
__attribute__((noinline, no_sanitize("address", "coverage"))) inline bool
IsOnFastHeap(const void* block) {
  size_t scale = 0;
  size_t offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  return reinterpret_cast<const volatile uint8_t*>(
             (reinterpret_cast<uintptr_t>(block) >> scale) + offset)[-2] ==
         0xAC;
}

#endif  // CEREBRO_TESTS_E2E_FAST_HEAP_WITNESS_H_
