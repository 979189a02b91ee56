#ifndef CEREBRO_ENGINE_SOLVE_BYTE_LOOPS_H_
#define CEREBRO_ENGINE_SOLVE_BYTE_LOOPS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/structure/patch.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

// A loop that matched some bytes of the input one by one, and then stopped.
struct ByteLoop {
  uint32_t site;
  std::string matched;
  Patch next;  // What would take it one byte further.
};

// `log` is from a run of `input`. Returns each site's longest, in the order in
// which the sites first ran.
std::vector<ByteLoop> FindByteLoops(const hooks::CompareLog& log,
                                    absl::string_view input);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_BYTE_LOOPS_H_
