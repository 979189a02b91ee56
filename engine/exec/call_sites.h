#ifndef CEREBRO_ENGINE_EXEC_CALL_SITES_H_
#define CEREBRO_ENGINE_EXEC_CALL_SITES_H_

#include <cstdint>

#include "absl/types/span.h"
#include "analyzer/binary/machine_code.h"

// Rewrites calls in writable code that other threads may be running. Each store
// leaves a valid instruction, and all processors see it before the next step.

namespace cerebro {

// A call whose first unit is kCallOff, or that has become kNoOp.
struct OffCall {
  uintptr_t address;
  CallCode original;

  // False if the target has rewritten the place itself.
  bool IsOff() const;
};

inline OffCall SwitchOff(uintptr_t call) {
  const OffCall off = {call, ReadAt<CallCode>(call)};
  WriteCode(call, kCallOff);
  return off;
}
// It must not be kNoOp.
inline void SwitchOn(const OffCall& call) {
  WriteCode(call.address, call.original[0]);
}

// Makes kNoOp of each, unless the kernel cannot keep the processors in step.
void MakeNoOps(absl::Span<const OffCall> calls);
void UndoNoOps(absl::Span<const OffCall> calls);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_CALL_SITES_H_
