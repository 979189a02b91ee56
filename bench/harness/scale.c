// Stands in for a very large program: it registers a million counters in
// 50,000 functions, with a call graph. The first four bytes of an input pick
// one of 100,000 paths, each with an edge of its own.

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
  kFunctions = 50000,
  kEdgesEach = 20,
  kEdges = kFunctions * kEdgesEach,
  kCalleesEach = 3,
  kPaths = 100000,
  kOwnEdgesEach = kPaths / kFunctions,
  kFlowWordsEach = kCalleesEach + 3,
};

void __sanitizer_cov_8bit_counters_init(uint8_t* begin, uint8_t* end);
void __sanitizer_cov_pcs_init(const uintptr_t* begin, const uintptr_t* end);
void __sanitizer_cov_cfs_init(const uintptr_t* begin, const uintptr_t* end);

static uint8_t counters[kEdges];
static uintptr_t pcs[2 * kEdges];
static uintptr_t flow[kFunctions * kFlowWordsEach];
static char code[kEdges * 32];  // Only its addresses are used.

static uint32_t Mix(uint32_t value) {
  value *= 0x9E3779B1;
  return (value ^ value >> 15) * 0x85EBCA6B >> 8;
}

static uintptr_t Address(uint32_t edge) { return (uintptr_t)&code[edge * 32]; }

// Mostly a neighbour, sometimes one of a few functions that everything uses.
static uint32_t Callee(uint32_t function, uint32_t which) {
  const uint32_t bits = Mix(function * kCalleesEach + which);
  return bits % 4 == 0 ? bits / 4 % 200
                       : (function + 1 + bits / 4 % 500) % kFunctions;
}

__attribute__((constructor)) static void Register(void) {
  for (uint32_t edge = 0; edge < kEdges; ++edge) {
    pcs[2 * edge] = Address(edge);
    pcs[2 * edge + 1] = edge % kEdgesEach == 0;
  }
  for (uint32_t function = 0; function < kFunctions; ++function) {
    uintptr_t* block = &flow[function * kFlowWordsEach];
    block[0] = Address(function * kEdgesEach);
    for (uint32_t i = 0; i < kCalleesEach; ++i) {
      block[2 + i] = Address(Callee(function, i) * kEdgesEach);
    }
  }
  __sanitizer_cov_8bit_counters_init(counters, counters + kEdges);
  __sanitizer_cov_pcs_init(pcs, pcs + 2 * kEdges);
  __sanitizer_cov_cfs_init(flow, flow + kFunctions * kFlowWordsEach);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  uint32_t path = 0;
  memcpy(&path, data, size < sizeof(path) ? size : sizeof(path));
  path %= kPaths;
  uint32_t function = path / kOwnEdgesEach;
  ++counters[(function + 1) * kEdgesEach - 1 - path % kOwnEdgesEach];
  for (uint32_t step = 50 + Mix(path) % 200; step > 0; --step) {
    const uint32_t bits = Mix(path * 256 + step);
    for (uint32_t edge = bits % 12 + 1; edge-- > 0;)
      ++counters[function * kEdgesEach + edge];
    function = Callee(function, bits / 16 % kCalleesEach);
  }
  return 0;
}
