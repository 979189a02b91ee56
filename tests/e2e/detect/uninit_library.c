// Code that reads unwritten memory, or only seems to.

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "library.h"

struct Header {
  int kind;
  char tag;
  int flags;
  char* name;
};

static volatile int sink;
static void* (*volatile allocate)(size_t) = malloc;

NOINLINE static void Parse(const char* text, struct Header* header) {
  header->kind = 1;
  header->tag = text[0];
#if !FIXED
  if (text[0] != 'U')
#endif
    header->flags = 0;
  if (text[0] != 'P') header->name = NULL;
}

NOINLINE static void Act(const struct Header* header) {
  if (header->flags > 100) ++sink;
}

NOINLINE static void ActOnName(const struct Header* header) {
  if (header->name != NULL) ++sink;
}

CASE(OnHeap) {
  struct Header* header = allocate(sizeof(*header));
  Parse(text, header);
  Act(header);
  ActOnName(header);
  free(header);
  return 0;
}

CASE(OnStack) {
  struct Header header;
  Parse(text, &header);
  Act(&header);
  return 0;
}

CASE(InArray) {
  char letters[16];
  char* volatile pointer = letters;
  memset(pointer, 'x', 7);
  if (pointer[7] == 'A') ++sink;
  return 0;
}

CASE(BehindRealloc) {
  char* block = realloc(calloc(1, 100), 300);
  if (((volatile char*)block)[200] == 'A') ++sink;
  free(block);
  return 0;
}

CASE(InResult) {
  uint8_t* block = allocate(8);
  memset(block, 0, 5);
  memcpy(result, block, 6);
  free(block);
  return 0;
}

CASE(AsIndex) {
  static char* const kTexts[256] = {
      [0] = "a", [0xBE] = "b", [1] = "c", ['A'] = "d"};
  uint8_t* block = allocate(1 << 20);
  sink = *(volatile uint8_t*)kTexts[block[9000]];
  free(block);
  return 0;
}

// Copies padding and unwritten fields, and has a cache.
CASE(Sound) {
  static int is_ready;
  if (!is_ready) is_ready = ++sink > 0;
  struct Header* header = allocate(2 * sizeof(*header));
  Parse(text, header);
  memcpy(header + 1, header, sizeof(*header));
  result[0] = header[1].tag;
  free(header);
  return 0;
}

CASE(Unstable) {
  uint8_t random = 0;
  if (getrandom(&random, 1, 0) == 1 && random % 2 == 0) ++sink;
  return 0;
}

CASE(CountsRuns) {
  static int runs;
  if (++runs % 3 == 0) ++sink;
  return 0;
}

const struct Case kCases[] = {
    ROW(OnHeap),     ROW(OnStack), ROW(InArray), ROW(BehindRealloc),
    ROW(InResult),   ROW(AsIndex), ROW(Sound),   ROW(Unstable),
    ROW(CountsRuns), {NULL, NULL}};
