// The start and the end of a run.

#include <setjmp.h>
#include <stdlib.h>

#include "box.h"
#include "parts.h"

// Over ten times what any seed takes, and some milliseconds under ASan.
enum { kMaxSteps = 200000 };

// From variables.ld.
extern char box_data_begin[], box_data_end[], box_bss_begin[], box_bss_end[];

static jmp_buf end_of_run;
static size_t steps_left;

void BoxEndRun(void) { longjmp(end_of_run, 1); }

void BoxSpend(size_t steps) {
  if (steps > steps_left) BoxEndRun();
  steps_left -= steps;
}

void __wrap_exit(int status) { BoxEndRun(); }

// ASan's memcpy would object to the red zones between the variables.
__attribute__((no_builtin)) static void Copy(char* restrict to,
                                             const char* restrict from,
                                             size_t size) {
  for (size_t i = 0; i < size; ++i) to[i] = from[i];
}

// Saves the variables the first time, and puts them back from then on.
static void Restore(char** saved, char* begin, const char* end) {
  const size_t size = end - begin;
  if (*saved != NULL) {
    Copy(begin, *saved, size);
    return;
  }
  *saved = malloc(size + 1);
  if (*saved == NULL) abort();
  Copy(*saved, begin, size);
}

void BoxRun(BoxTarget target, const uint8_t* data, size_t size) {
  static char *saved_data, *saved_bss;
  Restore(&saved_data, box_data_begin, box_data_end);
  Restore(&saved_bss, box_bss_begin, box_bss_end);
  steps_left = kMaxSteps;
  BoxOpenStreams(data, size);
  BoxResetSystem();
  if (setjmp(end_of_run) == 0) target(data, size);
  BoxCloseStreams();
  BoxFreeBlocks();
}
