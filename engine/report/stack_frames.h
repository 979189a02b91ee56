#ifndef CEREBRO_ENGINE_REPORT_STACK_FRAMES_H_
#define CEREBRO_ENGINE_REPORT_STACK_FRAMES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// A frame of a printed stack. Its place points into the text.
struct Frame {
  std::string function;     // Empty if it is not known.
  absl::string_view place;  // "path:line" or "(module+offset)".

  // The place without its folders.
  absl::string_view ShortPlace() const;
  // "Parse a.c:7", or "Parse". A frame with no name gives its place in both.
  std::string Label(bool with_place) const;
};

// The first stack in the sanitizers' format, innermost frame first.
std::vector<Frame> FirstStack(absl::string_view text);

// Drops the frames above `pc`: a handler's, or those that a loop has called.
// Functions that are inlined at `pc` go too, unless `keeps_inlined`.
absl::string_view FromFrameAt(absl::string_view report, uint64_t pc,
                              bool keeps_inlined);

// The first goroutine of a Go traceback, below its last call of panic().
std::vector<Frame> GoStack(absl::string_view text);

// Whether it is the engine's, a sanitizer's or a language runtime's.
bool IsRuntime(const Frame& frame);

// Whether it is code of a standard library or a system header, which fails only
// for what its caller has done.
bool IsStandardLibrary(const Frame& frame);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_STACK_FRAMES_H_
