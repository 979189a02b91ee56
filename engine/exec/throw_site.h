#ifndef CEREBRO_ENGINE_EXEC_THROW_SITE_H_
#define CEREBRO_ENGINE_EXEC_THROW_SITE_H_

#include <cstdint>

#include "absl/types/span.h"

// By the time that a caught exception makes the target fail, its stack is gone.
// See crash_handlers.h for the namespace.
namespace fuzzer {

// From now on, notes where each exception is thrown that the executable's own
// code catches. It takes position-independent code, and slows each throw.
void NoteThrows();

struct Throw {
  absl::Span<const uintptr_t> pcs;  // Empty if this run has had none.
  bool is_in_hand = false;          // Its catch block has not been left.
};
Throw LastThrow();

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_THROW_SITE_H_
