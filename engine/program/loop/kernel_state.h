#ifndef CEREBRO_ENGINE_PROGRAM_LOOP_KERNEL_STATE_H_
#define CEREBRO_ENGINE_PROGRAM_LOOP_KERNEL_STATE_H_

// What a run of the program changes in the kernel's view of this process, other
// than descriptors. It patches libc.

namespace cerebro::program {

// From now on notes the program's mappings and signal handlers. Where it is
// about to do what cannot be undone, calls `give_up` with the words for that,
// which must not return. Returns false if libc cannot be patched.
bool WatchKernelState(void (*give_up)(const char* deed));

// Undoes those, and puts back the mask of signals, their stack, the alarm and
// the umask.
void RestoreKernelState();

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LOOP_KERNEL_STATE_H_
