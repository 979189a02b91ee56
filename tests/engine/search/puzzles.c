// Each puzzle isolates one technique, and aborts when it is solved. The
// variable PUZZLE names the one to run.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Code that gives the fuzzer no feedback.
#define OPAQUE __attribute__((noinline, no_sanitize("coverage")))
// Inlined into opaque code, these would be opaque too.
#define TRACED __attribute__((noinline))
#define UNOPTIMIZED __attribute__((noinline, optnone))

static volatile int sink;

static uint64_t Read(const uint8_t* data, size_t size) {
  uint64_t value = 0;
  memcpy(&value, data, size);
  return value;
}

static const char* Text(const uint8_t* data, size_t size) {
  static char text[256];
  const size_t length = size < sizeof(text) ? size : sizeof(text) - 1;
  memcpy(text, data, length);
  text[length] = '\0';
  return text;
}

OPAQUE static int Contains(const volatile uint8_t* data, size_t size,
                           const char* word) {
  for (size_t at = 0; at < size; ++at) {
    size_t i = 0;
    while (word[i] != '\0' && at + i < size && data[at + i] == (uint8_t)word[i])
      ++i;
    if (word[i] == '\0') return 1;
  }
  return 0;
}

TRACED static int Magic(const uint8_t* data, size_t size) {
  return size >= 20 && Read(data + 12, 8) == 0x1BADC0DEDEADF00D;
}

TRACED static int BigEndian(const uint8_t* data, size_t size) {
  static volatile uint32_t value;  // Or the compiler would swap the constant.
  if (size < 6) return 0;
  value = __builtin_bswap32(Read(data + 2, 4));
  return value == 0xC3A5E197;
}

TRACED static int Switch(const uint8_t* data, size_t size) {
  if (size < 4) return 0;
  switch (Read(data, 4)) {
    case 0x81726354:
      return sink = 0;
    case 0x9A8B7C6D:
      sink = 2;
      return 0;
    case 0xF1E2D3C4:
      return sink = 1;
    default:
      return 0;
  }
}

TRACED static int Memcmp(const uint8_t* data, size_t size) {
  return size >= 16 && memcmp(data + 4, "\x89\x01secret\xFE\x00\x7F!", 12) == 0;
}

// The text lies in a field of a fixed size.
TRACED static int Strcmp(const uint8_t* data, size_t size) {
  return size == 60 && strcmp(Text(data, size), "open \x01 sesame") == 0;
}

TRACED static int Search(const uint8_t* data, size_t size) {
  return strstr(Text(data, size), "\x02needle\x03") != NULL;
}

TRACED static int Decimal(const uint8_t* data, size_t size) {
  return strtol(Text(data, size), NULL, 10) == 73914628;
}

// The tests share one branch, so none alone shows any progress.
TRACED static int Joint(const uint8_t* data, size_t size) {
  return size >= 16 &&
         ((Read(data, 4) == 0xA1B2C3D4) & (Read(data + 4, 4) == 0xE5F60718) &
          (Read(data + 8, 4) == 0x293A4B5C) &
          (Read(data + 12, 4) == 0x6D7E8F90));
}

OPAQUE static uint32_t Hash(const uint8_t* data, size_t size) {
  uint32_t hash = 7;
  for (size_t i = 0; i < size; ++i) hash = hash * 16777619 ^ data[i];
  return hash;
}

TRACED static int Checksum(const uint8_t* data, size_t size) {
  return size >= 12 && Read(data, 4) == Hash(data + 4, size - 4);
}

TRACED static int Size(const uint8_t* data, size_t size) {
  return data != NULL && size == 3777;
}

// No compare sees the word: only the program's image has it.
TRACED static int ImageWord(const uint8_t* data, size_t size) {
  return Contains(data, size, "xylophone");
}

// Hit counts do not tell a prefix of 8 bytes from one of 15.
UNOPTIMIZED static int ByteLoop(const uint8_t* data, size_t size) {
  if (size < 20) return 0;
  for (int i = 0; i < 20; ++i) {
    if (data[i] != (uint8_t)(i * i * 7 + 131)) return 0;
  }
  return 1;
}

OPAQUE static int IsKey(const uint8_t* data, size_t size, size_t at) {
  return at < size && data[at] == 0x93 + 17 * at;
}
OPAQUE static int IsEnough(size_t length) { return length >= 4; }

