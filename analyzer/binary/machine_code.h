#ifndef CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_
#define CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "absl/functional/function_ref.h"
#include "sancov-hooks/loaded_object.h"

// Reads x86-64 code without decoding it. Every byte offset is tried, so a
// caller must check each result against what it knows. On other processors
// nothing is found.

namespace cerebro {

#if defined(__x86_64__)
inline constexpr bool kCanReadMachineCode = true;
#else
inline constexpr bool kCanReadMachineCode = false;
#endif

inline constexpr uint8_t kCallOpcode = 0xE8;
inline constexpr uint8_t kJumpOpcode = 0xE9;
inline constexpr size_t kCallSize = 5;
inline constexpr uint32_t kEndBranch = 0xFA1E0FF3;  // endbr64

template <typename T>
T ReadAt(uintptr_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof(value));
  return value;
}

// Returns where the 32-bit displacement at `address`, the last part of its
// instruction, points.
inline uintptr_t RelativeTarget(uintptr_t address) {
  return address + sizeof(int32_t) + ReadAt<int32_t>(address);
}

// Whether `object` has all these bytes, and they can be read; or read only.
bool IsReadable(const hooks::LoadedObject& object, uintptr_t address,
                size_t size);
bool IsReadOnly(const hooks::LoadedObject& object, uintptr_t address,
                size_t size);

// Returns the function behind `target` if that is a bound PLT stub of
// `object`, and otherwise `target`.
uintptr_t FollowPlt(const hooks::LoadedObject& object, uintptr_t target);

// Returns the name of the function behind `target` if that is a PLT stub of
// `object` that the loader binds lazily, and otherwise null.
const char* LazyPltName(const hooks::LoadedObject& object, uintptr_t target);

// Whether `name` is among the dynamic symbols of `object`.
bool Imports(const hooks::LoadedObject& object, const char* name);

// Visits each direct call that lands in `object`, with its return address.
void ForEachCall(
    const hooks::LoadedObject& object, uintptr_t code, size_t size,
    absl::FunctionRef<void(uintptr_t end, uintptr_t target)> visit);

// Visits each call and jump that leaves the code and lands in `object`.
void ForEachBranch(
    const hooks::LoadedObject& object, uintptr_t code, size_t size,
    absl::FunctionRef<void(uintptr_t at, uintptr_t target)> visit);

// Visits each address in `object` that the code loads into a register.
void ForEachDataReference(const hooks::LoadedObject& object, uintptr_t code,
                          size_t size,
                          absl::FunctionRef<void(uintptr_t)> visit);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_
