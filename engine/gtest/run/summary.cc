#include "engine/gtest/run/summary.h"

#include <cstdio>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/gtest/run/narration.h"
#include "engine/gtest/values/names.h"

namespace cerebro::gtest {
namespace {

using internal::Tally;

// A search that skips more, or a filter that drops more, has checked little.
constexpr uint64_t kMaxLostPercent = 90;
// Fewer runs, as of a replay, say nothing of shares.
constexpr uint64_t kLeastRuns = 100;

double Percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100.0 * part / whole;
}

void WarnOfIdleCalls(const Subject& subject) {
  std::set<absl::string_view> idle;
  for (const Type* part : subject.arguments().parts) {
    if (part->shape.style != Shape::kCalls) continue;
    for (const Type* call : part->parts[0]->parts) {
      if (subject.board().tallies.CountOf(Tally::kCall, call->shape.label) == 0)
        idle.insert(call->shape.label);
    }
  }
  for (const absl::string_view name : idle) {
    Log("WARNING: %s never called %s; its condition never held, or a domain of "
        "its was empty\n",
        subject.name(), name);
  }
}

void WarnOfLostValues(const Subject& subject) {
  const Tallies& tallies = subject.board().tallies;
  for (const Tallies::Count& dropped : tallies.All(Tally::kDropped)) {
    const uint64_t all =
        dropped.count +
        tallies.CountOf(Tally::kKept, dropped.name, dropped.line);
    if (100 * dropped.count <= kMaxLostPercent * all) continue;
    Log("WARNING: in %s, the Filter at %s:%d dropped %d%% of its values; make "
        "them with Map or a narrower domain\n",
        subject.name(), dropped.name, dropped.line, 100 * dropped.count / all);
  }
  for (const Tallies::Count& misfit : tallies.All(Tally::kMisfit)) {
    Log("WARNING: in %s, a domain has values that do not fit the type %s. They "
        "were left out; narrow the domain, or widen the type\n",
        subject.name(), Tidy(TemplateArgument(misfit.name)));
  }
}

void CheckShares(const Subject& subject, bool is_strict) {
  const Board& board = subject.board();
  for (const auto& [label, least] : subject.settings().least_shares) {
    const double share = Percent(board.tallies.CountOf(Tally::kLabel, label),
                                 board.runs - board.skips);
    if (share >= least) continue;
    const std::string text = absl::StrFormat(
        "%.2f%% of the inputs of %s had the label '%s', and it asks for %g%%; "
        "give it domains, seeds or examples that make more",
        share, subject.name(), Printable(label), least);
    if (is_strict) {
      subject.Fail(text);
    } else {
      Log("WARNING: %s\n", text);
    }
  }
}

void ReportShares(const internal::Framework& framework,
                  const std::vector<Tallies::Count>& counts, uint64_t whole,
                  absl::string_view kind, absl::string_view suffix) {
  for (const Tallies::Count& it : counts) {
    const std::string name = Printable(it.name);
    absl::PrintF("[   FUZZ   ] %5.1f%% %s%s\n", Percent(it.count, whole), name,
                 suffix);
    framework.record(absl::StrCat("fuzz_", kind, "_", name).c_str(),
                     absl::StrCat(it.count).c_str());
  }
}

void WarnOfSkips(const internal::Framework& framework,
                 const internal::FuzzTest& test, const Board& board) {
  const uint64_t runs = board.runs;
  const uint64_t skips = board.skips;
  if (100 * skips <= kMaxLostPercent * runs || board.messages.size() > 0)
    return;
  std::string reason;
  if (board.skip_reason.size() > 0) {
    const Message first = board.skip_reason.Read()[0];
    reason =
        absl::StrCat("\nThe first reason, from ", first.file, ":", first.line,
                     ": ", absl::StripAsciiWhitespace(first.text));
  }
  LogText(absl::StrCat(
      "WARNING: ", FullName(test), " skipped ", 100 * skips / runs,
      "% of its inputs, and so has checked little; give it domains or examples "
      "that meet its conditions",
      skips < runs ? reason : "", "\n"));
  if (skips == runs) {
    framework.report(internal::Result::kSkip, test.file, test.line,
                     ("Every input was skipped." + reason).c_str());
  }
}

}  // namespace

void Review(Subject& subject, bool is_strict) {
  const Board& board = subject.board();
  for (std::string& input : board.samples.All()) {
    absl::PrintF(
        "[  SAMPLE  ] %s\n%s", subject.name(),
        Narrate(subject, {std::move(input)}, Listing::kForFailure).text);
  }
  fflush(stdout);
  if (board.messages.size() > 0 || board.exit_code != 0) return;
  if (is_strict && board.runs > board.skips) CheckShares(subject, true);
  if (board.runs < kLeastRuns) return;
  WarnOfLostValues(subject);
  if (board.runs == board.skips) return;
  if (!is_strict && board.is_searching) CheckShares(subject, false);
  if (is_strict || board.is_searching) WarnOfIdleCalls(subject);
}

void ReportCounts(const internal::Framework& framework,
                  const internal::FuzzTest& test, const Board& board) {
  const uint64_t runs = board.runs;
  const uint64_t skips = board.skips;
  absl::PrintF("[   FUZZ   ] %d input%s ran, %d skipped\n", runs,
               runs == 1 ? "" : "s", skips);
  framework.record("fuzz_runs", absl::StrCat(runs).c_str());
  framework.record("fuzz_skips", absl::StrCat(skips).c_str());
  ReportShares(framework, board.tallies.All(Tally::kLabel), runs - skips,
               "label", "");
  const std::vector<Tallies::Count> calls = board.tallies.All(Tally::kCall);
  uint64_t all_calls = 0;
  for (const Tallies::Count& call : calls) all_calls += call.count;
  if (all_calls > 0) absl::PrintF("[   FUZZ   ] %d calls:\n", all_calls);
  ReportShares(framework, calls, all_calls, "call", "()");
  fflush(stdout);
  if (board.tallies.has_overflowed())
    Log("WARNING: %s has too many labels, and only the first are counted\n",
        FullName(test));
  WarnOfSkips(framework, test, board);
}

}  // namespace cerebro::gtest
