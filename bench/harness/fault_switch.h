// Included ahead of each file of a library with planted faults.

#ifndef CEREBRO_BENCH_HARNESS_FAULT_SWITCH_H_
#define CEREBRO_BENCH_HARNESS_FAULT_SWITCH_H_

// These return _Bool, so that branching on them calls no compare hook.
_Bool CerebroFaultIsOn(int fault);
_Bool CerebroNoteCheck(int fault, _Bool guards_when, _Bool outcome);

// Only one form of the check runs, so an engine sees the compares that it would
// see in the library with or without that fault's diff.
#define CEREBRO_FAULT(fault, guards_when, original, weakened) \
  (CerebroFaultIsOn(fault) ? (weakened)                       \
                           : CerebroNoteCheck(fault, guards_when, original))

#endif  // CEREBRO_BENCH_HARNESS_FAULT_SWITCH_H_
