#ifndef CEREBRO_ENGINE_PROGRAM_STUB_H_
#define CEREBRO_ENGINE_PROGRAM_STUB_H_

#include <cstddef>
#include <cstdint>

#include "engine/base/stub_mark.h"

// What the stub, which cerebro-cc links into a program, and the library, which
// cerebro-run has it load, know of each other.

namespace cerebro::program {

// Holds the library's path.
inline constexpr char kLibraryVariable[] = "CEREBRO_RUN_LIBRARY";
// Holds the scratch folder's, as long as there is fuzzing to be done.
inline constexpr char kScratchVariable[] = "CEREBRO_RUN_SCRATCH";
// A function `void(Stub*, int argc, char** argv)` of the library.
inline constexpr char kEntryPoint[] = "cerebro_run_program";

// The hooks that the stub passes on, without "__sanitizer_". The first announce
// a module.
#define CEREBRO_FOR_EACH_MODULE_HOOK(X) \
  X(cov_8bit_counters_init) X(cov_pcs_init) X(cov_cfs_init)
#define CEREBRO_FOR_EACH_RUN_HOOK(X) \
  X(cov_trace_pc)                    \
  X(cov_trace_pc_indir)              \
  X(cov_trace_switch)                \
  X(cov_trace_cmp1)                  \
  X(cov_trace_cmp2)                  \
  X(cov_trace_cmp4)                  \
  X(cov_trace_cmp8)                  \
  X(cov_trace_const_cmp1)            \
  X(cov_trace_const_cmp2)            \
  X(cov_trace_const_cmp4)            \
  X(cov_trace_const_cmp8)            \
  X(cov_trace_cmpf)                  \
  X(cov_trace_cmpd)                  \
  X(cov_trace_div4)                  \
  X(cov_trace_div8)                  \
  X(cov_trace_gep)                   \
  X(weak_hook_memcmp)                \
  X(weak_hook_strcmp)                \
  X(weak_hook_strncmp)               \
  X(weak_hook_strcasecmp)            \
  X(weak_hook_strncasecmp)           \
  X(weak_hook_strstr)                \
  X(weak_hook_strcasestr)            \
  X(weak_hook_memmem)

// Stands for any of them: a tail call leaves the arguments where they are.
using Hook = void (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t,
                      uintptr_t);
using Constructor = void (*)(int argc, char** argv, char** environment);
using Destructor = void (*)();

// A sanitizer's runtime is linked ahead of the program's first object. These
// places lie between the two.
struct Borders {
  const void* code;
  const void* data;
  const void* bss;
  const void* thread_data;
  const void* thread_bss;
  const Destructor* destructors;
};

struct Stub {
  static constexpr size_t kMaxEarlyCalls = 1024;
  static constexpr size_t kTrampolineBytes = 4096;

  // A module has announced itself before the library was there.
  struct EarlyCall {
    const Hook* hook;
    uintptr_t begin;
    uintptr_t end;
  };

  const char* mark;  // Comes first in every version.

  // These are the library's to set.
#define CEREBRO_FIELD(name) Hook name;
  CEREBRO_FOR_EACH_MODULE_HOOK(CEREBRO_FIELD)
  CEREBRO_FOR_EACH_RUN_HOOK(CEREBRO_FIELD)
#undef CEREBRO_FIELD
  // For __AFL_LOOP(`rounds`). Returns once there is an input.
  void (*await_input)(unsigned rounds);

  int (*main)(int argc, char** argv, char** environment);
  const Constructor* constructors;  // Those that have yet to run.
  const Constructor* constructors_end;
  const Destructor* destructors_end;
  Borders borders;          // Zeros if they are not known.
  const char* trampolines;  // Room in the program's code.
  bool has_afl_loop;
  size_t early_call_count;
  EarlyCall early_calls[kMaxEarlyCalls];
};

}  // namespace cerebro::program

extern "C" {
extern __attribute__((visibility("hidden")))
cerebro::program::Stub cerebro_stub;
__attribute__((weak, visibility("hidden"))) void cerebro_find_borders(
    cerebro::program::Borders* borders);
// Returns 1 while there are inputs.
__attribute__((weak)) int __cerebro_afl_loop(unsigned rounds);
}

#endif  // CEREBRO_ENGINE_PROGRAM_STUB_H_
