// Runs code that was written to run once, many times in one process.
//
// Each run starts from the same variables and an empty heap. The only file is
// "input", which is also on stdin, and output goes nowhere. The build sends the
// target's calls of NAME to __wrap_NAME wherever this folder defines that, and
// refuses any other call that is not known to stay inside the process.
//
// The box is not instrumented, and is for one thread.

#ifndef BENCH_HARNESS_BOX_BOX_H_
#define BENCH_HARNESS_BOX_BOX_H_

#include <stddef.h>
#include <stdint.h>

typedef void (*BoxTarget)(const uint8_t* data, size_t size);

// Calls `target`, and cleans up after it. exit(), too much memory or too many
// steps end the run early, which is no failure.
void BoxRun(BoxTarget target, const uint8_t* data, size_t size);

// Ends the run if it has used up its steps. Input and output spend them too.
void BoxSpend(size_t steps);

#endif  // BENCH_HARNESS_BOX_BOX_H_
