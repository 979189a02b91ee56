#include "engine/exec/throw_site.h"

#include <unwind.h>

#include <algorithm>

#include "engine/base/sanitizer.h"
#include "engine/exec/stack_trace.h"
#include "sancov-hooks/function_entries.h"

// The target's C++ runtime, and not the engine's: the sealing of the archive
// takes the prefix off these names.
extern "C" {
// The unwinder calls through this for each frame, before it unwinds any.
__attribute__((weak, visibility("hidden"))) extern _Unwind_Personality_Fn
    personality asm("cerebro_target_DW.ref.__gxx_personality_v0");
__attribute__((weak)) void cerebro_target___cxa_rethrow();
__attribute__((weak)) void* cerebro_target___cxa_current_exception_type();
}

namespace fuzzer {
namespace {

_Unwind_Personality_Fn real_personality;
// Threads may garble them, which only adds a variant.
uintptr_t pcs[12];
size_t depth;
uint32_t run;

bool IsInRethrow(uintptr_t pc) {
  return cerebro_target___cxa_rethrow != nullptr &&
         _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(pc)) ==
             cerebro_target___cxa_rethrow;
}

_Unwind_Reason_Code Personality(int version, _Unwind_Action actions,
                                _Unwind_Exception_Class kind,
                                _Unwind_Exception* exception,
                                _Unwind_Context* context) {
  const _Unwind_Reason_Code result =
      real_personality(version, actions, kind, exception, context);
  if (result != _URC_HANDLER_FOUND) return result;
  constexpr size_t kRuntimeFrames = 6;
  uintptr_t stack[std::size(pcs)] = {};
  const size_t size = Unwind(absl::MakeSpan(stack));
  const bool is_first = run != cerebro::hooks::run_stamp;
  if (is_first || std::none_of(stack, stack + kRuntimeFrames, IsInRethrow)) {
    std::copy_n(stack, depth = size, pcs);
    run = cerebro::hooks::run_stamp;
  }
  return result;
}

}  // namespace

void NoteThrows() {
  if (&personality == nullptr || personality == Personality) return;
  real_personality = personality;
  personality = Personality;
}

Throw LastThrow() {
  if (run != cerebro::hooks::run_stamp) return {};
  return {{pcs, depth},
          cerebro::CallIfLinked(cerebro_target___cxa_current_exception_type) !=
              nullptr};
}

}  // namespace fuzzer
