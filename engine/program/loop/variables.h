#ifndef CEREBRO_ENGINE_PROGRAM_LOOP_VARIABLES_H_
#define CEREBRO_ENGINE_PROGRAM_LOOP_VARIABLES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/program/stub.h"

namespace cerebro::program {

struct Region {
  uintptr_t begin;
  uintptr_t end;
  bool starts_as_zeros;  // Its whole pages are anonymous.
};

// Where the variables of the program and of all its libraries lie, libc's too,
// with those of this thread. The engine's, the loader's, a sanitizer's and the
// counters are left out. Returns nothing if they cannot be told apart.
std::optional<std::vector<Region>> FindVariables(const Borders& borders);

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LOOP_VARIABLES_H_
