#ifndef CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
#define CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace cerebro {

// The heap block that an access has run past.
struct Block {
  std::string allocation;  // Its function and line; empty if there is no block.
  // The caller of that function, unless the function was still running.
  std::string caller;
  int64_t size = 0;
  bool is_at_end = false;  // The access was the first past the block.

  // Whether one wrong size explains both.
  bool HasOriginOf(const Block& other) const;
};

// What a failure shows of its bug. docs/findings.md has the rules.
struct BugSignature {
  static constexpr char kLeakKind[] = "memory leak";
  static constexpr char kLeakSeparator[] = " & ";
  // The cause of a stack overflow, whose frames are the functions that recur.
  static constexpr char kRecursion[] = "recursion";

  std::string kind;  // "heap-buffer-overflow", "timeout", "deadly signal 6"...
  // Innermost first, without those of the engine, the sanitizers and libc.
  std::vector<std::string> frames;
  // What else has to be equal: the place in a message, or the whole stack.
  std::string cause;
  Block block;
  // What -detect has done to the run, as in "a failed allocation"; or empty.
  std::string trigger;

  // These three tell the variants of one bug apart.
  std::string site;   // The top frames, each with its line.
  std::string words;  // The wording of the last message, if it gave no place.
  std::string stack;  // A hash of all frames, and of those words.

  // As in "timeout in Parse".
  std::string Title() const;

  // The name in the top frame, if it comes with a place.
  std::string Function() const;
  // One input may leak in several places, and its cause lists them all.
  std::vector<absl::string_view> Leaks() const;

  // Whether the two are counted as one finding.
  bool IsSameBug(const BugSignature& other) const;
  // Stricter, for an input that is to take the place of another.
  bool IsSameSite(const BugSignature& other) const;
};

// The worst first.
enum class Severity : uint8_t {
  kCorruption,
  kUnwritten,
  kCrash,  // With no sign of a damaged memory.
  kNullPointer,
  kLeak,
  kCost,  // Of time or memory.
};
Severity SeverityOf(const BugSignature& signature, absl::string_view report);

// Returns false, and adds nothing, if `bugs` has that bug.
bool AddIfNew(std::vector<BugSignature>& bugs, const BugSignature& bug);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_BUG_SIGNATURE_H_
