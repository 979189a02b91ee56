#ifndef CEREBRO_ENGINE_RUN_DIR_DIFFERENCE_TEXT_H_
#define CEREBRO_ENGINE_RUN_DIR_DIFFERENCE_TEXT_H_

#include <string>
#include <vector>

#include "engine/run_dir/records.h"

// How the log and the reports word a difference.

namespace cerebro {

// As in "another result, through a.c:3".
std::string TitleOf(const DifferenceRecord& record);

// A piece of each build's result, in printable ASCII with C's escapes.
struct ResultRow {
  std::string base;
  std::string now;
};
std::vector<ResultRow> RowsOf(const DifferenceRecord& record);

// Those rows as lines of text, with a heading. Empty for a slowdown.
std::string SideBySide(const DifferenceRecord& record);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_RUN_DIR_DIFFERENCE_TEXT_H_
