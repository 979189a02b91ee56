#include "engine/exec/stack_trace.h"

#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/log.h"
#include "engine/base/random.h"
#include "engine/base/sanitizer.h"
#include "sancov-hooks/loaded_object.h"

namespace fuzzer {
namespace {

constexpr size_t kMaxDepth = 256;  // As the sanitizers'.

struct Stack {
  absl::Span<uintptr_t> pcs;
  uintptr_t* stack_pointers = nullptr;
  size_t size = 0;
  uintptr_t interrupted = 0;
  int signal_depth = 0;
};

_Unwind_Reason_Code AddFrame(_Unwind_Context* context, void* argument) {
  Stack& stack = *static_cast<Stack*>(argument);
  int is_interrupted = 0;
  uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted);
  const bool is_exact = is_interrupted != 0 && pc != 0;
  if (is_interrupted != 0 && pc == 0)
    pc = cerebro::ReturnAddressOnEntry(context);
  if (pc == 0) return _URC_END_OF_STACK;
  if (!is_exact) pc -= sizeof(cerebro::CodeUnit);
  if (is_interrupted != 0 && stack.interrupted == 0) stack.interrupted = pc;
  stack.signal_depth += is_interrupted;
  if (stack.stack_pointers != nullptr)
    stack.stack_pointers[stack.size] = _Unwind_GetCFA(context);
  stack.pcs[stack.size++] = pc;
  return stack.size < stack.pcs.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

Stack Walk(absl::Span<uintptr_t> room, uintptr_t* stack_pointers = nullptr) {
  Stack stack = {room, stack_pointers};
  _Unwind_Backtrace(AddFrame, &stack);
  return stack;
}

// That unwinder follows frame pointers, and ends at the engine's handler.
bool SanitizerUnwindsFast() {
  const char* const all[] = {getenv("ASAN_OPTIONS"), getenv("LSAN_OPTIONS"),
                             getenv("MSAN_OPTIONS"), getenv("UBSAN_OPTIONS"),
                             cerebro::CallIfLinked(__asan_default_options)};
  return std::any_of(std::begin(all), std::end(all), [](const char* text) {
    const absl::string_view options = absl::NullSafeStringView(text);
    return absl::StrContains(options, "fast_unwind_on_fatal=1") ||
           absl::StrContains(options, "fast_unwind_on_fatal=true");
  });
}

}  // namespace

size_t Unwind(absl::Span<uintptr_t> pcs, uintptr_t* stack_pointers) {
  return Walk(pcs, stack_pointers).size;
}

void FormatStackTrace(LineWriter write) {
  uintptr_t pcs[kMaxDepth];
  FormatStack({pcs, Unwind(absl::MakeSpan(pcs))}, write);
}

void FormatStack(absl::Span<const uintptr_t> pcs, LineWriter write) {
  // Not on the stack, of which a handler has little.
  static char names[8192];
  static char line[2048];
  int number = 0;
  for (uintptr_t pc : pcs) {
    const cerebro::hooks::LoadedObject object = cerebro::hooks::ObjectAt(pc);
    std::fill(std::begin(names), std::end(names), '\0');
    if (__sanitizer_symbolize_pc == nullptr) {
      absl::SNPrintF(
          names, sizeof(names) - 1, " (%s+%#x)",
          object.is_executable() ? program_invocation_name : object.path,
          pc - object.base);
    }
    // It steps back from a return address, and gives each inlined function.
    cerebro::CallIfLinked(
        __sanitizer_symbolize_pc,
        reinterpret_cast<void*>(pc + sizeof(cerebro::CodeUnit)), "%F %L", names,
        sizeof(names) - 2);
    for (absl::string_view name = names; !name.empty(); name = name.end() + 1) {
      absl::SNPrintF(line, sizeof(line), "    #%d %#x %.1900s\n", number++, pc,
                     name);
      write(line);
    }
  }
  write("\n");
}

void PrintStackTrace(bool is_exact) {
  if (!is_exact && __sanitizer_print_stack_trace != nullptr &&
      !SanitizerUnwindsFast()) {
    cerebro::CallIfLinked(__sanitizer_print_stack_trace);
  } else {
    FormatStackTrace([](absl::string_view line) { cerebro::LogText(line); });
  }
}

uintptr_t InterruptedPc() {
  uintptr_t pcs[kMaxDepth];
  return Walk(absl::MakeSpan(pcs)).interrupted;
}

int SignalDepth() {
  uintptr_t pcs[kMaxDepth];
  return Walk(absl::MakeSpan(pcs)).signal_depth;
}

uint64_t Fingerprint(absl::Span<const uintptr_t> pcs) {
  uint64_t hash = pcs.size() == kMaxDepth;  // It may have overflowed.
  for (const uintptr_t* at = pcs.begin(); at != pcs.end(); ++at) {
    if (at != pcs.begin() && at[-1] == *at) continue;
    hash = cerebro::Mix(hash + *at - cerebro::hooks::ObjectAt(*at).base + 1,
                        0x9E3779B97F4A7C15);
    if (std::find(pcs.begin(), at, *at) != at) break;
  }
  return hash;
}

uint64_t StackFingerprint() {
  uintptr_t pcs[kMaxDepth];
  return Fingerprint({pcs, Unwind(absl::MakeSpan(pcs))});
}

}  // namespace fuzzer
