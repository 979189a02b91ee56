#ifndef CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_
#define CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_

#include <unwind.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "analyzer/binary/image.h"

// All that the engine knows of a processor. x86_64/ and aarch64/ implement it;
// with other_processor.cc nothing is found and nothing is patched.
//
// Code is read without being decoded. Every offset is tried, so a caller must
// check each result against what it knows.

namespace cerebro {

// A CodeUnit is what instructions are aligned to. One is enough to change a
// call.
#if defined(__x86_64__)
inline constexpr bool kCanReadMachineCode = true;
using CodeUnit = uint8_t;
inline constexpr size_t kCallSize = 5;
#elif defined(__aarch64__)
inline constexpr bool kCanReadMachineCode = true;
using CodeUnit = uint32_t;
inline constexpr size_t kCallSize = 4;
#else
inline constexpr bool kCanReadMachineCode = false;
using CodeUnit = uint8_t;
inline constexpr size_t kCallSize = 1;
#endif

// Reading.

// Where the direct call at `address` goes; 0 if there is none.
uintptr_t CallTarget(uintptr_t address);

// Returns the GOT slot that the PLT stub at `target` jumps through, or 0.
uintptr_t GotSlot(const hooks::LoadedObject& object, uintptr_t target);

// Whether a GOT slot that holds `target` has yet to be bound.
bool LeadsToLoader(const hooks::LoadedObject& object, uintptr_t target);

// Visits each call and jump that leaves the code and lands in `object`.
void ForEachBranch(
    const hooks::LoadedObject& object, uintptr_t code, size_t size,
    absl::FunctionRef<void(uintptr_t at, uintptr_t target)> visit);

// Visits each direct call that lands in `object`, with its return address.
template <typename Visitor>
void ForEachCall(const hooks::LoadedObject& object, uintptr_t code, size_t size,
                 Visitor visit) {
  if (!IsReadable(object, code, size)) return;
  for (uintptr_t at = code; at + kCallSize <= code + size;
       at += sizeof(CodeUnit)) {
    const uintptr_t target = CallTarget(at);
    if (target != 0 && IsReadable(object, target, 1))
      visit(at + kCallSize, target);
  }
}

// Visits each address in `object` that the code loads into a register.
void ForEachDataReference(const hooks::LoadedObject& object, uintptr_t code,
                          size_t size,
                          absl::FunctionRef<void(uintptr_t)> visit);

// Whether a thread that is interrupted at `pc` has just left the kernel.
bool FollowsSystemCall(uintptr_t pc);

// Writing.

// In place of a direct call's first unit, this makes it do nothing, whatever
// units follow. Another thread that runs there meanwhile finds one of the two
// instructions.
extern const CodeUnit kCallOff;
// In place of the whole call, this does nothing at less cost.
using CallCode = std::array<CodeUnit, kCallSize / sizeof(CodeUnit)>;
extern const CallCode kNoOp;

// The page must be writable. This thread runs the new code from then on.
inline void WriteCode(uintptr_t address, CodeUnit unit) {
  *reinterpret_cast<volatile CodeUnit*>(address) = unit;
  __builtin___clear_cache(reinterpret_cast<char*>(address),
                          reinterpret_cast<char*>(address + sizeof(unit)));
}

// The shortest jump from `from` to `to` that keeps a function's arguments.
std::string JumpCode(uintptr_t from, uintptr_t to);

// Code for the address `to` that does what the function at `code` does, even
// after its first `size` bytes are overwritten. Empty unless those only set up
// its frame, load a flag or the thread's pointer, or jump.
std::string MovedStart(uintptr_t code, size_t size, uintptr_t to);

// How many bytes may be overwritten at `code`; 0 unless it does nothing.
size_t RoomInEmptyFunction(uintptr_t code);

// Where a call through a null pointer was to return to. No unwinder knows, as
// there is no code at its target.
uintptr_t ReturnAddressOnEntry(_Unwind_Context* context);

// Zeroes the registers that ordinary code leaves alone for long. LeakSanitizer
// would take what a memcpy has left in them for pointers.
void ClearSpareRegisters();

}  // namespace cerebro

namespace fuzzer {

// Calls `function(first, second)`, which may take fewer arguments or return
// nothing. A stack trace ends here, so that reports, and the bug identities
// that tools derive from them, hold none of the engine's frames.
//
// An undefined return address stops the unwinders that read tables, and a frame
// of zeros those that follow the chain; with a null frame pointer, Clang 22's
// ASan gives no stack for an overflow. The stack is aligned generously
// so that its measured depth is the same in every process.
int CallUserCode(uintptr_t first, uintptr_t second, uintptr_t function);

}  // namespace fuzzer

#endif  // CEREBRO_ANALYZER_BINARY_MACHINE_CODE_H_
