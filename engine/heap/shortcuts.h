#ifndef CEREBRO_ENGINE_HEAP_SHORTCUTS_H_
#define CEREBRO_ENGINE_HEAP_SHORTCUTS_H_

namespace cerebro::seam {

// Patches what else is slow in ASan: its checks of memcpy and its kin, and its
// work before a longjmp. In a fast run, the usual case takes a shorter way to
// the same result. A function that cannot be patched stays as it is.
void TakeShortcuts();

// For a process that will fork many. After a fork, ASan reads its whole table
// of stacks in the child, with a page fault for each page that is not mapped.
void PrepareForForks();

}  // namespace cerebro::seam

#endif  // CEREBRO_ENGINE_HEAP_SHORTCUTS_H_
