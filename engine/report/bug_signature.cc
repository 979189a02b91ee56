#include "engine/report/bug_signature.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace cerebro {
namespace {

template <typename List>
bool Overlap(const List& a, const List& b) {
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) != a.end();
}

}  // namespace

std::string BugSignature::Title() const {
  return absl::StrCat(kind, frames.empty() ? "" : " in " + frames[0],
                      trigger.empty() ? "" : ", after ", trigger);
}

std::string BugSignature::Function() const {
  const size_t space =
      frames.empty() ? std::string::npos : frames[0].rfind(' ');
  return space != std::string::npos ? frames[0].substr(0, space) : "";
}

std::vector<absl::string_view> BugSignature::Leaks() const {
  if (kind != kLeakKind) return {};
  return absl::StrSplit(cause, kLeakSeparator, absl::SkipEmpty());
}

// A function that gives different callers blocks of different sizes may only
// be passing their sizes on.
bool Block::HasOriginOf(const Block& other) const {
  return !allocation.empty() && allocation == other.allocation &&
         (caller.empty() || other.caller.empty() || caller == other.caller ||
          size == other.size);
}

// A stray access lands behind any block, but one that runs off its end has
// found the block that it was meant for.
bool BugSignature::IsSameBug(const BugSignature& other) const {
  if (kind != other.kind || trigger.empty() != other.trigger.empty())
    return false;
  if (block.HasOriginOf(other.block) || Overlap(Leaks(), other.Leaks()))
    return true;
  // One limit in the function that they share would end both.
  if (cause == kRecursion && other.cause == kRecursion)
    return Overlap(frames, other.frames);
  return !(block.is_at_end && other.block.is_at_end) &&
         frames == other.frames && cause == other.cause;
}

bool BugSignature::IsSameSite(const BugSignature& other) const {
  return IsSameBug(other) && site == other.site &&
         (absl::StartsWith(words, other.words) ||
          absl::StartsWith(other.words, words));
}

Severity SeverityOf(const BugSignature& signature, absl::string_view report) {
  const auto has_any = [](absl::string_view text,
                          std::initializer_list<absl::string_view> words) {
    return std::ranges::any_of(
        words, [text](auto word) { return absl::StrContains(text, word); });
  };
  const std::string& kind = signature.kind;
  if (kind == BugSignature::kLeakKind) return Severity::kLeak;
  if (has_any(kind, {"timeout", "out-of-memory", "growth"}))
    return Severity::kCost;
  if (has_any(kind, {"unwritten", "uninitialized"}))
    return Severity::kUnwritten;
  if (has_any(report, {"points to the zero page", "null pointer"}))
    return Severity::kNullPointer;
  // The second are glibc's.
  return has_any(kind,
                 {"buffer-", "container-", "use-after", "free", "mismatch",
                  "SEGV", "BUS", "unknown-crash", "-param"}) ||
                 has_any(report, {"free():", "double free", "corrupted",
                                  "stack smashing", "overflow detected"})
             ? Severity::kCorruption
             : Severity::kCrash;
}

bool AddIfNew(std::vector<BugSignature>& bugs, const BugSignature& bug) {
  if (std::any_of(bugs.begin(), bugs.end(),
                  [&](const auto& known) { return known.IsSameBug(bug); }))
    return false;
  bugs.push_back(bug);
  return true;
}

}  // namespace cerebro
