#ifndef CEREBRO_ENGINE_REPORT_TARGET_FRAMES_H_
#define CEREBRO_ENGINE_REPORT_TARGET_FRAMES_H_

#include <functional>
#include <string>
#include <vector>

#include "engine/report/stack_frames.h"

// The frames of a report's stacks that tell one bug from another.

namespace cerebro {

using Frames = std::vector<Frame>;

struct FrameRules {
  std::vector<std::string> skipped;  // How names begin that are not to count.
  // Given "module+0x1f", returns the function there if it can. May be null.
  std::function<std::string(absl::string_view)> name_of;
};

// Without the runtime's, the skipped ones and the standard library's on top.
Frames OfTarget(Frames frames, const FrameRules& rules);
// Those of the first stack behind `heading`.
Frames StackAfter(absl::string_view heading, absl::string_view body,
                  const FrameRules& rules);

// Makes them the same at any depth of a recursion.
void FoldRecursion(Frames& frames);

// Whether the function allocates what its caller asks for.
bool IsWrapper(const Frame& frame);

// As in "a.c:3 < b.c:7", for so many frames at most.
std::string Places(const Frames& frames, size_t most);
// The places that tell one allocation from another.
std::string AllocationPath(Frames frames);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_TARGET_FRAMES_H_
