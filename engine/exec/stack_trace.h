#ifndef CEREBRO_ENGINE_EXEC_STACK_TRACE_H_
#define CEREBRO_ENGINE_EXEC_STACK_TRACE_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace fuzzer {

// The calling thread's stack. All is for signal handlers. See crash_handlers.h
// for the namespace.

// Fills `pcs` with its top, and returns how many there are. If it is given,
// `stack_pointers` gets the lower end of each frame.
size_t Unwind(absl::Span<uintptr_t> pcs, uintptr_t* stack_pointers = nullptr);

// Passes each line on, in the sanitizers' format. It has names if a runtime is
// linked in.
using LineWriter = absl::FunctionRef<void(absl::string_view)>;
void FormatStack(absl::Span<const uintptr_t> pcs, LineWriter write);
void FormatStackTrace(LineWriter write);

// Logs it, in the way that the sanitizer's options ask for. The sanitizer
// takes an instruction that has faulted for a return address, and so may name
// the line or function before it. With `is_exact` the engine's own is logged.
void PrintStackTrace(bool is_exact);

// Where the signal that is being handled has hit, or 0.
uintptr_t InterruptedPc();
// How many signal handlers are running, one within the other.
int SignalDepth();

// A hash that is the same in every process of one program, and at any depth of
// a recursion.
uint64_t Fingerprint(absl::Span<const uintptr_t> pcs);
uint64_t StackFingerprint();

}  // namespace fuzzer

#endif  // CEREBRO_ENGINE_EXEC_STACK_TRACE_H_
