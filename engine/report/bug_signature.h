#ifndef CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
#define CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/process/ending.h"
#include "engine/report/failure_text.h"

namespace cerebro {

// What a failure shows of its bug. docs/findings.md has the rules.
struct BugSignature {
  std::string kind;  // "heap-buffer-overflow", "timeout", "deadly signal 6"...
  // Innermost first, without those of the engine, the sanitizers and libc.
  std::vector<std::string> frames;
  // What else has to be equal: the place in a message, or the whole stack.
  std::string cause;
  // Where the block was allocated that an access has run past.
  std::string allocation;
  bool is_at_end = false;  // The access was the first past that block.

  // These two tell the variants of one bug apart.
  std::string site;   // The top frames, each with its line.
  std::string stack;  // A hash of all frames.

  // As in "timeout in Parse".
  std::string Title() const;

  // Whether the two are counted as one finding.
  bool IsSameBug(const BugSignature& other) const;
  // Stricter, for an input that is to take the place of another.
  bool IsSameSite(const BugSignature& other) const {
    return IsSameBug(other) && site == other.site;
  }
};

// Returns false, and adds nothing, if `bugs` has that bug.
bool AddIfNew(std::vector<BugSignature>& bugs, const BugSignature& bug);

struct FrameRules {
  std::vector<std::string> skipped;  // How names begin that are not to count.
  // Given "module+0x1f", returns the function there if it can. May be null.
  std::function<std::string(absl::string_view)> name_of;
};

BugSignature SignatureOf(const Outcome& outcome, const FailureText& text,
                         const FrameRules& rules);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
