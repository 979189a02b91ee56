#ifndef CEREBRO_ANALYZER_BINARY_IMAGE_H_
#define CEREBRO_ANALYZER_BINARY_IMAGE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "sancov-hooks/loaded_object.h"

// Reads the memory and the dynamic tables of a loaded object.

namespace cerebro {

template <typename T>
T ReadAt(uintptr_t address) {
  T value;
  std::memcpy(&value, reinterpret_cast<const void*>(address), sizeof(value));
  return value;
}

template <typename T>
std::string BytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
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

// Has `object` call `replacement` where it imports `name`, which is `function`.
void RebindImport(const hooks::LoadedObject& object, const char* name,
                  uintptr_t function, uintptr_t replacement);

// Whether `name` is among the dynamic symbols of `object`.
bool Imports(const hooks::LoadedObject& object, const char* name);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_BINARY_IMAGE_H_
