#include "sancov-hooks/stack_scrub.h"

namespace cerebro::hooks {

Scrub scrub;

[[gnu::no_stack_protector]] void ScrubStack() {
  using Vector [[gnu::vector_size(16), gnu::aligned(8)]] = uint8_t;
  volatile Vector stack[Scrub::kBytes / sizeof(Vector)];
  if (__builtin_thread_pointer() != scrub.thread) return;
  const uint64_t left =
      scrub.limit > scrub.position ? scrub.limit - scrub.position : 0;
  scrub.position += Scrub::kBytes;
  const uint8_t value = left > Scrub::kBytes ? scrub.value : 0;
  const Vector all = Vector{} + value;
  if (scrub.value != 0 || left > Scrub::kBytes) {
#pragma GCC unroll 8
    for (volatile Vector& it : stack) it = all;
  }
  if (left == 0 || left > Scrub::kBytes) return;
  auto* const bytes = reinterpret_cast<volatile uint8_t*>(stack);
  for (size_t i = 0; i < left; ++i) bytes[i] = scrub.value;
  scrub.last_byte = bytes + left - 1;
  scrub.last_end = scrub.position;
}

}  // namespace cerebro::hooks
