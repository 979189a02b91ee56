#include "engine/mutate/compare_solver.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/mutate/characters.h"
#include "engine/mutate/operand_matches.h"

namespace cerebro {
namespace {

using hooks::IntegerCompare;
using hooks::LooksLikeAddress;
using hooks::StringCompare;

constexpr size_t kMaxAttemptsPerSeed = 512;
// A goal that has had this many tries gets only what a seed has to spare.
constexpr uint16_t kMaxTriesPerGoal = 16;
constexpr size_t kSpareAttemptsPerSeed = 48;
constexpr size_t kHintsPerSeed = 32;
constexpr size_t kRecentHints = 2048;
constexpr size_t kMaxGoals = size_t{1} << 20;
constexpr size_t kMaxWantedSize = size_t{64} << 10;
constexpr size_t kMaxLeadsPerSeed = 8192;
// Optimisers merge `a == x && b == y` into one branch, which shows no progress
// until both hold. So a replacement is also tried with its neighbours'.
constexpr size_t kNeighboursEachSide = 3;
// A value that one site compares with this many others is being looked up.
constexpr uint32_t kComparesPerLookUp = 3;

uint64_t GoalKey(uint32_t site, uint64_t wanted) {
  return Mix(wanted ^ 0x243F6A8885A308D3,
             (uint64_t{site} << 32 | site) ^ 0x13198A2E03707344);
}

uint64_t Operand(const IntegerCompare& compare, int side) {
  return side == 0 ? compare.value : compare.other;
}

uint64_t OperandKey(const IntegerCompare& compare, int side) {
  return GoalKey(2 * compare.site + side, Operand(compare, side));
}

uint64_t Digest(absl::string_view bytes) {
  uint64_t digest = 0;
  for (char c : bytes) digest = (digest + c + 1) * 0x100000001B3;
  return digest;
}

bool Overlap(const CompareSolver::Patch& a, const CompareSolver::Patch& b) {
  return a.position < b.position + b.old_size &&
         b.position < a.position + a.old_size;
}

template <typename T>
void Shuffle(std::vector<T>& items, Random& random) {
  for (size_t i = items.size(); i > 1; --i) {
    std::swap(items[i - 1], items[random.Below(i)]);
  }
}

}  // namespace

// The work on one log.
class CompareSolver::Survey {
 public:
  Survey(CompareSolver& solver, absl::string_view original,
         absl::string_view coloured)
      : solver_(solver),
        tuning_(solver.options_.tuning),
        original_(original),
        finder_(original, coloured, tuning_, solver.random_) {}

  void Read(const hooks::CompareLog& log) {
    for (const StringCompare& compare : log.strings) ReadStrings(compare);
    for (const IntegerCompare& compare : log.integers) {
      if (compare.kind != IntegerCompare::kVariables) continue;
      ++operand_uses_[OperandKey(compare, 0)];
      ++operand_uses_[OperandKey(compare, 1)];
    }
    for (const IntegerCompare& compare : log.integers) {
      // A racing thread may have garbled the entry.
      if (compare.width < 1 || compare.width > 8) continue;
      if (compare.value == compare.other &&
          compare.kind != IntegerCompare::kSwitch) {
        if (compare.kind == IntegerCompare::kConstant) {
          Meet(compare.site, compare.value);
        }
        continue;
      }
      if (!seen_.insert(GoalKey(compare.site, compare.value) + compare.other)
               .second) {
        continue;
      }
      if (compare.kind == IntegerCompare::kSwitch) {
        if (compare.other + compare.case_count > log.switch_cases.size())
          continue;
        if (tuning_.switches)
          ReadSwitch(compare, log.switch_cases.begin() + compare.other);
      } else if (compare.kind == IntegerCompare::kConstant) {
        if (tuning_.constant_compares) ReadConstant(compare);
      } else if (tuning_.variable_compares) {
        ReadVariables(compare, 0);
        ReadVariables(compare, 1);
      }
    }
  }

