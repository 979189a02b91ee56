#ifndef CEREBRO_ENGINE_EXEC_USER_CALL_H_
#define CEREBRO_ENGINE_EXEC_USER_CALL_H_

#include <cstdint>

namespace fuzzer {

// Calls `function(first, second)`, which may take fewer arguments or return
// nothing. On x86-64 a stack trace ends here, so that reports, and the bug
// identities that tools derive from them, hold none of the engine's frames.
int CallUserCode(uintptr_t first, uintptr_t second, uintptr_t function);

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_USER_CALL_H_
