#include "engine/exec/stack_trace.h"

#include <unwind.h>

#include <cerrno>
#include <cstddef>

#include "engine/base/log.h"
#include "engine/base/random.h"
#include "engine/exec/sanitizer.h"
#include "sancov-hooks/loaded_object.h"

namespace fuzzer {
namespace {

// A sanitizer's own frames take up to half of these.
constexpr size_t kFingerprintFrames = 24;

struct Stack {
  static constexpr size_t kCapacity = 64;
  uintptr_t pcs[kCapacity];
  size_t size = 0;
};

_Unwind_Reason_Code AddFrame(_Unwind_Context* context, void* argument) {
  Stack& stack = *static_cast<Stack*>(argument);
  const uintptr_t pc = _Unwind_GetIP(context);
  if (pc != 0) stack.pcs[stack.size++] = pc - 1;
  return stack.size < Stack::kCapacity ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void PrintStackTrace() {
  if (__sanitizer_print_stack_trace != nullptr) {
    cerebro::CallIfLinked(__sanitizer_print_stack_trace);
    return;
  }
  Stack stack;
  _Unwind_Backtrace(AddFrame, &stack);
  for (size_t i = 0; i < stack.size; ++i) {
    const cerebro::hooks::LoadedObject object =
        cerebro::hooks::ObjectAt(stack.pcs[i]);
    cerebro::Log("    #%d %#x  (%s+%#x)\n", i, stack.pcs[i],
                 object.is_executable() ? program_invocation_name : object.path,
                 stack.pcs[i] - object.base);
  }
  cerebro::Log("\n");
}

uint64_t StackFingerprint() {
  Stack stack;
  _Unwind_Backtrace(AddFrame, &stack);
  uint64_t fingerprint = 0;
  for (size_t i = 0; i < stack.size && i < kFingerprintFrames; ++i) {
    const uintptr_t pc = stack.pcs[i];
    fingerprint =
        cerebro::Mix(fingerprint + pc - cerebro::hooks::ObjectAt(pc).base + 1,
                     0x9E3779B97F4A7C15);
  }
  return fingerprint | 1;
}

}  // namespace fuzzer