  Plan MakePlan() {
    Plan plan;
    std::vector<std::pair<uint32_t, uint32_t>> order;  // Doubt, then index.
    for (uint32_t i = 0; i < leads_.size(); ++i) {
      const Goal& goal = solver_.goals_[leads_[i].goal];
      order.emplace_back(
          goal.met ? UINT16_MAX
                   : 2 * std::bit_width(goal.tries) + !leads_[i].is_coloured,
          i);
    }
    Shuffle(order, solver_.random_);
    absl::flat_hash_set<uint64_t> hinted;
    for (const auto& [doubt, index] : order) {
      if (plan.hints.size() == kHintsPerSeed) break;
      if (!hinted.insert(leads_[index].goal).second) continue;
      const Patch& patch = leads_[index].patch;
      if (const auto hint = solver_.AddHint(
              patch.position, original_.substr(patch.position, patch.old_size),
              patch.bytes)) {
        plan.hints.push_back(*hint);
      }
    }
    std::stable_sort(order.begin(), order.end(),
                     [](auto a, auto b) { return a.first < b.first; });
    for (const auto& [doubt, index] : order) {
      Goal& goal = solver_.goals_[leads_[index].goal];
      const bool is_open = !goal.met && goal.tries < kMaxTriesPerGoal;
      if (plan.attempts.size() >=
          (is_open ? kMaxAttemptsPerSeed : kSpareAttemptsPerSeed)) {
        continue;
      }
      if (goal.tries < UINT16_MAX) ++goal.tries;
      AddAttempts(index, plan.attempts);
    }
    return plan;
  }

 private:
  // One way to meet one goal.
  struct Lead {
    uint64_t goal;
    Patch patch;
    std::vector<std::string> variants;  // Other bytes worth a try there.
    bool is_coloured;
    bool wants_constant;
  };

  void Meet(uint32_t site, uint64_t value) {
    solver_.goals_[GoalKey(site, value)].met = true;
  }

  Lead* AddLead(uint64_t goal, const OperandMatch& match, std::string bytes,
                bool wants_constant) {
    if (leads_.size() == kMaxLeadsPerSeed ||
        !seen_.insert(Mix(goal + match.position, Digest(bytes) | 1)).second) {
      return nullptr;
    }
    return &leads_.emplace_back(
        Lead{goal,
             {match.position, match.size, std::move(bytes)},
             {},
             finder_.IsColoured(match),
             wants_constant});
  }

  // The compare may be for "less" or "greater", so the neighbours count too.
  void AddIntegerLead(uint64_t goal, const OperandMatch& match, uint64_t wanted,
                      size_t width, bool wants_constant) {
    if (!match.CanHold(wanted, width)) return;
    if (Lead* lead =
            AddLead(goal, match, match.Encode(wanted, width), wants_constant)) {
      lead->variants = {match.Encode(wanted + 1, width),
                        match.Encode(wanted - 1, width)};
    }
  }

  void ReadConstant(const IntegerCompare& compare) {
    const uint64_t goal = GoalKey(compare.site, compare.other);
    for (const OperandMatch& match :
         finder_.FindInteger(compare.value, compare.width)) {
      AddIntegerLead(goal, match, compare.other, compare.width, true);
    }
    LearnTag(compare.other, compare.width);
    // The compare may be of the input's size.
    const auto size = static_cast<uint32_t>(original_.size());
    if (tuning_.size_compares && compare.value == size &&
        compare.other > size && compare.other <= kMaxWantedSize &&
        !solver_.goals_[goal].met) {
      if (Lead* lead = AddLead(goal, {size, 0, OperandMatch::kBytes},
                               std::string(compare.other - size, '\0'), true)) {
        lead->variants = {lead->patch.bytes + '\0'};
      }
    }
  }

  // Looks for the operand on `side` in the input.
  void ReadVariables(const IntegerCompare& compare, int side) {
    const uint64_t found = Operand(compare, side);
    const uint64_t wanted = Operand(compare, 1 - side);
    if (LooksLikeAddress(wanted)) return;
    // A table's keys are constants to us. Small ones may be a loop's counter.
    const bool is_key =
        wanted > UINT8_MAX &&
        operand_uses_[OperandKey(compare, side)] >= kComparesPerLookUp;
    if (is_key) LearnTag(wanted, compare.width);
    // Letters are worth telling apart; a checksum is never the same twice.
    const uint64_t goal = GoalKey(
        compare.site, is_key || compare.width == 1 ? wanted : ~uint64_t{0});
    for (const OperandMatch& match :
         finder_.FindInteger(found, compare.width)) {
      if (found != 0 || finder_.IsColoured(match)) {
        AddIntegerLead(goal, match, wanted, compare.width, is_key);
      }
    }
  }

