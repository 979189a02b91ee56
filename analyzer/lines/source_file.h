#ifndef CEREBRO_ANALYZER_LINES_SOURCE_FILE_H_
#define CEREBRO_ANALYZER_LINES_SOURCE_FILE_H_

#include <optional>
#include <string>
#include <vector>

#include "analyzer/lines/line_table.h"

namespace cerebro {

struct SourceOnDisk {
  std::vector<std::string> lines;
  bool is_newer = false;  // It has changed since the binary was built.
};

// Nothing unless the file can be read where the binary says that it was.
std::optional<SourceOnDisk> ReadSource(const LineTable::File& file);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_LINES_SOURCE_FILE_H_
