#ifndef CEREBRO_ENGINE_BASE_SANITIZER_H_
#define CEREBRO_ENGINE_BASE_SANITIZER_H_

#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

// The parts of the sanitizer and profile runtimes that the engine uses, all
// optional.

extern "C" {
#define CEREBRO_OPTIONAL __attribute__((weak, visibility("default")))
CEREBRO_OPTIONAL void __sanitizer_set_death_callback(void (*)());
CEREBRO_OPTIONAL int __sanitizer_acquire_crash_state();
CEREBRO_OPTIONAL void __sanitizer_print_stack_trace();
CEREBRO_OPTIONAL void __sanitizer_print_memory_profile(size_t, size_t);
CEREBRO_OPTIONAL void __sanitizer_symbolize_pc(void*, const char*, char*,
                                               size_t);
CEREBRO_OPTIONAL void __sanitizer_set_report_fd(void*);
CEREBRO_OPTIONAL const char* __sanitizer_get_report_path();
CEREBRO_OPTIONAL void __sanitizer_on_print(const char*);
CEREBRO_OPTIONAL void __sanitizer_purge_allocator();
CEREBRO_OPTIONAL size_t __sanitizer_get_heap_size();
CEREBRO_OPTIONAL size_t __sanitizer_get_current_allocated_bytes();
CEREBRO_OPTIONAL int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, size_t), void (*)(const volatile void*));
CEREBRO_OPTIONAL void __sanitizer_malloc_hook(const volatile void*, size_t);
CEREBRO_OPTIONAL void __sanitizer_free_hook(const volatile void*);
CEREBRO_OPTIONAL void* __interceptor_malloc(size_t);
CEREBRO_OPTIONAL void __interceptor_free(void*);
CEREBRO_OPTIONAL extern int __asan_option_detect_stack_use_after_return;
CEREBRO_OPTIONAL const char* __asan_default_options();
CEREBRO_OPTIONAL void __asan_get_shadow_mapping(size_t*, size_t*);
CEREBRO_OPTIONAL void __asan_set_error_report_callback(void (*)(const char*));
CEREBRO_OPTIONAL int __asan_report_present();
CEREBRO_OPTIONAL void* __asan_get_report_address();
CEREBRO_OPTIONAL const char* __asan_get_report_description();
CEREBRO_OPTIONAL size_t __asan_get_alloc_stack(void*, void**, size_t, int*);
CEREBRO_OPTIONAL const char* __asan_locate_address(void*, char*, size_t, void**,
                                                   size_t*);
CEREBRO_OPTIONAL void __tsan_acquire(void*);
CEREBRO_OPTIONAL const char* __lsan_default_options();
CEREBRO_OPTIONAL const char* __lsan_default_suppressions();
CEREBRO_OPTIONAL void __lsan_enable();
CEREBRO_OPTIONAL void __lsan_disable();
CEREBRO_OPTIONAL int __lsan_do_recoverable_leak_check();
CEREBRO_OPTIONAL void __msan_unpoison(const volatile void*, size_t);
CEREBRO_OPTIONAL void __msan_unpoison_param(size_t);
CEREBRO_OPTIONAL void __msan_scoped_disable_interceptor_checks();
CEREBRO_OPTIONAL void __msan_scoped_enable_interceptor_checks();
CEREBRO_OPTIONAL void __llvm_profile_initialize_file();
CEREBRO_OPTIONAL int __llvm_profile_write_file();
CEREBRO_OPTIONAL void __gcov_dump();
#undef CEREBRO_OPTIONAL
}

namespace cerebro {

// Calls `function` if it is linked in, and otherwise returns zero. The call is
// indirect, since OSS-Fuzz tells a build's sanitizer by counting direct ones.
template <typename Result, typename... Parameters, typename... Arguments>
inline Result CallIfLinked(Result (*function)(Parameters...),
                           Arguments... arguments) {
  asm("" : "+r"(function));
  return function != nullptr ? function(arguments...) : Result();
}

// Like _exit(), which a sanitizer intercepts to run checks of its own.
[[noreturn]] inline void ExitNow(int code) {
  for (;;) syscall(SYS_exit_group, code);
}

// Whether workers are forked without the handlers of pthread_atfork(). ASan's
// map megabytes, which makes each later fork slow.
inline bool skips_fork_handlers;

// True under ASan, LSan, MSan and TSan, but not UBSan.
inline bool SanitizerOwnsHeap() { return __sanitizer_get_heap_size != nullptr; }

// What the program or the environment has set an option of ASan's to, or else
// `otherwise`. A text counts as 1.
int64_t AsanOption(absl::string_view name, int64_t otherwise);

// Zeroes the stack below the caller. What a set-up has left there would stay in
// the gaps of lasting frames, where LeakSanitizer may take it for a pointer
// into a large block.
[[gnu::noinline]] inline void ClearStack() {
  volatile uintptr_t words[4096];
  for (volatile uintptr_t& word : words) word = 0;
}

// MSan does not see what the engine initialises, so it must not check what the
// engine hands to libc. The switch is per thread, and nests.
inline void EnterEngineCode() {
  CallIfLinked(__msan_scoped_disable_interceptor_checks);
}
inline void LeaveEngineCode() {
  CallIfLinked(__msan_scoped_enable_interceptor_checks);
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_SANITIZER_H_
