#ifndef CEREBRO_ENGINE_GTEST_DATA_ORPHANS_H_
#define CEREBRO_ENGINE_GTEST_DATA_ORPHANS_H_

#include <string>
#include <vector>

#include "absl/types/span.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// A folder of findings that no test replays, as after a rename.
struct Orphan {
  std::string path;
  // Or else it may belong to another program, or to another build of this one.
  bool is_sure;
};

// Returns the orphans that it falls to `test` to report. `all` are the tests of
// the program; the first of each source file answers for that file.
std::vector<Orphan> OrphansOf(const internal::FuzzTest& test,
                              absl::Span<const internal::FuzzTest* const> all);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_DATA_ORPHANS_H_
