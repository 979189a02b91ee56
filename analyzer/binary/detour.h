#ifndef CEREBRO_ANALYZER_BINARY_DETOUR_H_
#define CEREBRO_ANALYZER_BINARY_DETOUR_H_

#include <cstddef>
#include <cstdint>

// Sends the callers of a function to another. No other thread may be in its
// first instructions. Both return false, and leave the function as it was,
// where that is not possible.

namespace cerebro {

// Compilers align functions, so each has this much to itself.
inline constexpr size_t kLeastFunctionRoom = 16;

// May overwrite `room` bytes.
bool Redirect(uintptr_t function, size_t room, uintptr_t replacement);

// First sets `original` to code that does what the function did.
bool Detour(uintptr_t function, uintptr_t replacement, uintptr_t* original);

// For an engine that is too far from the executable's functions for a short
// jump: has Detour() use this room in the executable's code.
void UseTrampolines(const char* room, size_t size);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_DETOUR_H_
