#include "engine/program/main_call.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/strings/match.h"
#include "analyzer/binary/machine_code.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/runtime_patches.h"
#include "engine/feedback/coverage_map.h"
#include "sancov-hooks/modules.h"

// See exec/crash_handlers.h for the namespace.
namespace fuzzer {
namespace {

using cerebro::CallIfLinked;
using cerebro::program::is_in_main;

// A list of strings that the program may change, as getopt() and strtok() do.
class Strings {
 public:
  explicit Strings(const std::vector<std::string>& strings) {
    for (const std::string& it : strings)
      first_text_.append(it.c_str(), it.size() + 1);
    text_ = first_text_;
    char* at = text_.data();
    for (const std::string& it : strings)
      first_list_.push_back(std::exchange(at, at + it.size() + 1));
    first_list_.push_back(nullptr);
    list_ = first_list_;
  }

  int count() const { return static_cast<int>(list_.size()) - 1; }
  char** Renew() {
    std::ranges::copy(first_text_, text_.begin());
    std::ranges::copy(first_list_, list_.begin());
    CallIfLinked(__msan_unpoison, text_.data(), text_.size());
    CallIfLinked(__msan_unpoison, list_.data(), list_.size() * sizeof(char*));
    return list_.data();
  }

 private:
  std::string first_text_;
  std::string text_;
  std::vector<char*> first_list_;
  std::vector<char*> list_;
};

const cerebro::program::Stub* stub;
Strings* arguments;
Strings* environment;
void (*on_end)(int);
uintptr_t stack_top;
bool had_fake_stack;

[[noreturn]] void OnRawExit(int code) {
  if (is_in_main) on_end(code);
  cerebro::ExitNow(code);
}

void FlushAndEnd(int code, void*) {
  fflush(nullptr);
  on_end(code);
}

// exit() has run the program's handlers by now. Those of the libraries and of
// the sanitizer would follow, but their owners live on.
void AfterExitHandlers(int code, void*) {
  on_exit(FlushAndEnd, nullptr);  // A destructor may call exit() again.
  if (const auto* const border = stub->borders.destructors) {
    for (const auto* it = stub->destructors_end; --it > border;) (*it)();
  }
  FlushAndEnd(code, nullptr);
}

// ASan's fake stack, which has leftovers of its own, is switched off.
[[gnu::noinline]] void CleanStack() {
  volatile uintptr_t words[(size_t{1} << 20) / sizeof(uintptr_t)];
  for (volatile uintptr_t& word : words) word = 0;
  if (&__asan_option_detect_stack_use_after_return != nullptr)
    had_fake_stack =
        std::exchange(__asan_option_detect_stack_use_after_return, 0) != 0;
}

void RunProgram() {
  stack_top = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  cerebro::program::ResetStackDepth();
  char** const argv = arguments->Renew();
  environ = environment->Renew();
  on_exit(AfterExitHandlers, nullptr);
  for (const auto* it = stub->constructors; it != stub->constructors_end;
       ++it) {
    CallIfLinked(__msan_unpoison_param, 3);
    (*it)(arguments->count(), argv, environ);
  }
  CallIfLinked(__msan_unpoison_param, 3);
  errno = 0;
  exit(stub->main(arguments->count(), argv, environ));
}

}  // namespace
}  // namespace fuzzer

namespace cerebro::program {

bool is_in_main;

void PrepareMain(const Stub& stub, const std::vector<std::string>& arguments,
                 const std::vector<std::string>& environment,
                 bool patches_libc) {
  fuzzer::stub = &stub;
  fuzzer::arguments = new fuzzer::Strings(arguments);
  fuzzer::environment = new fuzzer::Strings(environment);
  program_invocation_name = (new std::string(arguments[0]))->data();
  program_invocation_short_name =
      program_invocation_name + (arguments[0].rfind('/') + 1);
  if (patches_libc) ReplaceRawExit(fuzzer::OnRawExit);
}

void CallMain(void (*on_end)(int), bool has_clean_stack) {
  if (has_clean_stack) fuzzer::CleanStack();
  fuzzer::on_end = on_end;
  is_in_main = true;
  fuzzer::CallUserCode(0, 0, reinterpret_cast<uintptr_t>(fuzzer::RunProgram));
  __builtin_unreachable();
}

void LeaveMain() {
  is_in_main = false;
  if (std::exchange(fuzzer::had_fake_stack, false))
    __asan_option_detect_stack_use_after_return = 1;
}

size_t StackDepth() { return fuzzer::stack_top - __sancov_lowest_stack; }

void ResetStackDepth() {
  __sancov_lowest_stack =
      fuzzer::stack_top - CoverageMap::kShallowStackBytes / 2;
}

std::vector<std::string> EnvironmentFor(const std::string& work_folder) {
  std::vector<std::string> settings = {"PWD=" + work_folder,
                                       "TMPDIR=" + work_folder};
  for (char** it = environ; *it != nullptr; ++it) {
    if (std::ranges::none_of(
            std::array{"PWD=", "TMPDIR=", "CEREBRO_RUN_"},
            [&](const char* start) { return absl::StartsWith(*it, start); }))
      settings.emplace_back(*it);
  }
  return settings;
}

}  // namespace cerebro::program
