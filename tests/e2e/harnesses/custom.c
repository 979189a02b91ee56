// A harness with its own main(), mutator and cross-over. An input is a payload
// and then its checksum, and the target exits on any other that is generated.
// MUTATOR=crash, oversize, hang or decline makes the mutator misbehave, and
// CROSSED makes an input from the cross-over the bug.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerRunDriver(int* argc, char*** argv,
                        int (*target)(const uint8_t*, size_t));
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t limit);

static const char kCrossed[] = "\x01\x02 made by the cross-over";
static volatile int sink;

static uint8_t Checksum(const uint8_t* data, size_t size) {
  uint8_t sum = '\n';
  for (size_t i = 0; i < size; ++i) sum = sum * 31 + data[i];
  return sum;
}

int LLVMFuzzerInitialize(int* argc, char*** argv) {
  fputs("initialized\n", stderr);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t limit,
                               unsigned seed) {
  const char* fault = getenv("MUTATOR") != NULL ? getenv("MUTATOR") : "";
  if (fault[0] == 'c') abort();
  if (fault[0] == 'o') return limit + 1;
  if (fault[0] == 'h') pause();
  if (fault[0] == 'd' || limit < 2 || seed % 7 == 0) return 0;
  size = LLVMFuzzerMutate(data, size > 0 ? size - 1 : 0, limit - 1);
  data[size] = Checksum(data, size);
  return size + 1;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                 const uint8_t* second, size_t second_size,
                                 uint8_t* out, size_t limit, unsigned seed) {
  if (Checksum(first, first_size) == Checksum(second, second_size)) sink = 1;
  if (getenv("CROSSED") == NULL || limit < sizeof(kCrossed)) return 0;
  memcpy(out, kCrossed, sizeof(kCrossed) - 1);
  out[sizeof(kCrossed) - 1] = Checksum(out, sizeof(kCrossed) - 1);
  return sizeof(kCrossed);
}

static int Target(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  if (data[size - 1] != Checksum(data, size - 1)) exit(0);
  if (getenv("CROSSED") != NULL) {
    if (size == sizeof(kCrossed) && data[0] == 1 && data[1] == 2 &&
        Checksum(data, size - 1) ==
            Checksum((const uint8_t*)kCrossed, size - 1)) {
      abort();
    }
  } else if (size > 2 && data[0] == 'O') {
    sink = 2;
    if (data[1] == 'K') abort();
  }
  return 0;
}

int main(int argc, char** argv) {
  LLVMFuzzerRunDriver(&argc, &argv, Target);
  fputs("the driver returned\n", stderr);
  return 3;
}
