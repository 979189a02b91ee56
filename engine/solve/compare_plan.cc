// The part of CompareSolver that turns leads into attempts and hints.

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/solve/compare_solver.h"

namespace cerebro {
namespace {

constexpr size_t kMaxAttemptsPerSeed = 512;
constexpr size_t kSpareAttemptsPerSeed = 48;
constexpr size_t kRecentHints = 2048;
// Optimisers merge `a == x && b == y` into one branch, which shows no progress
// until both hold. So a replacement is also tried with its neighbours'.
constexpr size_t kNeighboursEachSide = 3;

template <typename T>
void Shuffle(std::vector<T>& items, Random& random) {
  for (size_t i = items.size(); i > 1; --i) {
    std::swap(items[i - 1], items[random.Below(i)]);
  }
}

}  // namespace

std::optional<OperandHint> CompareSolver::MakeHint(uint32_t position,
                                                   absl::string_view found,
                                                   absl::string_view wanted) {
  if (found.empty() || found.size() > OperandHint::kMaxSize ||
      wanted.size() > OperandHint::kMaxSize) {
    return std::nullopt;
  }
  OperandHint hint = {};
  hint.position = position;
  hint.found_size = found.copy(hint.found, found.size());
  hint.wanted_size = wanted.copy(hint.wanted, wanted.size());
  return hint;
}

void CompareSolver::AddHint(const OperandHint& hint) {
  std::vector<OperandHint>& recent = sources_.recent_hints;
  if (recent.size() < kRecentHints) {
    recent.push_back(hint);
  } else {
    recent[random_.Below(recent.size())] = hint;
  }
}

CompareSolver::Plan CompareSolver::MakePlan(const Leads& leads,
                                            absl::string_view original) {
  Plan plan;
  std::vector<std::pair<uint32_t, uint32_t>> order;  // Doubt, then index.
  for (uint32_t i = 0; i < leads.size(); ++i) {
    const Goal& goal = goals_[leads[i].goal];
    order.emplace_back(
        goal.met ? UINT16_MAX
                 : 2 * std::bit_width(goal.tries) + !leads[i].is_coloured,
        i);
  }
  Shuffle(order, random_);
  absl::flat_hash_set<uint64_t> hinted;
  for (const auto& [doubt, index] : order) {
    if (plan.hints.size() == kHintsPerSeed) break;
    if (!hinted.insert(leads[index].goal).second) continue;
    const Patch& patch = leads[index].patch;
    if (const auto hint = MakeHint(
            patch.position, original.substr(patch.position, patch.old_size),
            patch.bytes)) {
      AddHint(*hint);
      plan.hints.push_back(*hint);
    }
  }
  std::stable_sort(order.begin(), order.end(),
                   [](auto a, auto b) { return a.first < b.first; });
  for (const auto& [doubt, index] : order) {
    Goal& goal = goals_[leads[index].goal];
    const bool is_open = !goal.met && goal.tries < kMaxTriesPerGoal;
    if (plan.attempts.size() >=
        (is_open ? kMaxAttemptsPerSeed : kSpareAttemptsPerSeed)) {
      continue;
    }
    if (goal.tries < UINT16_MAX) ++goal.tries;
    AddAttempts(leads, index, original, plan.attempts);
  }
  return plan;
}

void CompareSolver::AddAttempts(const Leads& leads, size_t index,
                                absl::string_view original,
                                std::vector<Attempt>& attempts) {
  const Lead& lead = leads[index];
  const Patch& patch = lead.patch;
  const bool on_coloured = !lead.wants_constant;
  attempts.push_back({{patch}, on_coloured});
  if (!lead.is_coloured && patch.old_size == 1) return;
  for (const std::string& bytes : lead.variants) {
    attempts.push_back(
        {{{patch.position, patch.old_size, bytes}}, on_coloured});
  }
  if (patch.bytes.size() > patch.old_size &&
      patch.position + patch.old_size < original.size()) {  // No shifting.
    const auto size = static_cast<uint32_t>(
        std::min(patch.bytes.size(), original.size() - patch.position));
    attempts.push_back({{{patch.position, size, patch.bytes}}, on_coloured});
  }
  if (lead.is_coloured) AddJointAttempts(leads, index, attempts);
}

void CompareSolver::AddJointAttempts(const Leads& leads, size_t index,
                                     std::vector<Attempt>& attempts) {
  // Each direction alone: a check on the other side may have to keep failing.
  for (int step : {-1, 1}) {
    Attempt joint = {{leads[index].patch}, !leads[index].wants_constant};
    size_t at = index + step;
    for (size_t looked = 0;
         at < leads.size() && looked < 4 * kNeighboursEachSide &&
         joint.patches.size() <= kNeighboursEachSide;
         at += step, ++looked) {
      const Lead& other = leads[at];
      if (other.is_coloured && !goals_[other.goal].met &&
          std::none_of(joint.patches.begin(), joint.patches.end(),
                       [&](const Patch& patch) {
                         return patch.Overlaps(other.patch);
                       })) {
        joint.patches.push_back(other.patch);
        if (step > 0 && joint.patches.size() == 2) attempts.push_back(joint);
      }
    }
    if (joint.patches.size() > 2) attempts.push_back(std::move(joint));
  }
}

}  // namespace cerebro
