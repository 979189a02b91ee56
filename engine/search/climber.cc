#include "engine/search/climber.h"

#include <algorithm>
#include <array>

#include "engine/solve/extrapolation.h"

namespace cerebro {
namespace {

constexpr char kLabel[] = "1 Climb-";
// Less than this part of the way to a bound is no progress.
constexpr uint64_t kLeastProgress = 1024;

}  // namespace

uint64_t Climber::Climb(const Search& search, const Goal& goal,
                        Subject& holder) {
  const std::optional<Trace> trace = search.slice.Try(holder, {}, kLabel);
  if (!trace) return kFar;
  Climber climber(search, goal, holder, goal.distance(*trace));
  climber.Run();
  return climber.distance_;
}

Climber::Climber(const Search& search, const Goal& goal, Subject& holder,
                 uint64_t distance)
    : Search(search),
      goal_(goal),
      holder_(holder),
      distance_(distance),
      path_(state.coverage, [&](uint32_t edge) {
        return goal.function != kNoFunction &&
               state.program.binary().FunctionOfEdge(edge) == goal.function;
      }) {}

void Climber::Run() {
  if (goal_.bottom != 0) PumpHolder();
  slice.BeginMutants(holder_, holder_.input.focus);
  for (uint32_t left = goal_.patience;
       left > 0 && distance_ != kFar && (goal_.bottom == 0 || distance_ > 0) &&
       slice.GoesOn();
       --left) {
    const uint64_t before = distance_;
    const auto trace = slice.TryMutant(holder_, slice.MakeMutant(holder_));
    if (!trace || !Judge(*trace)) continue;
    if (goal_.bottom != 0) PumpHolder();
    slice.BeginMutants(holder_, holder_.input.focus);
    if (before - distance_ > (goal_.bottom == 0 ? before / kLeastProgress : 0))
      left = goal_.patience;
  }
}

bool Climber::IsOnPath() const {
  return path_.size() == 0 || path_.Lost(/*counts=*/false) == 0;
}

// Returns whether the result has become the holder.
bool Climber::TryPatch(const Subject& input, const Patch& patch) {
  const std::optional<Trace> trace = slice.Try(input, {patch}, kLabel);
  if (!trace || goal_.distance(*trace) >= distance_ || !IsOnPath())
    return false;
  distance_ = goal_.distance(*trace);
  holder_ = slice.Tried(input);
  return true;
}

// What a loop or a recursion consumes tends to repeat.
void Climber::PumpHolder() {
  for (bool has_grown = true; has_grown && distance_ > 0;) {
    const std::vector<Patch> patches =
        Pump(holder_.input.bytes, slice.MaxSize(holder_));
    has_grown =
        std::any_of(patches.begin(), patches.end(),
                    [this](const Patch& it) { return TryPatch(holder_, it); });
  }
}

// Returns whether the holder has changed.
bool Climber::Judge(const Trace& trace) {
  const uint64_t old = distance_;
  const uint64_t distance = goal_.distance(trace);
  // At the bound, other inputs that are there may show what it guards.
  if (distance == kFar || (distance == old && old > 1) ||
      (distance > old && (goal_.bottom != 0 || old <= 1)) || !IsOnPath())
    return false;
  const Subject mutant = slice.Tried(holder_);
  if (distance == old && mutant.input.bytes.size() > holder_.input.bytes.size())
    return false;
  const std::string before = holder_.input.bytes;
  if (distance <= old) {
    holder_ = mutant;
    distance_ = distance;
  }
  // A worse mutant gives the slope too, unless it has moved other bytes.
  if (distance == old || distance == 0 || !mutants.allows_byte_edits() ||
      (distance > old && mutant.input.bytes.size() != before.size()))
    return distance <= old;
  const double gain =
      distance < old ? old - distance : -static_cast<double>(distance - old);
  return FollowSlope(before, mutant, distance, gain) || distance < old;
}

// The edit from `before` to `after` has gained so much, and left `distance`.
bool Climber::FollowSlope(const std::string& before, const Subject& after,
                          uint64_t distance, double gain) {
  const uint64_t old = distance_;
  // The bound itself may be on the other path.
  const std::array<uint64_t, 2> ways = {
      goal_.bottom == 0 ? distance
                        : std::min(goal_.bottom - distance, distance),
      goal_.bottom == 0 ? distance - 1 : 0};
  for (const uint64_t way : ways) {
    for (const Patch& patch : Extrapolate(before, after.input.bytes, way / gain,
                                          slice.MaxSize(holder_))) {
      if (distance_ > distance - way) TryPatch(after, patch);
    }
    if (distance > kLeastProgress) break;
  }
  return distance_ < old;
}

}  // namespace cerebro
