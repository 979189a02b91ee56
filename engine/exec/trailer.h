#ifndef CEREBRO_ENGINE_EXEC_TRAILER_H_
#define CEREBRO_ENGINE_EXEC_TRAILER_H_

#include "absl/strings/string_view.h"

namespace cerebro {

// Ends the file of a failure that needs more than its bytes. The target does
// not see it. The number is the format's version.
inline constexpr absl::string_view kFastHeapTrailer =
    "\n#cerebro-trailer 1 fast-heap\n";

// So often at most, such an input runs on the fast heap, and then plainly.
inline constexpr int kTrailerRuns = 4096;

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_EXEC_TRAILER_H_
