// What the files of the box ask of each other.

#ifndef BENCH_HARNESS_BOX_PARTS_H_
#define BENCH_HARNESS_BOX_PARTS_H_

#include <stddef.h>
#include <stdint.h>

// Returns to BoxRun().
_Noreturn void BoxEndRun(void);

// Frees the blocks that the run has left.
void BoxFreeBlocks(void);

// `data` must stay valid until the streams are closed.
void BoxOpenStreams(const uint8_t* data, size_t size);
void BoxCloseStreams(void);

// Puts back what the C library remembers for the target.
void BoxResetSystem(void);

#endif  // BENCH_HARNESS_BOX_PARTS_H_