  void ReadSwitch(const IntegerCompare& compare, const uint64_t* cases) {
    Meet(compare.site, compare.value);
    const std::vector<OperandMatch> matches =
        finder_.FindInteger(compare.value, compare.width);
    if (matches.empty()) return;
    // A large switch in a loop would flood the plan with cases long met.
    const size_t chosen = solver_.random_.Below(compare.case_count);
    for (size_t i = 0; i < compare.case_count; ++i) {
      const uint64_t goal = GoalKey(compare.site, cases[i]);
      const Goal& state = solver_.goals_[goal];
      if (cases[i] == compare.value ||
          (i != chosen && (state.met || state.tries >= kMaxTriesPerGoal))) {
        continue;
      }
      for (const OperandMatch& match : matches) {
        if (match.CanHold(cases[i], compare.width)) {
          AddLead(goal, match, match.Encode(cases[i], compare.width), true);
        }
      }
      LearnTag(cases[i], compare.width);
    }
  }

  // A constant that reads as text, such as 'IHDR', is a token in some order.
  void LearnTag(uint64_t constant, size_t width) {
    const uint32_t size = (std::bit_width(constant) + 7) / 8;
    if (size < 3) return;
    std::string tag = OperandMatch{0, size, OperandMatch::kLittleEndian}.Encode(
        constant, width);
    if (!std::all_of(tag.begin(), tag.end(), IsTextByte)) return;
    solver_.sources_.vocabulary.Add(Vocabulary::kCompared, tag);
    std::reverse(tag.begin(), tag.end());
    solver_.sources_.vocabulary.Add(Vocabulary::kCompared, tag);
  }

  void ReadStrings(const StringCompare& compare) {
    const bool is_search = compare.operands[0].address == 0;
    if (!(is_search ? solver_.options_.use_searches : tuning_.string_compares))
      return;
    for (int side : {0, 1}) {
      const absl::string_view found = View(compare.operands[side]);
      const absl::string_view wanted = View(compare.operands[1 - side]);
      const uint64_t goal = GoalKey(compare.site, Digest(wanted));
      if (wanted.empty() || !seen_.insert(goal + Digest(found)).second)
        continue;
      const bool is_constant =
          solver_.options_.is_constant(compare.operands[1 - side].address);
      if (is_constant) {
        solver_.sources_.vocabulary.Add(Vocabulary::kCompared, wanted);
      }
      if (found == wanted) {
        solver_.goals_[goal].met = true;
        continue;
      }
      std::vector<OperandMatch> matches = finder_.FindBytes(found);
      if (is_search || (found.empty() && is_constant)) {  // Or an empty field.
        const auto end = static_cast<uint32_t>(original_.size());
        matches = {{0, 0, OperandMatch::kBytes},
                   {end, 0, OperandMatch::kBytes}};
      }
      for (const OperandMatch& match : matches) {
        Lead* lead = AddLead(goal, match, std::string(wanted), is_constant);
        if (lead == nullptr) continue;
        if (compare.terminated && tuning_.terminators)
          AddTerminatedVariants(*lead);
        if (lead->is_coloured && found.size() > 1) {
          solver_.sources_.vocabulary.Add(Vocabulary::kCompared, wanted);
        }
      }
    }
  }

  // The text may end at a zero byte, in a field whose size must not change.
  static void AddTerminatedVariants(Lead& lead) {
    std::string padded = lead.patch.bytes + '\0';
    padded.resize(std::max<size_t>(padded.size(), lead.patch.old_size));
    lead.variants.push_back(std::move(padded));
  }

