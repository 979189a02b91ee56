#ifndef CEREBRO_ENGINE_PROGRAM_LOOP_SNAPSHOT_H_
#define CEREBRO_ENGINE_PROGRAM_LOOP_SNAPSHOT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "engine/program/loop/variables.h"

namespace cerebro::program {

// Puts memory back as it was. That costs time for the pages that runs write to,
// and not for all.
//
// It needs a fork of this process that stays alive and leaves those pages
// alone: one that this process no longer shares with it has been written to.
class Snapshot {
 public:
  explicit Snapshot(const std::vector<Region>& regions);
  ~Snapshot();
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  void Restore();

 private:
  // A part of a region, within one page.
  struct Piece {
    char* at;
    uint32_t size;
    bool is_hot;   // It has been written to.
    size_t saved;  // Its place in saved_, or kZeros.
  };
  static constexpr size_t kZeros = SIZE_MAX;

  // The kernel's word on each page; all ones if it has none.
  const std::vector<uint64_t>& ReadPages(const char* first, size_t count);
  void FindHotPieces();
  void DropZeroPages();

  const size_t page_size_;
  const int page_map_;
  std::vector<std::vector<Piece>> watched_;  // Each has neighbouring pages.
  std::vector<Piece> hot_;
  std::string saved_;
  std::vector<uint64_t> pages_;
  long faults_ = -1;
  size_t zeroed_bytes_ = 0;
};

}  // namespace cerebro::program

#endif  // CEREBRO_ENGINE_PROGRAM_LOOP_SNAPSHOT_H_
