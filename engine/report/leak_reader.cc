#include "engine/report/leak_reader.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "engine/process/channel.h"

namespace cerebro {
namespace {

// From the first frame that does more than allocate.
Frames WithoutWrappers(const Frames& frames) {
  if (frames.empty()) return {};
  return {std::find_if_not(frames.begin(), frames.end() - 1, IsWrapper),
          frames.end()};
}

// Where the bug is, if a block has leaked after a failed call: in the function
// that had made both calls. If that is the harness, the failed call has lost
// it.
Frames OwnerOf(const Frames& leak, const Frames& failed) {
  const auto caller = [](const Frames& frames, size_t i) {
    return i + 1 < frames.size() ? frames[i + 1].Label(true) : "";
  };
  for (size_t i = 0; i < failed.size(); ++i) {
    for (size_t k = 0; k < leak.size(); ++k) {
      if (leak[k].function != failed[i].function || leak[k].function.empty() ||
          leak[k].place == failed[i].place || IsStandardLibrary(leak[k]) ||
          (caller(leak, k) != caller(failed, i) && k + 1 < leak.size()))
        continue;
      return i + 1 == failed.size() && k > 0
                 ? WithoutWrappers(failed)
                 : Frames(leak.begin() + k, leak.end());
    }
  }
  return WithoutWrappers(leak);  // One line has made both, in a loop.
}

}  // namespace

void ReadLeaks(absl::string_view body, const FrameRules& rules, Frames& frames,
               BugSignature& signature) {
  constexpr absl::string_view kLead = "Direct leak";
  const Frames failed = StackAfter(kFailedCall, body, rules);
  std::set<std::string> paths;
  for (size_t at = 0; (at = body.find(kLead, at)) != body.npos;) {
    at += kLead.size();
    const absl::string_view text = body.substr(at, body.find("\n\n", at) - at);
    const Frames leak = OfTarget(FirstStack(text), rules);
    // As in `p = realloc(p, size)`.
    const bool is_old_block = absl::StrContains(
        body, absl::StrCat(kFailedCall, "realloc",
                           text.substr(0, text.find(" in "))));
    const Frames owner = failed.empty() ? Frames()
                         : is_old_block ? WithoutWrappers(failed)
                                        : OwnerOf(leak, failed);
    if (!owner.empty() && paths.empty()) frames = owner;
    paths.insert(owner.empty() ? AllocationPath(leak) : owner[0].Label(true));
  }
  signature.cause = absl::StrJoin(paths, BugSignature::kLeakSeparator);
}

}  // namespace cerebro
