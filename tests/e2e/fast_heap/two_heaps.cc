// Each input seeds a sequence of allocations and frees. It is made on the fast
// heap, and by another thread on ASan's. Where ASan's objects to an access, the
// fast one has to; where it does not, neither may.

#include <malloc.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "witness.h"

// NOLINTBEGIN: it looks at freed blocks on purpose.
namespace {

enum Way { kMalloc, kCalloc, kNew, kNewArray, kAligned, kRealloc, kFree };

struct Block {
  char* bytes;
  size_t size;
  Way way;
  bool is_live;
};

// What a block has shown, after each step that has touched it and at the end.
struct Look {
  size_t size;
  std::vector<bool> objections;
  std::vector<char> contents;
};

size_t fast_blocks;
std::vector<Block> last_run;

void Require(bool holds, const char* what, size_t size) {
  if (holds) return;
  fprintf(stderr, "%s, in a block of %zu bytes\n", what, size);
  abort();
}

bool Objects(const char* address) {
  if (__asan_address_is_poisoned(address) != 0) return true;
  static int ends[2];
  static const int is_open = pipe(ends);
  char byte = is_open;
  return syscall(SYS_write, ends[1], address, 1) != 1 ||
         syscall(SYS_read, ends[0], &byte, 1) != 1;
}

// ASan's on the left. On the right it has the next block's, which may be half.
long RedZone(size_t size) {
  long zone = 16;
  for (size_t most : {48, 96, 448, 3968, 16128, 32256, 64512}) {
    if (size > most) zone *= 2;
  }
  return zone;
}

Look LookAt(const Block& block, std::mt19937& random) {
  const long size = block.size;
  const long left = RedZone(size);
  const long right = std::max(16L, left / 2);
  Look look = {block.size};
  for (long at : {-left, -16L, -9L, -1L, 0L, size - 1, size, size + 7,
                  size + right - 1, long(random() % size),
                  size + long(random() % right), -1 - long(random() % left)}) {
    const bool objects = at >= 0 && at < size
                             ? __asan_address_is_poisoned(block.bytes + at) != 0
                             : Objects(block.bytes + at);
    look.objections.push_back(objects);
    // The rest of a new block is whatever was there.
    if (!objects && (at < 4096 || block.way == kCalloc) &&
        block.way != kRealloc)
      look.contents.push_back(block.bytes[at]);
  }
  if (block.is_live)
    Require(malloc_usable_size(block.bytes) == block.size, "wrong size", size);
  return look;
}

void Release(Block& block) {
  block.way == kNew        ? operator delete(block.bytes)
  : block.way == kNewArray ? operator delete[](block.bytes)
                           : free(block.bytes);
  block.is_live = false;
}

std::vector<Look> Walk(unsigned seed, std::vector<Block>& blocks) {
  std::mt19937 random(seed);
  std::vector<Look> looks;
  for (int steps = 1 + random() % 40; steps > 0; --steps) {
    const size_t size =
        1 + random() % (size_t{2} << random() % (random() % 64 == 0 ? 24 : 14));
    const size_t alignment = size_t{8} << random() % 6;
    const Way way = Way(random() % 7);
    const size_t old = random() % (blocks.size() + 1);
    void* bytes = nullptr;
    if (way >= kRealloc) {
      if (old == blocks.size() || !blocks[old].is_live) continue;
      Block& block = blocks[old];
      if (way == kFree || block.way == kNew || block.way == kNewArray) {
        Release(block);
      } else {
        const size_t kept = std::min(size, block.size) - 1;
        block.bytes[kept] = 7;
        bytes = realloc(block.bytes, size);
        block.is_live = false;
        Require(static_cast<char*>(bytes)[kept] == 7, "lost a byte", size);
      }
      looks.push_back(LookAt(block, random));
      if (bytes == nullptr) continue;
    } else if (way == kAligned) {
      Require(posix_memalign(&bytes, alignment, size) == 0 &&
                  uintptr_t(bytes) % alignment == 0,
              "not aligned", size);
    } else {
      bytes = way == kMalloc   ? malloc(size)
              : way == kCalloc ? calloc(size, 1)
              : way == kNew    ? operator new(size)
                               :
                            operator new[](size);
    }
    fast_blocks += IsOnFastHeap(bytes);
    blocks.push_back({static_cast<char*>(bytes), size, way, true});
    looks.push_back(LookAt(blocks.back(), random));
  }
  for (Block& block : blocks) {
    looks.push_back(LookAt(block, random));
    if (block.is_live)
      memset(block.bytes, 1, std::min<size_t>(block.size, 9000));
  }
  return looks;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static unsigned seed;
  std::vector<Block> ours;
  std::vector<Block> theirs;
  std::vector<Look> expected;
  std::thread([&] { expected = Walk(++seed, theirs); }).join();
  const std::vector<Look> looks = Walk(seed, ours);
  for (size_t i = 0; i < looks.size(); ++i) {
    Require(looks[i].objections == expected[i].objections, "other objections",
            looks[i].size);
    Require(looks[i].contents == expected[i].contents, "other bytes",
            looks[i].size);
  }
  for (const Block& block : last_run) {
    Require(Objects(block.bytes), "reused in the next run", block.size);
  }
  for (std::vector<Block>* blocks : {&ours, &theirs}) {
    for (Block& block : *blocks) {
      if (block.is_live) Release(block);
    }
  }
  last_run = std::move(ours);
  if (seed % 1000 == 0) fprintf(stderr, "fast blocks: %zu\n", fast_blocks);
  return 0;
}
// NOLINTEND
