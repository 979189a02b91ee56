#include "engine/report/signature_reader.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/report/leak_reader.h"

namespace cerebro {
namespace {

constexpr size_t kNamedFrames = 3;
// Without names, the runtime's frames cannot be told from the target's.
constexpr size_t kNamelessFrames = 6;
constexpr size_t kOverflowedFrames = 48;
constexpr size_t kMaxRecurringFunctions = 32;
constexpr auto kNotFound = absl::string_view::npos;

std::string Digest(absl::string_view text) { return Sha1(text).substr(0, 16); }

std::string KindOf(const Outcome& outcome, const FailureText& text) {
  if (outcome.ending == Ending::kLeak) return BugSignature::kLeakKind;
  if (text.is_ubsan()) return "undefined-behavior";
  if (text.is_go_panic()) return "Go panic";
  if (outcome.ending == Ending::kDeadlySignal) {
    return absl::StrCat("deadly signal ",
                        outcome.unannounced ? outcome.signal : outcome.detail);
  }
  if (const char* summary = SummaryText(outcome.ending)) return summary;
  constexpr absl::string_view kTool = "Sanitizer: ";
  const size_t summary = text.body.rfind("SUMMARY: ");
  absl::string_view line =
      summary != kNotFound ? text.body.substr(summary) : text.head;
  const size_t at = line.find(kTool);
  if (at == kNotFound) return "sanitizer report";
  line.remove_prefix(at + kTool.size());
  if (absl::StartsWith(line, "data race")) return "data race";
  return absl::StrCat(line.substr(0, line.find_first_of(" \n")));
}

// "a.c:3:12 signed integer overflow", with none of the values.
std::string UbsanCause(absl::string_view head) {
  constexpr size_t kWords = 3;
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(head, absl::MaxSplits(": runtime error: ", 1));
  std::vector<absl::string_view> words = {
      parts.first.substr(parts.first.find_last_of("/\n ") + 1)};
  for (absl::string_view word : absl::StrSplit(
           parts.second, absl::ByAnyChar(" :,\n"), absl::SkipEmpty())) {
    const bool is_value =
        std::any_of(word.begin(), word.end(), absl::ascii_isdigit) ||
        absl::EndsWith(word, "nan") || absl::EndsWith(word, "inf");
    if (!is_value && words.size() <= kWords) words.push_back(word);
  }
  return absl::StrJoin(words, " ");
}

// Where the stack ran out is chance. The functions that recur are not. The one
// that recurs most comes first.
std::vector<std::string> RecurringFunctions(const Frames& frames) {
  std::map<std::string, int> counts;
  for (const Frame& frame : frames) {
    if (!IsStandardLibrary(frame) || IsStandardLibrary(frames[0]))
      ++counts[frame.Label(false)];
  }
  std::vector<std::string> names;
  for (const auto& [name, count] : counts) {
    if (count > 2) names.push_back(name);
  }
  // Those of one cycle may be one apart, as the stack is cut off anywhere.
  const auto most = std::max_element(
      names.begin(), names.end(),
      [&](auto& a, auto& b) { return counts[a] + 1 < counts[b]; });
  if (most != names.end()) std::rotate(names.begin(), most, most + 1);
  names.resize(std::min(names.size(), kMaxRecurringFunctions));
  return names;
}

// The place of the check that has failed, if the message gives it. A library's
// check, or one that cannot hold, stands for all that lead to it.
std::string PlaceOfCheck(absl::string_view message) {
  const absl::string_view line = message.substr(0, message.find('\n'));
  const std::string place = PlaceIn(line);
  for (absl::string_view never :
       {"`0'", "`false'", "`0 &&", "`false &&", "`!\"", "failed: false"}) {
    if (absl::StrContains(line, never)) return "";
  }
  return IsStandardLibrary({"", place}) ? "" : NameOf(place);
}

// As " throwing T". Behind a noexcept function the stack has been unwound, and
// tells nothing of the throw.
std::string ThrownType(absl::string_view message) {
  for (absl::string_view lead : {"an instance of '", "exception of type "}) {
    const size_t at = message.find(lead);
    if (at == kNotFound) continue;
    message.remove_prefix(at + lead.size());
    return absl::StrCat(" throwing ",
                        message.substr(0, std::min(message.find_first_of("'\n"),
                                                   message.find(": "))));
  }
  return "";
}

// What the harness allocates holds the input, or is for any code to fill.
Block BlockIn(absl::string_view body, const Frames& access,
              const FrameRules& rules) {
  const Frames frames = StackAfter("allocated by thread", body, rules);
  const auto caller = std::find_if_not(frames.begin(), frames.end(), IsWrapper);
  if (caller == frames.end() || caller->function.empty() ||
      caller + 1 == frames.end())
    return {};
  Block block = {.allocation = caller->Label(true), .caller = {}};
  if (std::none_of(access.begin(), access.end(), [&](const Frame& frame) {
        return frame.function == caller->function;
      }))
    block.caller = caller[1].Label(true);
  const absl::string_view lead = body.substr(0, body.find("-byte region"));
  if (!absl::SimpleAtoi(lead.substr(lead.rfind(' ') + 1), &block.size))
    block.size = 0;
  return block;
}

// Either side of a race may come second, and so head the report.
void OrderRace(absl::string_view body, const FrameRules& rules, Frames& frames,
               BugSignature& signature) {
  Frames other = StackAfter("  Previous ", body, rules);
  if (!other.empty() && Places(other, SIZE_MAX) < Places(frames, SIZE_MAX))
    frames.swap(other);
  signature.cause = Places(other, 1);
}

// A use is one bug whoever calls it. A loop is sampled anywhere in it.
void ReadVerdict(Ending ending, const Frames& frames, BugSignature& signature) {
  if (frames.empty()) return;
  signature.frames = {frames[0].Label(ending == Ending::kUninit)};
  signature.stack = Digest(signature.frames[0]);
}

}  // namespace

BugSignature SignatureOf(const Outcome& outcome, const FailureText& text,
                         const FrameRules& rules) {
  BugSignature signature;
  signature.kind = KindOf(outcome, text);
  signature.trigger = outcome.trigger;
  const bool is_hang = outcome.ending == Ending::kTimeout;
  const bool is_hoard = outcome.ending == Ending::kRssLimit;
  Frames frames =
      is_hoard
          ? StackAfter(kAllocatedAt, text.body, rules)
          : OfTarget(text.is_go_panic()
                         ? GoStack(text.message)
                         : FirstStack(FromFrameAt(text.body, outcome.site_pc,
                                                  /*keeps_inlined=*/!is_hang)),
                     rules);
  if (is_hoard && frames.empty()) {
    // Nothing tells such failures apart, so each input is a variant.
    signature.stack = Digest(outcome.input.value_or(""));
    return signature;
  }
  if (frames.size() >= kOverflowedFrames &&
      (signature.kind == "stack-overflow" || outcome.detail == SIGSEGV ||
       text.is_go_panic())) {
    signature.frames = RecurringFunctions(frames);
    if (!signature.frames.empty()) {
      const std::set<std::string> cycle(signature.frames.begin(),
                                        signature.frames.end());
      signature.cause = BugSignature::kRecursion;
      signature.stack = Digest(absl::StrJoin(cycle, " "));
      return signature;
    }
  }
  if (signature.kind == "data race")
    OrderRace(text.body, rules, frames, signature);

  if (outcome.ending == Ending::kLeak)
    ReadLeaks(text.body, rules, frames, signature);
  if (outcome.ending == Ending::kUninit || outcome.ending == Ending::kGrowth) {
    ReadVerdict(outcome.ending, frames, signature);
    return signature;
  }

  const bool is_nameless = !frames.empty() && frames[0].function.empty();
  // A timeout stops a loop anywhere in it, so only its callers' places count.
  if (is_hang && is_nameless && frames.size() > 1) frames.erase(frames.begin());

  const std::string check =
      text.is_go_panic() ? "" : PlaceOfCheck(text.message);
  const auto checker =
      std::find_if(frames.begin(), frames.end(), [&](const Frame& frame) {
        return !check.empty() && frame.ShortPlace() == check;
      });
  const bool is_check_on_stack = checker != frames.end();
  if (is_check_on_stack) frames.erase(frames.begin(), checker);
  FoldRecursion(frames);

  const size_t count = is_nameless ? kNamelessFrames : kNamedFrames;
  for (size_t i = 0; i < std::min(count, frames.size()); ++i) {
    signature.frames.push_back(frames[i].Label(i == 0 && !is_hang));
  }
  if (is_hang) {
    // The loop may be in any of the functions that are inlined there.
    const Frames inlined =
        OfTarget(FirstStack(FromFrameAt(text.body, outcome.site_pc,
                                        /*keeps_inlined=*/true)),
                 rules);
    if (!inlined.empty() && !is_nameless)
      signature.stack = Digest(inlined[0].function);
    return signature;
  }

  const bool is_deliberate = IsDeliberate(outcome, text);
  if (text.is_ubsan()) {
    signature.cause = UbsanCause(text.head);
    if (frames.empty()) signature.frames = {signature.cause};
  } else if (is_deliberate && !check.empty() &&
             (is_check_on_stack ||
              (TellsOfFailure(text.message) && !is_nameless))) {
    signature.cause = check;
  } else if (is_hoard || outcome.ending == Ending::kMallocLimit) {
    signature.cause = AllocationPath(frames);
  } else if (is_deliberate) {
    signature.cause =
        absl::StrCat(check, check.empty() ? "" : " from ",
                     Places(frames, SIZE_MAX), ThrownType(text.message));
  }
  // One call of abort() may serve many checks, as in a catch block.
  if (is_deliberate && check.empty())
    signature.words = WordingOf(text.reason, outcome.input.value_or(""));
  Block& block = signature.block;
  if (outcome.overflow != Overflow::kNone)
    block = BlockIn(text.body, frames, rules);
  block.is_at_end =
      outcome.overflow == Overflow::kAtEnd && !block.allocation.empty();
  const Frames in_hand = StackAfter(kThrownAt, text.body, rules);
  const Frames thrown =
      in_hand.empty() ? StackAfter(kLastThrownAt, text.body, rules) : in_hand;
  signature.site = Places(frames, count);
  if (!in_hand.empty())
    absl::StrAppend(&signature.site, " for ", Places(in_hand, 1));
  signature.stack = Digest(absl::StrCat(
      Places(frames, SIZE_MAX), block.allocation, signature.words,
      Places(thrown, kNamedFrames),
      Places(StackAfter(kFailedCall, text.body, rules), kNamedFrames),
      outcome.ending == Ending::kLeak ? signature.cause : ""));
  return signature;
}

}  // namespace cerebro
