#include "engine/detect/alloc/giving_up.h"

#include <algorithm>
#include <csignal>
#include <vector>

#include "absl/strings/match.h"
#include "engine/detect/symbols.h"
#include "engine/exec/stack_trace.h"

namespace cerebro {
namespace {

constexpr size_t kMaxDepth = 64;
// A message takes a few. After more, the target has carried on.
constexpr uint64_t kCallsOfMessage = 8;

// The innermost frame of the failed call whose function is still running.
const Context::Frame& CheckerOf(const Context& failed,
                                absl::Span<const uintptr_t> stack) {
  for (const Context::Frame& frame : failed.frames) {
    if (frame.function != 0 && std::ranges::any_of(stack, [&](uintptr_t pc) {
          return CodePlace::Of(pc).function == frame.function;
        }))
      return frame;
  }
  return failed.frames.back();
}

bool IsUncaughtException(const CodePlace& place) {
  return absl::StrContains(place.name, "terminate") ||
         place.name == "__cxa_throw" || place.name == "__cxa_rethrow";
}

}  // namespace

const Context::Frame* GivesUp(int signal, const Context& failed,
                              absl::Span<const uintptr_t> failed_stack,
                              uint64_t later_calls, CodeRoles& roles) {
  std::vector<uintptr_t> stack(kMaxDepth);
  stack.resize(fuzzer::Unwind(absl::MakeSpan(stack)));
  if (signal == 0) return &CheckerOf(failed, stack);
  if (signal != SIGABRT && signal != SIGILL && signal != SIGTRAP)
    return nullptr;
  stack.erase(stack.begin(), std::ranges::find(stack, fuzzer::InterruptedPc()));

  // What the program has called to end so; nothing for a trap.
  absl::string_view called;
  for (const uintptr_t pc : stack) {
    const CodePlace place = CodePlace::Of(pc);
    if (IsUncaughtException(place)) return &failed.frames.back();
    if (roles.Of(pc) == CodeRoles::kRuntime) {
      called = place.name.empty() ? "?" : place.name;
      continue;
    }
    // The C++ library aborts for an index out of range.
    if (absl::StrContains(place.name, "__glibcxx_assert_fail") ||
        absl::StrContains(place.name, "__libcpp_verbose_abort"))
      return nullptr;
    if (roles.Of(pc) == CodeRoles::kServant) continue;
    const bool is_assertion = absl::StrContains(called, "__assert");
    // And libc for a corrupted heap or stack.
    if (!is_assertion && !called.empty() && !absl::EndsWith(called, "abort") &&
        !absl::EndsWith(called, "raise") && called != "gsignal")
      return nullptr;
    // A check of the harness's cannot tell an honest error from a wrong result.
    if (roles.Of(pc) == CodeRoles::kHarness) return &failed.frames.back();
    const bool has_made_the_call =
        std::ranges::any_of(failed_stack, [&](uintptr_t it) {
          return CodePlace::Of(it).function == place.function;
        });
    if (later_calls > kCallsOfMessage || (is_assertion && !has_made_the_call))
      return nullptr;
    break;
  }
  return &CheckerOf(failed, stack);
}

}  // namespace cerebro
