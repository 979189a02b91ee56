// For a processor whose code the engine cannot read.

#include "analyzer/binary/jump_tables.h"
#include "analyzer/binary/machine_code.h"

namespace cerebro {

const CodeUnit kCallOff = 0;
const CallCode kNoOp = {};

uintptr_t CallTarget(uintptr_t) { return 0; }
uintptr_t GotSlot(const hooks::LoadedObject&, uintptr_t) { return 0; }
bool LeadsToLoader(const hooks::LoadedObject&, uintptr_t) { return false; }
void ForEachBranch(const hooks::LoadedObject&, uintptr_t, size_t,
                   absl::FunctionRef<void(uintptr_t, uintptr_t)>) {}
void ForEachDataReference(const hooks::LoadedObject&, uintptr_t, size_t,
                          absl::FunctionRef<void(uintptr_t)>) {}
bool FollowsSystemCall(uintptr_t) { return true; }
std::string JumpCode(uintptr_t, uintptr_t) { return ""; }
std::string MovedStart(uintptr_t, size_t, uintptr_t) { return ""; }
size_t RoomInEmptyFunction(uintptr_t) { return 0; }
uintptr_t ReturnAddressOnEntry(_Unwind_Context*) { return 0; }
void ClearSpareRegisters() {}

std::vector<Instruction> Disassemble(uintptr_t, size_t) { return {}; }
Cases FindCases(const hooks::LoadedObject&, absl::Span<const Instruction>) {
  return {};
}

}  // namespace cerebro

int fuzzer::CallUserCode(uintptr_t first, uintptr_t second,
                         uintptr_t function) {
  return reinterpret_cast<int (*)(uintptr_t, uintptr_t)>(function)(first,
                                                                   second);
}
