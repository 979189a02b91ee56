#ifndef CEREBRO_ENGINE_SEARCH_SLOW_EDITS_H_
#define CEREBRO_ENGINE_SEARCH_SLOW_EDITS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace cerebro {

// Learns which bytes make a run very slow when they are edited, such as an
// image's width. A hundredth of all mutants can take most of the time.
class SlowEdits {
 public:
  // The chance with which this mutant should run, so that such edits get their
  // share of the time and not of the runs.
  double ChanceOf(absl::string_view parent, absl::string_view mutant);
  // For the mutant of the last call, in any one unit.
  void NoteTime(double time);

 private:
  struct Cell {
    float runs = 0;
    float slow_time = 0;
  };

  void FindCells(absl::string_view parent, absl::string_view mutant);

  // By a hash of a byte's place, and by one of its neighbours.
  std::array<Cell, size_t{1} << 14> cells_;
  std::array<uint16_t, 16> edited_ = {};
  size_t edited_count_ = 0;

  // Means of the recent mutants.
  double time_ = 0;
  double slow_time_ = 0;
  uint32_t runs_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SLOW_EDITS_H_
