#include "engine/search/climber.h"

#include <algorithm>
#include <array>

#include "engine/solve/extrapolation.h"

namespace cerebro {
namespace {

constexpr char kLabel[] = "1 Climb-";
// A climb may do the work of this many typical runs for each of its patience.
constexpr double kMaxWork = 64;
// Less than this part of the way to a bound is no progress.
constexpr uint64_t kLeastProgress = 1024;

}  // namespace

uint64_t Climber::Climb(const Search& search, const Goal& goal,
                        Parent& holder) {
  if (!search.evaluator.CanRun() || holder.bytes.empty()) return kFar;
  const Evaluator::Detour detour(search.evaluator, holder);
  const Evaluator::Deadline deadline(search.evaluator,
                                     kMaxWork * goal.patience);
  search.evaluator.TryPatched(holder.bytes, {}, kLabel);
  Climber climber(search, goal, holder);
  climber.Run();
  return climber.distance_;
}

Climber::Climber(const Search& search, const Goal& goal, Parent& holder)
    : Search(search),
      goal_(goal),
      holder_(holder),
      distance_(goal.distance()),
      path_(state.coverage, [&](uint32_t edge) {
        return goal.function != kNoFunction &&
               state.program.binary().FunctionOfEdge(edge) == goal.function;
      }) {}

void Climber::Run() {
  if (goal_.bottom != 0) PumpHolder();
  BeginMutants();
  for (uint32_t left = goal_.patience;
       left > 0 && distance_ != kFar && (goal_.bottom == 0 || distance_ > 0) &&
       evaluator.CanRun();
       --left) {
    const uint64_t before = distance_;
    TryMutant();
    if (!JudgeMutant()) continue;
    if (goal_.bottom != 0) PumpHolder();
    BeginMutants();
    if (before - distance_ > (goal_.bottom == 0 ? before / kLeastProgress : 0))
      left = goal_.patience;
  }
}

bool Climber::IsOnPath() const {
  return path_.size() == 0 || path_.Lost(/*counts=*/false) == 0;
}

// Returns whether the result has become the holder.
bool Climber::TryPatch(const Parent& input, const Patch& patch) {
  if (!evaluator.CanRun()) return false;
  const Evaluator::Detour detour(evaluator, input);
  evaluator.TryPatched(input.bytes, {patch}, kLabel);
  if (goal_.distance() >= distance_ || !IsOnPath()) return false;
  distance_ = goal_.distance();
  holder_ = evaluator.Tried();
  return true;
}

// What a loop or a recursion consumes tends to repeat.
void Climber::PumpHolder() {
  for (bool has_grown = true; has_grown && distance_ > 0;) {
    const std::vector<Patch> patches =
        Pump(holder_.bytes, evaluator.max_size());
    has_grown =
        std::any_of(patches.begin(), patches.end(),
                    [this](const Patch& it) { return TryPatch(holder_, it); });
  }
}

// Returns whether the holder has changed.
bool Climber::JudgeMutant() {
  const uint64_t old = distance_;
  const uint64_t distance = goal_.distance();
  // At the bound, other inputs that are there may show what it guards.
  if (distance == kFar || (distance == old && old > 1) ||
      (distance > old && (goal_.bottom != 0 || old <= 1)) || !IsOnPath())
    return false;
  const Parent mutant = evaluator.Tried();
  if (distance == old && mutant.bytes.size() > holder_.bytes.size())
    return false;
  const std::string before = holder_.bytes;
  if (distance <= old) {
    holder_ = mutant;
    distance_ = distance;
  }
  // A worse mutant gives the slope too, unless it has moved other bytes.
  if (distance == old || distance == 0 || !mutants.allows_byte_edits() ||
      (distance > old && mutant.bytes.size() != before.size()))
    return distance <= old;
  const double gain =
      distance < old ? old - distance : -static_cast<double>(distance - old);
  return FollowSlope(before, mutant, distance, gain) || distance < old;
}

// The edit from `before` to `after` has gained so much, and left `distance`.
bool Climber::FollowSlope(const std::string& before, const Parent& after,
                          uint64_t distance, double gain) {
  const uint64_t old = distance_;
  // The bound itself may be on the other path.
  const std::array<uint64_t, 2> ways = {
      goal_.bottom == 0 ? distance
                        : std::min(goal_.bottom - distance, distance),
      goal_.bottom == 0 ? distance - 1 : 0};
  for (const uint64_t way : ways) {
    for (const Patch& patch :
         Extrapolate(before, after.bytes, way / gain, evaluator.max_size())) {
      if (distance_ > distance - way) TryPatch(after, patch);
    }
    if (distance > kLeastProgress) break;
  }
  return distance_ < old;
}

}  // namespace cerebro
