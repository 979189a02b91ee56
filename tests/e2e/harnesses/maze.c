// Aborts on an input that starts with "FUZZ". Each byte has a branch of its
// own and is compared through a table, so only coverage leads there.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static volatile uint8_t steps[256] = {['F'] = 1, ['U'] = 2, ['Z'] = 3};

int Maze(const uint8_t* data, size_t size) {
  if (size < 4) return 0;
  if (steps[data[0]] != 1) return 1;
  if (steps[data[1]] != 2) return 2;
  if (steps[data[2]] != 3) return 3;
  if (steps[data[3]] != 3) return 4;
  abort();
}
