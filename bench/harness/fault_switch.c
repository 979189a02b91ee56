// The switches of the planted faults. It is not instrumented.
//
// CEREBRO_FAULTS names a file with three bytes for each fault. The first turns
// it on. The fuzzer sets the second when the check runs, and the third when the
// intact check does what the fault would undo. Without the variable all are
// off.

#include "fault_switch.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  uint8_t is_on, has_run, has_guarded;
} Switch;

static volatile Switch* switches;

__attribute__((constructor(101))) static void MapSwitches(void) {
  const char* path = getenv("CEREBRO_FAULTS");
  if (path == NULL) return;
  const int file = open(path, O_RDWR);
  if (file < 0) abort();
  switches = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE,
                  MAP_SHARED, file, 0);
  if (switches == MAP_FAILED) abort();
  close(file);
}

_Bool CerebroFaultIsOn(int fault) {
  if (switches == NULL) return 0;
  if (!switches[fault].has_run) switches[fault].has_run = 1;
  return switches[fault].is_on;
}

_Bool CerebroNoteCheck(int fault, _Bool guards_when, _Bool outcome) {
  if (switches != NULL && outcome == guards_when)
    switches[fault].has_guarded = 1;
  return outcome;
}
