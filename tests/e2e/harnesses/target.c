// The main harness. Its only coverage is which of the letters a to h an input
// holds. The input "do:A,B" does those of actions.c, and so do these variables:
//
//   AT_LOAD, AT_INIT  in a constructor; in LLVMFuzzerInitialize
//   EACH_RUN          for every input
//   ON_BUG            for an input that starts with "BUG"
//
// More variables:
//
//   ADD_FLAG  LLVMFuzzerInitialize adds it to the arguments
//   TRACE     prints each input in hexadecimal on standard output
//   WIDE      a hash of the input sets one of many extra counters
//   REJECT    returns -1 for an input with the letter h

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNSEEN __attribute__((no_sanitize("coverage"), noinline))
#define LETTER(name) \
  __attribute__((noinline)) void letter_##name(void) { sink = __LINE__; }

void Act(const char* names, size_t length, const uint8_t* data, size_t size);

static volatile int sink;
__attribute__((section("__libfuzzer_extra_counters"),
               used)) static uint8_t extra_counters[4096];

LETTER(a)
LETTER(b)
LETTER(c)
LETTER(d)
LETTER(e)
LETTER(f)
LETTER(g)
LETTER(h)

__attribute__((noinline)) int IsBug(const uint8_t* data, size_t size) {
  return size >= 3 && data[0] == 'B' && data[1] == 'U' && data[2] == 'G';
}

UNSEEN static void ActOn(const char* variable, const uint8_t* data,
                         size_t size) {
  const char* names = getenv(variable);
  if (names != NULL) Act(names, strlen(names), data, size);
}

UNSEEN __attribute__((constructor)) static void Load(void) {
  ActOn("AT_LOAD", NULL, 0);
}

UNSEEN int LLVMFuzzerInitialize(int* argc, char*** argv) {
  static char* arguments[64];
  ActOn("AT_INIT", NULL, 0);
  if (getenv("ADD_FLAG") != NULL) {
    memcpy(arguments, *argv, *argc * sizeof(char*));
    arguments[(*argc)++] = getenv("ADD_FLAG");
    *argv = arguments;
  }
  return 5;  // Ignored.
}

UNSEEN int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static void (*const kLetters[])(void) = {letter_a, letter_b, letter_c,
                                           letter_d, letter_e, letter_f,
                                           letter_g, letter_h};
  if (data == NULL) abort();
  if (getenv("TRACE") != NULL) {
    for (size_t i = 0; i < size; ++i) printf("%02x", data[i]);
    puts("");
    fflush(stdout);
  }
  ActOn("EACH_RUN", data, size);
  if (size > 3 && data[0] == 'd' && data[1] == 'o' && data[2] == ':') {
    Act((const char*)data + 3, size - 3, data, size);
    return 0;
  }
  if (getenv("ON_BUG") != NULL && IsBug(data, size)) {
    ActOn("ON_BUG", data, size);
  }
  unsigned letters = 0;
  uint32_t hash = 0;
  for (size_t i = 0; i < size; ++i) {
    if (data[i] >= 'a' && data[i] <= 'h') letters |= 1u << (data[i] - 'a');
    hash = (hash + data[i] + 1) * 0x9E3779B1u;
  }
  for (int i = 0; i < 8; ++i) {
    if (letters >> i & 1) kLetters[i]();
  }
  if (getenv("WIDE") != NULL) extra_counters[hash >> 20] = 1;
  return getenv("REJECT") != NULL && (letters & 0x80) != 0 ? -1 : 0;
}