// Only hit counts show that the right prefix has grown.
UNOPTIMIZED static int Counter(const uint8_t* data, size_t size) {
  size_t length = 0;
  while (IsKey(data, size, length)) ++length;
  return IsEnough(length);
}

// The halves are in two seeds, and a hash hides them from every hook.
OPAQUE static int HasHash(const uint8_t* data, size_t size, uint32_t hash) {
  for (size_t at = 0; at + 6 <= size; ++at) {
    if (Hash(data + at, 6) == hash) return 1;
  }
  return 0;
}

OPAQUE static uint32_t HashOfHalf(int half) {
  uint8_t bytes[6];
  for (int i = 0; i < 6; ++i) bytes[i] = (uint8_t)('a' + 10 * half + i);
  return Hash(bytes, sizeof(bytes));
}

UNOPTIMIZED static int Splice(const uint8_t* data, size_t size) {
  int halves = 0;
  if (HasHash(data, size, HashOfHalf(0))) ++halves;
  if (HasHash(data, size, HashOfHalf(1))) ++halves;
  return halves == 2;
}

// Needs a word inside brackets that are balanced and deep, with no feedback.
OPAQUE static int Brackets(const uint8_t* data, size_t size) {
  int depth = 0;
  int depth_at_word = 0;
  for (size_t i = 0; i < size && depth >= 0; ++i) {
    depth += (data[i] == '[') - (data[i] == ']');
    if (data[i] == 'w') depth_at_word = depth;
  }
  return depth == 0 && depth_at_word >= 8;
}

// Until the input is coloured, the compared value is all over it.
TRACED static int Haystack(const uint8_t* data, size_t size) {
  return size == 4000 && Read(data + 2345, 4) == 0xD1C2B3A4;
}

OPAQUE static int IsShuffledAlphabet(const uint8_t* data, size_t size) {
  uint32_t letters = 0;
  for (size_t i = 0; i < size; ++i) {
    if (data[i] >= 'a' && data[i] <= 'z') letters |= 1U << (data[i] - 'a');
  }
  return size == 26 && letters == (1U << 26) - 1;
}

#define CASE(n) \
  case n:       \
    sink = n;   \
    break;
#define CASES_4(n) CASE(n) CASE((n) + 1) CASE((n) + 2) CASE((n) + 3)
#define CASES_16(n) \
  CASES_4(n) CASES_4((n) + 4) CASES_4((n) + 8) CASES_4((n) + 12)
#define CASES_64(n) \
  CASES_16(n) CASES_16((n) + 16) CASES_16((n) + 32) CASES_16((n) + 48)

UNOPTIMIZED static void TakeEdge(uint8_t number) {
  switch (number) {
    CASES_64(0) CASES_64(64) CASES_64(128) CASES_64(192) default : break;
  }
}

// Only one rare operator, the swap, finds anything. It has to be used often.
OPAQUE static int Yield(const uint8_t* data, size_t size) {
  static int shuffles;
  static uint32_t last_hash;
  if (!IsShuffledAlphabet(data, size) || Hash(data, size) == last_hash)
    return 0;
  last_hash = Hash(data, size);
  TakeEdge(last_hash * 2654435761U >> 24);
  return ++shuffles == 40000;
}

OPAQUE static int Solves(const char* name, const uint8_t* data, size_t size) {
#define PUZZLE(function)                                       \
  if (Contains((const uint8_t*)name, strlen(name), #function)) \
  return function(data, size)
  PUZZLE(Magic);
  PUZZLE(BigEndian);
  PUZZLE(Switch);
  PUZZLE(Memcmp);
  PUZZLE(Strcmp);
  PUZZLE(Search);
  PUZZLE(Decimal);
  PUZZLE(Joint);
  PUZZLE(Checksum);
  PUZZLE(Size);
  PUZZLE(ImageWord);
  PUZZLE(ByteLoop);
  PUZZLE(Counter);
  PUZZLE(Splice);
  PUZZLE(Brackets);
  PUZZLE(Haystack);
  PUZZLE(Yield);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* name;
  if (name == NULL) name = getenv("PUZZLE");
  if (Solves(name, data, size)) abort();
  return 0;
}
