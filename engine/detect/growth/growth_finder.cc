#include "engine/detect/growth/growth_finder.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "engine/base/sanitizer.h"
#include "engine/detect/growth/ladder.h"
#include "engine/detect/growth/meter.h"
#include "engine/detect/symbols.h"
#include "engine/feedback/raw_counters.h"
#include "engine/structure/patch.h"

namespace cerebro {
namespace {

constexpr double kNoiseSeconds = 10e-6;
constexpr double kNoiseBytes = 64 << 10;
constexpr double kGoalBytes = 256 << 20;
// So long, one run is as good as the better of two, and has a profile.
constexpr double kLongSeconds = 0.04;
constexpr double kSlopeOfCurve = 1.6;
constexpr double kLeastOwnShare = 0.25;

// What it takes to be reported. Two doublings of a square make 16 times the
// cost, and 11.5 times are an exponent of 1.76.
struct Standard {
  double each_exponent;
  double exponent;
  double progress;
};
constexpr Standard kOfSearch = {1.5, 1.76, 1};
constexpr Standard kOfReplay = {1.35, 1.5, 0.05};

// Measures ever more copies of one pattern.
class Climb : private fuzzer::Witness {
 public:
  Climb(Trials& trials, const Pattern& pattern, size_t most_copies)
      : trials_(trials), pattern_(pattern), most_copies_(most_copies) {
    Measure(1);
  }

  // Returns false, having done nothing, at the top.
  bool Step() {
    if (last_.copies >= most_copies_ || progress() >= 1 || is_sanitizers() ||
        !trials_.GoesOn())
      return false;
    Measure(std::min({time_.NextCopies(), memory_.NextCopies(), most_copies_}));
    return true;
  }

  const Meter::Cost& last() const { return last_; }
  double progress() const { return ladder().progress(); }
  double slope() const { return std::max(time_.Slope(), memory_.Slope()); }
  bool is_of_memory() const { return memory_.progress() > time_.progress(); }
  const std::vector<uintptr_t>& loop() const {
    return is_of_memory() ? last_.peak_stack : last_.profile.loop;
  }

  bool IsUpTo(const Standard& standard) {
    exponent_ = ladder().Exponent(standard.each_exponent).value_or(0);
    return exponent_ >= standard.exponent && progress() >= standard.progress &&
           !is_sanitizers();
  }
  // Whether the cost is not the target's own.
  bool is_sanitizers() const {
    return !is_of_memory() && last_.profile.own_share < kLeastOwnShare;
  }

  [[noreturn]] void Report() {
    trials_.Report(pattern_.Expand(last_.copies),
                   pattern_.AsTrailer(last_.copies), Detector::kGrowth,
                   Ending::kGrowth, *this);
  }

 private:
  const Ladder& ladder() const { return is_of_memory() ? memory_ : time_; }

  double GoalSeconds() const {
    // A plain build is the faster the more this one checks.
    const double goal = SanitizerOwnsHeap() ? 1.4 : 1;
    const int64_t timeout = trials_.limits().timeout_seconds;
    return timeout > 0 ? std::min(goal, timeout / 3.0) : goal;
  }
  double GoalBytes() const {
    double goal = kGoalBytes;
    for (const int64_t mb :
         {trials_.limits().rss_mb, trials_.limits().malloc_mb})
      if (mb > 0) goal = std::min<double>(goal, mb << 17);
    return goal;
  }

  void Measure(size_t copies) {
    const bool may_be_long = last_.seconds > kLongSeconds / 4;
    last_ = meter_.Measure(pattern_, copies, may_be_long);
    if (last_.seconds < kLongSeconds || !may_be_long) {
      const double first = last_.seconds;
      last_ = meter_.Measure(pattern_, copies, first >= kLongSeconds);
      last_.seconds = std::min(first, last_.seconds);
    }
    time_.Add(copies, last_.seconds);
    memory_.Add(copies, last_.bytes);
  }

