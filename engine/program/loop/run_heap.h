#ifndef CEREBRO_ENGINE_PROGRAM_LOOP_RUN_HEAP_H_
#define CEREBRO_ENGINE_PROGRAM_LOOP_RUN_HEAP_H_

#include <cstdint>
#include <optional>

#include "engine/program/loop/variables.h"

namespace cerebro::program {

// Takes back what a run of the program has allocated. ASan's blocks are freed
// one by one; glibc's heap is put back as a whole, with its variables.
class RunHeap {
 public:
  // Why that cannot be done under this process's sanitizer; null if it can.
  static const char* WhyImpossible();

  // Returns what a snapshot, taken next, has to hold of the heap.
  std::optional<Region> Prepare();

  // Around the program's code.
  void Watch();
  void StopWatching();
  // Call before the snapshot is restored. Returns false if the program has
  // freed a block that is older than its run.
  bool Release();

 private:
  char* used_end_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LOOP_RUN_HEAP_H_
