#include "engine/exec/call_sites.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cerebro {
namespace {

constexpr size_t kUnits = std::tuple_size_v<CallCode>;

// Has each running thread of the process fetch its instructions anew.
bool Synchronize() {
  const auto barrier = [](int command) {
    return syscall(SYS_membarrier, command, 0, 0) == 0;
  };
  return kUnits > 1 &&
         (barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) ||
          (barrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) &&
           barrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE)));
}

void WriteTail(uintptr_t call, const CallCode& code) {
  for (size_t i = 1; i < kUnits; ++i)
    WriteCode(call + i * sizeof(CodeUnit), code[i]);
}

// Spelt out, or it would be a call of memcmp() and so of its hook.
bool HasTail(uintptr_t call, const CallCode& code) {
  CodeUnit difference = 0;
  for (size_t i = 1; i < kUnits; ++i)
    difference |= ReadAt<CodeUnit>(call + i * sizeof(CodeUnit)) ^ code[i];
  return difference == 0;
}

}  // namespace

bool OffCall::IsOff() const {
  const auto first = ReadAt<CodeUnit>(address);
  return (first == kNoOp[0] && HasTail(address, kNoOp)) ||
         (first == kCallOff && HasTail(address, original));
}

void MakeNoOps(absl::Span<const OffCall> calls) {
  if (calls.empty() || !Synchronize()) return;
  for (const OffCall& call : calls) WriteTail(call.address, kNoOp);
  Synchronize();
  for (const OffCall& call : calls) WriteCode(call.address, kNoOp[0]);
}

void UndoNoOps(absl::Span<const OffCall> calls) {
  if (calls.empty() || kUnits == 1) return;
  for (const OffCall& call : calls) WriteCode(call.address, kCallOff);
  Synchronize();
  for (const OffCall& call : calls) WriteTail(call.address, call.original);
  Synchronize();
}

}  // namespace cerebro