  uint64_t Fingerprint() const override { return 0; }
  void Testify(fuzzer::LineWriter write) override {
    constexpr double kSteep = 5;
    write(absl::StrFormat(
        "The %s grows as n^%.1f%s with the n copies in this input:\n  %s\n"
        "It has %d bytes, and takes %.2f s and %.0f MiB. %s:\n",
        is_of_memory() ? "memory" : "time", exponent_,
        exponent_ > kSteep ? ", so perhaps exponentially," : "",
        pattern_.Describe(last_.copies), pattern_.Expand(last_.copies).size(),
        last_.seconds, last_.bytes / (1 << 20),
        is_of_memory() ? "The memory is taken at" : "The hot loop is at"));
    fuzzer::FormatStack(loop(), write);
  }

  Trials& trials_;
  const Pattern& pattern_;
  const size_t most_copies_;
  Meter meter_{trials_};
  Ladder time_{kNoiseSeconds, GoalSeconds()};
  Ladder memory_{kNoiseBytes, GoalBytes()};
  Meter::Cost last_;
  double exponent_ = 0;
};

// Counters show a nested loop with a dozen copies, but not a memmove(). So each
// edge whose hits grow is timed once, and more often and for longer if they
// grow as a square. Returns the seconds that a run may take before its cost has
// to rise fast, or 0.
double Screen(Trials& trials, const Pattern& pattern) {
  constexpr size_t kStride = 3;  // Odd, as the counters wrap.
  constexpr int kTriesForSquare = 3;
  constexpr double kPatience[] = {0.002, 0.002, 0.02};
  enum Shape : uint8_t { kLine, kCurve, kSquare };
  std::string hits[4];
  for (size_t i = 0; i < std::size(hits); ++i) {
    trials.Run(pattern.Expand((i + 1) * kStride), {});
    hits[i] = ReadCounters();
    if (i > 0 && (hits[i] == hits[i - 1] || hits[i].size() != hits[0].size()))
      return 0;
  }
  double patience = 0;
  for (size_t edge = 0; edge < hits[0].size(); ++edge) {
    uint8_t rises[3];
    for (size_t i = 0; i < std::size(rises); ++i)
      rises[i] = hits[i + 1][edge] - hits[i][edge];
    const uint8_t bend = rises[1] - rises[0];
    const uint8_t next_bend = rises[2] - rises[1];
    if (rises[2] == 0 || rises[1] == 0 || (bend == 0) != (next_bend == 0))
      continue;
    const Shape shape = bend == 0           ? kLine
                        : bend == next_bend ? kSquare
                                            : kCurve;
    if (trials.memory()->MarkAnother(HashOf(TrialMemory::kGrowingEdge, edge,
                                            shape, pattern.number_at > 0),
                                     shape == kSquare ? kTriesForSquare : 1))
      patience = std::max(patience, kPatience[shape]);
  }
  return patience;
}

// Climbs until `progress`. Returns false once the cost looks no worse than
// n log n.
bool ClimbTo(double progress, double patience, Climb& climb) {
  constexpr double kSlopeOfLine = 1.3;
  constexpr double kMorePatience = 16;
  constexpr size_t kManyCopies = 1 << 16;
  while (climb.progress() < progress) {
    const Meter::Cost& last = climb.last();
    if (climb.slope() < (last.seconds > kMorePatience * patience ? kSlopeOfCurve
                         : last.seconds > patience || last.copies > kManyCopies
                             ? kSlopeOfLine
                             : -INFINITY) ||
        !climb.Step())
      return false;
  }
  return true;
}

// Cuts what the cost of so many copies does not need: around the copies, or
// also in them. Shorter copies may cost less in step with their size.
Pattern Shrink(Trials& trials, const Meter::Cost& cost, bool is_of_memory,
               Pattern pattern, bool cuts_copies) {
  constexpr double kLeastKept = 0.75;
  constexpr int kCutsPerPart = 32;
  const double first_stride = pattern.stride();
  Meter meter(trials);
  const auto offer = [&](Pattern other) {
    const double part =
        kLeastKept * std::max(other.stride() / first_stride, 1.0 / 3);
    const auto keeps_cost = [&] {
      const Meter::Cost it = meter.Measure(other, cost.copies, false);
      return is_of_memory ? it.bytes >= kLeastKept * cost.bytes
                          : it.seconds >= part * cost.seconds;
    };
    if (other != pattern && !other.unit.empty() && keeps_cost() && keeps_cost())
      pattern = std::move(other);
  };
  using Parts = std::vector<std::string Pattern::*>;
  Pattern unnumbered = pattern;
  unnumbered.number_at = 0;
  if (cuts_copies) offer(unnumbered);
  for (const auto part :
       cuts_copies ? Parts{&Pattern::closer, &Pattern::unit}
                   : Parts{&Pattern::tail, &Pattern::middle, &Pattern::head}) {
    int cuts = 0;
    const auto try_cut = [&](const Patch& cut) {
      Pattern other = pattern;
      ApplyPatches({cut}, other.*part);
      if (part == &Pattern::unit && other.number_at > cut.position)
        other.number_at -=
            std::min<size_t>(cut.old_size, other.number_at - cut.position);
      offer(std::move(other));
      return ++cuts < kCutsPerPart && trials.GoesOn();
    };
    try_cut({0, static_cast<uint32_t>((pattern.*part).size()), ""});
    ForEachCut(pattern.*part, 1, try_cut);
  }
  return pattern;
}

uint64_t KeyOfLoop(const Climb& climb) {
  return HashOf(
      TrialMemory::kGrowingLoop,
      climb.loop().empty() ? 0 : CodePlace::Of(climb.loop()[0]).NameHash());
}

// A short profile may tell another function than a long one.
void Finish(Trials& trials, double patience, Climb& climb) {
  const std::optional<uint64_t> early_key =
      climb.loop().empty() ? std::nullopt : std::optional(KeyOfLoop(climb));
  if (!ClimbTo(1, patience, climb) || !climb.IsUpTo(kOfSearch)) return;
  const bool is_new = trials.memory()->Mark(KeyOfLoop(climb));
  if (early_key) trials.memory()->Mark(*early_key);
  if (is_new) climb.Report();
}

}  // namespace

void FindGrowth(Trials& trials, const Pattern& pattern, size_t max_size) {
  constexpr size_t kLeastCopies = 12;
  constexpr double kProgressForShrinking = 0.004;
  constexpr double kProgressForProfile = 0.08;
  if (pattern.CopiesIn(max_size) < kLeastCopies) return;
  const double patience = Screen(trials, pattern);
  if (patience == 0) return;
  Climb first(trials, pattern, pattern.CopiesIn(max_size));
  if (!ClimbTo(kProgressForShrinking, patience, first)) return;
  while (first.slope() < kSlopeOfCurve &&
         first.progress() < kProgressForProfile) {
    if (!ClimbTo(first.progress() * 1.01, patience, first)) return;
  }
  const Meter::Cost small = first.last();
  if (!ClimbTo(kProgressForProfile, patience, first) || first.is_sanitizers() ||
      trials.memory()->Has(KeyOfLoop(first)))
    return;
  // A cut may have left only a linear cost that is as large.
  const Pattern bare =
      Shrink(trials, small, first.is_of_memory(), pattern, false);
  const Pattern least = Shrink(trials, small, first.is_of_memory(), bare, true);
  for (const Pattern& it : {least, bare}) {
    if (it == pattern) break;
    Climb climb(trials, it, it.CopiesIn(max_size));
    if (ClimbTo(kProgressForProfile, patience, climb) &&
        climb.slope() >= kSlopeOfCurve)
      return Finish(trials, patience, climb);
  }
  Finish(trials, patience, first);
}

void ReplayGrowth(Trials& trials, absl::string_view body,
                  const Trailer& trailer) {
  const auto pattern = Pattern::Of(body, trailer);
  if (!pattern) {
    return trials.Note(
        "WARNING: this file has been edited, so its trailer no longer tells "
        "its pattern; its growth is not checked");
  }
  Climb climb(trials, pattern->first, pattern->second);
  while (climb.Step()) continue;
  if (climb.IsUpTo(kOfReplay)) climb.Report();
}

}  // namespace cerebro
