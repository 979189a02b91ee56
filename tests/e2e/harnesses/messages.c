// A parser for the tests of aiming and of the report. A comment in brackets
// names a line for them.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define MAX_NAME 12  // [macro]
#define OPAQUE __attribute__((noinline))

static volatile int sink;
static volatile int level;

static inline int Clamp(int value) {
  return value > 100 ? 100 : value;  // [inlined]
}

static OPAQUE uint64_t Hash(const uint8_t* data, size_t size) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; ++i) {
    hash = (hash ^ data[i]) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  return hash;
}

static OPAQUE void Grant(int right) {
  if (right > 3) {
    sink = 1;  // [deep]
  }
}

static OPAQUE void Revoke(int right) { sink = -right; }

static OPAQUE void Administer(const uint8_t* data) {
  Grant(data[1]);  // [locked]
  Revoke(data[2]);
  sink = 7;
}

static OPAQUE void Trace(int value) {
  sink = value;  // [traced]
  sink = value + 1;
}

OPAQUE void Encode(int value) {
  level = value * 3;  // [unused]
}

static OPAQUE void Name(const uint8_t* data, size_t size) {
  const int kind = 5;     // [folded]
  if (size > MAX_NAME) {  // [use]
    return;
  }
  sink = Clamp(data[0]) + kind;  // [call]
#ifdef NEVER
  sink = 9;  // [disabled]
#endif
  sink = 2;
}

static OPAQUE void Ping(int value) { sink = value; }
static OPAQUE void Pong(int value) {
  sink = ~value;  // [pointer]
}
static void (*const kReplies[])(int) = {Ping, Pong};

// Thousands of features that have nothing to do with the rest.
#define STEP(n) \
  case n:       \
    sink = n;   \
    break;
#define STEPS4(n) STEP(n) STEP((n) + 1) STEP((n) + 2) STEP((n) + 3)
#define STEPS16(n) STEPS4(n) STEPS4((n) + 4) STEPS4((n) + 8) STEPS4((n) + 12)
#define STEPS64(n) \
  STEPS16(n) STEPS16((n) + 16) STEPS16((n) + 32) STEPS16((n) + 48)
static OPAQUE void Noise(const uint8_t* data, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    switch (data[i]) { STEPS64(0) STEPS64(64) STEPS64(128) default : break; }
  }
}

static OPAQUE void Store(const uint8_t* data) {
  if (((data[9] * 251 + data[30]) * 77 & 0x3FF) == 0x1A3) {  // [check]
#ifdef BUGGY
    __builtin_trap();  // [bug]
#endif
    sink = 4;
  }
}

static OPAQUE void SetUp(void) {
  sink = 11;  // [once]
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static int is_set_up;
  if (!is_set_up++) SetUp();
  if (size < 4) return 0;  // [first]
  if (level == 7) {        // [setting]
    Trace(data[0]);
  }
  if (Hash(data, size) == 0x0123456789ABCDEF) {  // [signature]
    Administer(data);
  } else if (data[0] == 'N') {
    Name(data + 1, size - 1);
  } else if (data[0] == 'R') {
    kReplies[data[3] == 0xC8](data[2]);
  } else if (size >= 40 && memcmp(data, "STORE", 5) == 0) {
    Store(data + 5);
  } else {
    Noise(data, size);
  }
  return 0;
}
