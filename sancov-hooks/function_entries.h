#ifndef CEREBRO_SANCOV_HOOKS_FUNCTION_ENTRIES_H_
#define CEREBRO_SANCOV_HOOKS_FUNCTION_ENTRIES_H_

#include <cstddef>
#include <cstdint>

#include "sancov-hooks/hook_mode.h"

// Function traces from -finstrument-functions, whose callback also fires for
// functions that were inlined.

namespace cerebro::hooks {

// Names the current run. The engine raises it before each.
extern CEREBRO_HIDDEN uint32_t run_stamp;

// Functions are numbered in the order they were first entered.
size_t EnteredFunctionCount();
uintptr_t EnteredFunctionAddress(uint32_t number);
bool WasEnteredInThisRun(uint32_t number);

}  // namespace cerebro::hooks

#endif  // CEREBRO_SANCOV_HOOKS_FUNCTION_ENTRIES_H_