  void AddAttempts(size_t index, std::vector<Attempt>& attempts) {
    const Lead& lead = leads_[index];
    const Patch& patch = lead.patch;
    const bool on_coloured = !lead.wants_constant;
    attempts.push_back({{patch}, on_coloured});
    if (!lead.is_coloured && patch.old_size == 1) return;
    for (const std::string& bytes : lead.variants) {
      attempts.push_back(
          {{{patch.position, patch.old_size, bytes}}, on_coloured});
    }
    if (patch.bytes.size() > patch.old_size &&
        patch.position + patch.old_size < original_.size()) {  // No shifting.
      const auto size = static_cast<uint32_t>(
          std::min(patch.bytes.size(), original_.size() - patch.position));
      attempts.push_back({{{patch.position, size, patch.bytes}}, on_coloured});
    }
    if (lead.is_coloured && tuning_.joint_compares)
      AddJointAttempts(index, attempts);
  }

  void AddJointAttempts(size_t index, std::vector<Attempt>& attempts) {
    // Each direction alone: a check on the other side may have to keep failing.
    for (int step : {-1, 1}) {
      Attempt joint = {{leads_[index].patch}, !leads_[index].wants_constant};
      size_t at = index + step;
      for (size_t looked = 0;
           at < leads_.size() && looked < 4 * kNeighboursEachSide &&
           joint.patches.size() <= kNeighboursEachSide;
           at += step, ++looked) {
        const Lead& other = leads_[at];
        if (other.is_coloured && !solver_.goals_[other.goal].met &&
            std::none_of(joint.patches.begin(), joint.patches.end(),
                         [&](const Patch& patch) {
                           return Overlap(patch, other.patch);
                         })) {
          joint.patches.push_back(other.patch);
          if (step > 0 && joint.patches.size() == 2) attempts.push_back(joint);
        }
      }
      if (joint.patches.size() > 2) attempts.push_back(std::move(joint));
    }
  }

  CompareSolver& solver_;
  const Tuning& tuning_;
  const absl::string_view original_;
  OperandFinder finder_;
  std::vector<Lead> leads_;  // In the order of the log.
  absl::flat_hash_set<uint64_t> seen_;
  absl::flat_hash_map<uint64_t, uint32_t> operand_uses_;
};

std::string CompareSolver::Attempt::Apply(absl::string_view original,
                                          absl::string_view coloured) const {
  std::string input(on_coloured_input ? coloured : original);
  std::vector<const Patch*> from_the_end;
  from_the_end.reserve(patches.size());
  for (const Patch& patch : patches) from_the_end.push_back(&patch);
  std::sort(
      from_the_end.begin(), from_the_end.end(),
      [](const Patch* a, const Patch* b) { return a->position > b->position; });
  for (const Patch* patch : from_the_end) {
    input.replace(patch->position, patch->old_size, patch->bytes);
  }
  return input;
}

CompareSolver::CompareSolver(const Options& options, Random& random,
                             EditSources& sources)
    : options_(options), random_(random), sources_(sources) {}

std::optional<OperandHint> CompareSolver::AddHint(uint32_t position,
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
  std::vector<OperandHint>& recent = sources_.recent_hints;
  if (recent.size() < kRecentHints) {
    recent.push_back(hint);
  } else {
    recent[random_.Below(recent.size())] = hint;
  }
  return hint;
}

void CompareSolver::LearnBlindly(const hooks::CompareLog& log) {
  for (const IntegerCompare& compare : log.integers) {
    if (compare.kind != IntegerCompare::kConstant || compare.width < 1 ||
        compare.width > 8 || LooksLikeAddress(compare.value) ||
        goals_[GoalKey(compare.site, compare.other)].tries++ >=
            kMaxTriesPerGoal) {
      continue;
    }
    const OperandMatch field = {0, compare.width, OperandMatch::kLittleEndian};
    AddHint(0, field.Encode(compare.value, compare.width),
            field.Encode(compare.other, compare.width));
  }
}

CompareSolver::Plan CompareSolver::Study(const hooks::CompareLog& log,
                                         absl::string_view original,
                                         absl::string_view coloured) {
  if (goals_.size() > kMaxGoals) goals_.clear();
  Survey survey(*this, original, coloured);
  survey.Read(log);
  return survey.MakePlan();
}

}  // namespace cerebro
