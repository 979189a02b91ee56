#ifndef CEREBRO_ENGINE_DRIVER_START_H_
#define CEREBRO_ENGINE_DRIVER_START_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

namespace cerebro {

using Constructor = void (*)(int argc, char** argv, char** environment);

}  // namespace cerebro

// Starts the engine from within the program's list of constructors, at `own`.
// Each worker then runs those that follow, so it has their threads, timers and
// files to itself, as a process of libFuzzer's has. Returns only if main() has
// to start the engine after all.
extern "C" CEREBRO_HIDDEN void cerebro_start(
    int* argc, char*** argv, int (*target)(const uint8_t*, size_t),
    const cerebro::Constructor* own, const cerebro::Constructor* end);

#endif  // CEREBRO_ENGINE_DRIVER_START_H_
