#include "engine/report/bug_identifier.h"

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "analyzer/model/profile_symbol.h"
#include "engine/base/files.h"
#include "engine/report/stack_frames.h"

namespace cerebro {
namespace {

constexpr size_t kMaxReportFileBytes = size_t{16} << 20;

// UBSan prints no stack unless it is told to. After a signal, a sanitizer's
// fast unwinder loses the frames behind a library that has no frame pointers.
bool NeedsOwnStack(const Outcome& outcome, absl::string_view body) {
  const size_t frames = FirstStack(body).size();
  return frames == 0 ||
         (outcome.site_pc != 0 &&
          frames < FirstStack(FromFrameAt(outcome.own_stack, outcome.site_pc,
                                          /*keeps_inlined=*/true))
                       .size()) ||
         absl::StrContains(body, "(<unknown module>)");
}

}  // namespace

BugIdentifier::BugIdentifier(absl::string_view skip_frames)
    : rules_{absl::StrSplit(skip_frames, ',', absl::SkipEmpty()),
             // Without a runtime or its symbolizer, a stack has no names.
             [this](absl::string_view place) {
               return program_.FunctionAt(place);
             }} {}

Bug BugIdentifier::Identify(const Outcome& outcome, absl::string_view output) {
  if (const auto known = suspects_.find(outcome.fingerprint);
      known != suspects_.end() && outcome.is_report_cut_short)
    return known->second;
  const std::string whole = absl::StrCat(
      output, outcome.held_report,
      ReadFileStart(outcome.report_path, kMaxReportFileBytes).value_or(""));
  FailureText text = SplitFailure(outcome, whole);
  std::string body = program_.Resymbolize(absl::StrCat(
      text.body, NeedsOwnStack(outcome, text.body) ? outcome.own_stack : "",
      outcome.origin_stack, outcome.testimony));
  // A fingerprint left by a report that the target survived is not this one's.
  const uint64_t fingerprint = outcome.unannounced ? 0 : outcome.fingerprint;
  Outcome first = outcome;
  std::string report = absl::StrCat(text.message, text.head, body);
  if (const auto known = bodies_.find(fingerprint); known != bodies_.end()) {
    body = known->second.body;
    first.site_pc = known->second.site_pc;
    // Its own first line would name another address than the rest.
    if (outcome.is_report_cut_short)
      report = absl::StrCat(text.message, known->second.head, body);
  } else if (fingerprint != 0 && !outcome.is_report_cut_short &&
             fingerprints_.size() < Channel::kMaxKnownCrashes) {
    bodies_[fingerprint] = {std::string(text.head), body, outcome.site_pc};
    fingerprints_.push_back(fingerprint);
  }
  text.body = body;
  Bug bug = {SignatureOf(first, text, rules_), outcome.artifact_kind(),
             std::move(report)};
  if (outcome.doubt != Doubt::kNone) Settle(outcome, bug);
  return bug;
}

void BugIdentifier::Settle(const Outcome& suspect, const Bug& bug) {
  if (bodies_.contains(suspect.fingerprint))
    suspects_[suspect.fingerprint] = bug;
}

void BugIdentifier::ShareKnownCrashes(Channel& channel) const {
  std::copy(fingerprints_.begin(), fingerprints_.end(), channel.known_crashes);
  channel.known_crash_count = fingerprints_.size();
}

// Lines move and offsets change in a rebuild, but the kind and the name stay,
// unless the function has been renamed.
bool BugIdentifier::IsAnotherBug(const BugSignature& then,
                                 const BugSignature& now) {
  if (then.kind != now.kind ||
      (!then.Leaks().empty() && now.Leaks().size() > then.Leaks().size()))
    return true;
  const std::string old_function = then.Function();
  if (old_function.empty() || now.Function().empty() ||
      old_function == now.Function() || then.IsSameBug(now))
    return false;
  const std::string path = OutlineName(old_function).path;
  return program_.Mentions(path.substr(path.rfind(':') + 1));
}

}  // namespace cerebro
