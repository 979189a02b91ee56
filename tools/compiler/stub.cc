// What cerebro-cc links into a program that is no fuzzer. Its hooks do nothing,
// unless cerebro-run has started the program: then it loads the engine, and
// passes them on.
//
// All of libc is optional here, so that any link succeeds.

#include "engine/program/stub.h"

using cerebro::program::Constructor;
using cerebro::program::Destructor;
using cerebro::program::Hook;
using cerebro::program::Stub;

#define CEREBRO_OPTIONAL __attribute__((weak))
#define CEREBRO_HIDDEN __attribute__((visibility("hidden")))

extern "C" {

CEREBRO_OPTIONAL char* secure_getenv(const char* name);
CEREBRO_OPTIONAL void* dlopen(const char* path, int flags);
CEREBRO_OPTIONAL void* dlsym(void* library, const char* name);
CEREBRO_OPTIONAL char* dlerror();
CEREBRO_OPTIONAL int dprintf(int descriptor, const char* format, ...);
CEREBRO_OPTIONAL void _exit(int code);
CEREBRO_OPTIONAL int program_main(int, char**, char**) asm("main");
extern CEREBRO_HIDDEN Constructor __init_array_end[];
extern CEREBRO_HIDDEN Destructor __fini_array_end[];
extern CEREBRO_HIDDEN const char cerebro_stub_trampolines[];

Stub cerebro_stub;
CEREBRO_OPTIONAL __thread uintptr_t __sancov_lowest_stack;

// They are not weak, or a sanitizer's empty ones would win. An engine that is
// linked in keeps this whole file out.
#define CEREBRO_PASS_ON(name)                                                 \
  void __sanitizer_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, \
                          uintptr_t e, uintptr_t f) {                         \
    if (const Hook hook = cerebro_stub.name) hook(a, b, c, d, e, f);          \
  }
CEREBRO_FOR_EACH_RUN_HOOK(CEREBRO_PASS_ON)

#define CEREBRO_PASS_ON_OR_KEEP(name)                                       \
  void __sanitizer_##name(uintptr_t begin, uintptr_t end) {                 \
    Stub& stub = cerebro_stub;                                              \
    if (stub.name != nullptr) return stub.name(begin, end, 0, 0, 0, 0);     \
    if (stub.early_call_count < Stub::kMaxEarlyCalls)                       \
      stub.early_calls[stub.early_call_count++] = {&stub.name, begin, end}; \
  }
CEREBRO_FOR_EACH_MODULE_HOOK(CEREBRO_PASS_ON_OR_KEEP)

// For instrumentation that cerebro-cc does not ask for.
CEREBRO_OPTIONAL void __sanitizer_cov_stack_depth() {}
CEREBRO_OPTIONAL void __sanitizer_cov_trace_pc_guard() {}
CEREBRO_OPTIONAL void __sanitizer_cov_trace_pc_guard_init() {}

}  // extern "C"

static_assert(Stub::kTrampolineBytes == 4096);
asm(R"(
  .pushsection .text.cerebro_stub_trampolines, "ax", %progbits
  .p2align 5
cerebro_stub_trampolines:
  .space 4096
  .popsection
)");

namespace {

void Start(int argc, char** argv, char**);

// After the constructors of the sanitizers and of the instrumentation, and
// before any of the program's.
__attribute__((section(".init_array.00100"), used)) Constructor start = Start;

void Start(int argc, char** argv, char**) {
  constexpr int kBindNow = 2;
  const char* const path =
      secure_getenv != nullptr
          ? secure_getenv(cerebro::program::kLibraryVariable)
          : nullptr;
  if (path == nullptr) return;
  void* const library = dlopen != nullptr ? dlopen(path, kBindNow) : nullptr;
  void* const entry = library != nullptr
                          ? dlsym(library, cerebro::program::kEntryPoint)
                          : nullptr;
  if (entry == nullptr) {
    dprintf(2, "ERROR: the program cannot load the engine: %s\n",
            dlerror != nullptr ? dlerror() : "it is linked without libdl");
    _exit(1);
  }
  Stub& stub = cerebro_stub;
  stub.mark = cerebro::kStubMark;
  stub.main = program_main;
  stub.constructors = &start + 1;
  stub.constructors_end = __init_array_end;
  stub.destructors_end = __fini_array_end;
  if (cerebro_find_borders != nullptr) cerebro_find_borders(&stub.borders);
  stub.trampolines = cerebro_stub_trampolines;
  stub.has_afl_loop = __cerebro_afl_loop != nullptr;
  reinterpret_cast<void (*)(Stub*, int, char**)>(entry)(&stub, argc, argv);
}

}  // namespace
