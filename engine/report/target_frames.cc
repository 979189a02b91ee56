#include "engine/report/target_frames.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace cerebro {
namespace {

// Past the wrappers that their names give away. Others may follow.
constexpr size_t kAllocationFrames = 8;

// A function with one of these in its name allocates what its caller asks for.
constexpr absl::string_view kWrapperWords[] = {
    "alloc", "dup", "mem", "grow", "resize", "reserve", "fuzzeddataprovider"};

}  // namespace

Frames OfTarget(Frames frames, const FrameRules& rules) {
  for (Frame& frame : frames) {
    if (frame.function.empty() && rules.name_of)
      frame.function = rules.name_of(frame.ShortPlace());
  }
  std::erase_if(frames, [&](const Frame& frame) {
    return IsRuntime(frame) ||
           std::any_of(rules.skipped.begin(), rules.skipped.end(),
                       [&](const auto& start) {
                         return absl::StartsWith(frame.function, start);
                       });
  });
  if (const auto own =
          std::find_if_not(frames.begin(), frames.end(), IsStandardLibrary);
      own != frames.end()) {
    frames.erase(frames.begin(), own);
  }
  return frames;
}

void FoldRecursion(Frames& frames) {
  const auto is_same = [](const Frame& a, const Frame& b) {
    return a.Label(false) == b.Label(false);
  };
  frames.erase(std::unique(frames.begin(), frames.end(), is_same),
               frames.end());
  std::set<std::string> seen;
  frames.erase(std::find_if(frames.begin(), frames.end(),
                            [&](const Frame& frame) {
                              return !seen.insert(frame.Label(false)).second;
                            }),
               frames.end());
}

std::string Places(const Frames& frames, size_t most) {
  return absl::StrJoin(
      frames.begin(), frames.begin() + std::min(most, frames.size()), " < ",
      [](std::string* text, const Frame& frame) {
        const absl::string_view place = frame.ShortPlace();
        absl::StrAppend(text, place.find_first_of(":+") != place.npos
                                  ? place
                                  : frame.Label(true));
      });
}

bool IsWrapper(const Frame& frame) {
  const std::string name =
      absl::AsciiStrToLower(frame.function.substr(0, frame.function.find('(')));
  return IsStandardLibrary(frame) ||
         std::any_of(std::begin(kWrapperWords), std::end(kWrapperWords),
                     [&](absl::string_view word) {
                       return absl::StrContains(name, word);
                     });
}

Frames StackAfter(absl::string_view heading, absl::string_view body,
                  const FrameRules& rules) {
  return OfTarget(
      FirstStack(body.substr(std::min(body.find(heading), body.size()))),
      rules);
}

std::string AllocationPath(Frames frames) {
  FoldRecursion(frames);
  const auto own = std::find_if_not(frames.begin(), frames.end(), IsWrapper);
  return Places(frames, own - frames.begin() + kAllocationFrames);
}

}  // namespace cerebro
