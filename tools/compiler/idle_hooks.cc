// Hooks that do nothing, for the instrumented programs of a build that are not
// fuzzers: configure checks, generators and tools. A sanitizer's runtime or an
// engine overrides them.

#include <cstdint>

// Callers pass arguments, which are ignored.
#define CEREBRO_IDLE(name) \
  __attribute__((weak)) void __sanitizer_cov_##name() {}

extern "C" {

__attribute__((weak)) __thread uintptr_t __sancov_lowest_stack;

CEREBRO_IDLE(8bit_counters_init)
CEREBRO_IDLE(cfs_init)
CEREBRO_IDLE(pcs_init)
CEREBRO_IDLE(stack_depth)
CEREBRO_IDLE(trace_cmp1)
CEREBRO_IDLE(trace_cmp2)
CEREBRO_IDLE(trace_cmp4)
CEREBRO_IDLE(trace_cmp8)
CEREBRO_IDLE(trace_cmpd)
CEREBRO_IDLE(trace_cmpf)
CEREBRO_IDLE(trace_const_cmp1)
CEREBRO_IDLE(trace_const_cmp2)
CEREBRO_IDLE(trace_const_cmp4)
CEREBRO_IDLE(trace_const_cmp8)
CEREBRO_IDLE(trace_div4)
CEREBRO_IDLE(trace_div8)
CEREBRO_IDLE(trace_gep)
CEREBRO_IDLE(trace_pc)
CEREBRO_IDLE(trace_pc_guard)
CEREBRO_IDLE(trace_pc_guard_init)
CEREBRO_IDLE(trace_pc_indir)
CEREBRO_IDLE(trace_switch)

}  // extern "C"
