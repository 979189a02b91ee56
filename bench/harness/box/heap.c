// Limits the target's memory, and frees what it leaves. The blocks are those of
// the real allocator, so ASan checks them as usual.

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "parts.h"

// Both limits count freed blocks too, so they also end a loop that allocates.
enum { kMaxBytes = 8 << 20, kSlotBits = 16, kMaxBlocks = 1 << (kSlotBits - 1) };

struct Block {
  void* start;
  bool is_live;
};

// A hash table with linear probing, at most half full.
static struct Block slots[1 << kSlotBits];
static struct Block* used_slots[kMaxBlocks];
static size_t used_count, block_count, byte_count;

// Returns the block's slot, or the empty one where it belongs.
static struct Block* Find(const void* start) {
  const uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  size_t index = (uintptr_t)start * golden_ratio >> (64 - kSlotBits);
  while (slots[index].start != NULL && slots[index].start != start) {
    index = (index + 1) % (1 << kSlotBits);
  }
  return &slots[index];
}

static void Charge(size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      bytes > kMaxBytes - byte_count || block_count == kMaxBlocks) {
    BoxEndRun();
  }
  byte_count += bytes;
  ++block_count;
}

static void* Track(void* start) {
  if (start == NULL) return NULL;
  struct Block* slot = Find(start);
  if (slot->start == NULL) used_slots[used_count++] = slot;
  *slot = (struct Block){start, true};
  return start;
}

void* __wrap_malloc(size_t size) {
  Charge(1, size);
  return Track(malloc(size));
}

void* __wrap_calloc(size_t count, size_t size) {
  Charge(count, size);
  return Track(calloc(count, size));
}

void* __wrap_realloc(void* start, size_t size) {
  Charge(1, size);
  struct Block* const old = Find(start);
  void* const moved = realloc(start, size);
  if (moved != NULL || size == 0) old->is_live = false;
  return Track(moved);
}

char* __wrap_strdup(const char* text) {
  Charge(1, strlen(text) + 1);
  return Track(strdup(text));
}

// An unknown or freed block is passed on too, for ASan to report.
void __wrap_free(void* start) {
  Find(start)->is_live = false;
  free(start);
}

void BoxFreeBlocks(void) {
  while (used_count > 0) {
    struct Block* slot = used_slots[--used_count];
    if (slot->is_live) free(slot->start);
    *slot = (struct Block){NULL, false};
  }
  block_count = byte_count = 0;
}
