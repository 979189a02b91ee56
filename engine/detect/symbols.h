#ifndef CEREBRO_ENGINE_DETECT_SYMBOLS_H_
#define CEREBRO_ENGINE_DETECT_SYMBOLS_H_

#include <cstdint>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// The function of this process that holds an address.
struct CodePlace {
  // Reads the symbols of each object once.
  static CodePlace Of(uintptr_t pc);

  bool IsInLibc() const;
  bool IsSanitizers() const;
  bool IsEngines() const;
  // By its name, whether it is of the C++ library or of a test framework.
  bool IsSystems() const;
  // The same in another build, unless there is no name.
  uint64_t NameHash() const;

  uintptr_t function = 0;  // 0 if it is not known.
  uintptr_t offset = 0;    // Of the address, in its object.
  absl::string_view name;
  absl::string_view unit;  // The source file, for a static function.
  absl::string_view object;
};

// This thread's stack, from the first frame that is not the engine's. Each
// frame begins at its entry in `stack_pointers`, if that is given.
std::vector<uintptr_t> TargetsStack(
    std::vector<uintptr_t>* stack_pointers = nullptr);

// Changes with nearly any change to the instrumented code.
uint64_t BuildStamp();

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_DETECT_SYMBOLS_H_
