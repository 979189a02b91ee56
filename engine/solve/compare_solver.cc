#include "engine/solve/compare_solver.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "engine/base/characters.h"
#include "engine/solve/indirect_operands.h"
#include "engine/solve/operand_matches.h"

namespace cerebro {
namespace {

using hooks::IntegerCompare;
using hooks::LooksLikeAddress;
using hooks::StringCompare;

constexpr size_t kMaxGoals = size_t{1} << 20;
constexpr size_t kMaxWantedSize = size_t{64} << 10;
constexpr size_t kMaxLeadsPerSeed = 8192;
// Each is a pass over the input.
constexpr size_t kMaxIndirectSearches = 128;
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

// The entry of `baseline` for the same call, or for the last one before it, of
// which that call was then a repeat. It is sorted by site.
template <typename Compare>
const Compare* SameCall(const std::vector<Compare>& baseline,
                        const Compare& compare) {
  const auto after = std::upper_bound(
      baseline.begin(), baseline.end(), compare, [](auto& a, auto& b) {
        return std::tie(a.site, a.ordinal) < std::tie(b.site, b.ordinal);
      });
  return after != baseline.begin() && after[-1].site == compare.site
             ? &after[-1]
             : nullptr;
}

template <typename Compare, typename List>
void CopyBySite(const List& list, std::vector<Compare>& copy) {
  std::vector<uint64_t> order;
  for (const Compare& compare : list)
    order.push_back(uint64_t{compare.site} << 32 | order.size());
  std::sort(order.begin(), order.end());
  copy.clear();
  for (const uint64_t key : order)
    copy.push_back(list.begin()[key & UINT32_MAX]);
}

}  // namespace

// Finds the leads in one log.
class CompareSolver::LeadFinder {
 public:
  LeadFinder(CompareSolver& solver, absl::string_view original,
             absl::string_view coloured)
      : solver_(solver),
        original_(original),
        finder_(original, coloured, solver.random_),
        indirect_(original, coloured) {}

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
        ReadSwitch(compare, log.switch_cases.begin() + compare.other);
      } else if (compare.kind == IntegerCompare::kConstant) {
        ReadConstant(compare);
      } else {
        ReadVariables(compare, 0);
        ReadVariables(compare, 1);
      }
    }
  }

  const Leads& leads() const { return leads_; }

 private:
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

  bool MaySearchIndirectly(uint64_t key,
                           const std::vector<OperandMatch>& matches) {
    if (!solver_.options_.traces_indirect_operands ||
        std::any_of(matches.begin(), matches.end(),
                    [this](auto& it) { return finder_.IsColoured(it); }))
      return false;
    const Goal& goal = solver_.goals_[key];
    return !goal.met && goal.tries < kMaxTriesPerGoal &&
           indirect_searches_++ < kMaxIndirectSearches;
  }

  void AddIndirectLeads(uint64_t goal, std::vector<Patch> patches,
                        bool wants_constant) {
    for (Patch& patch : patches) {
      AddLead(goal, {patch.position, patch.old_size, OperandMatch::kBytes},
              std::move(patch.bytes), wants_constant);
    }
  }

  // For an operand that colouring has changed, and that is not in the input.
  void ReadIndirectly(uint64_t goal, const IntegerCompare& compare, int side,
                      uint64_t wanted,
                      const std::vector<OperandMatch>& matches) {
    const IntegerCompare* before =
        SameCall(solver_.baseline_integers_, compare);
    const uint64_t found = Operand(compare, side);
    if (before == nullptr || Operand(*before, side) == found ||
        LooksLikeAddress(found) || !MaySearchIndirectly(goal, matches))
      return;
    const bool is_constant = compare.kind != IntegerCompare::kVariables;
    for (const uint64_t value : {wanted, wanted - 1, wanted + 1}) {
      if (value != wanted && compare.kind == IntegerCompare::kSwitch) break;
      AddIndirectLeads(goal,
                       indirect_.Shifted(Operand(*before, side), found, value,
                                         compare.width),
                       is_constant);
    }
  }

  void ReadIndirectly(uint64_t goal, const StringCompare& compare, int side,
                      bool is_constant) {
    const absl::string_view found = View(compare.operands[side]);
    const absl::string_view wanted = View(compare.operands[1 - side]);
    const StringCompare* before = SameCall(solver_.baseline_strings_, compare);
    if (before != nullptr) {
      AddIndirectLeads(
          goal, indirect_.Shifted(View(before->operands[side]), found, wanted),
          is_constant);
    }
    AddIndirectLeads(goal, indirect_.Widened(found, wanted), is_constant);
  }

  void ReadConstant(const IntegerCompare& compare) {
    const uint64_t goal = GoalKey(compare.site, compare.other);
    const std::vector<OperandMatch> matches =
        finder_.FindInteger(compare.value, compare.width);
    for (const OperandMatch& match : matches)
      AddIntegerLead(goal, match, compare.other, compare.width, true);
    ReadIndirectly(goal, compare, 0, compare.other, matches);
    LearnTag(compare.other, compare.width);
    // The compare may be of the input's size.
    const auto size = static_cast<uint32_t>(original_.size());
    if (compare.value == size && compare.other > size &&
        compare.other <= kMaxWantedSize && !solver_.goals_[goal].met) {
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
    const bool is_letter =
        compare.width == 1 ||
        (found <= UINT8_MAX && wanted <= UINT8_MAX && IsWordByte(wanted));
    const uint64_t goal =
        GoalKey(compare.site, is_key || is_letter ? wanted : ~uint64_t{0});
    const std::vector<OperandMatch> matches =
        finder_.FindInteger(found, compare.width);
    for (const OperandMatch& match : matches) {
      if (found != 0 || finder_.IsColoured(match)) {
        AddIntegerLead(goal, match, wanted, compare.width, is_key);
      }
    }
    ReadIndirectly(goal, compare, side, wanted, matches);
  }

  void ReadSwitch(const IntegerCompare& compare, const uint64_t* cases) {
    Meet(compare.site, compare.value);
    const std::vector<OperandMatch> matches =
        finder_.FindInteger(compare.value, compare.width);
    if (matches.empty()) {
      const IntegerCompare* before =
          SameCall(solver_.baseline_integers_, compare);
      if (before == nullptr || before->value == compare.value) return;
    }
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
      ReadIndirectly(goal, compare, 0, cases[i], matches);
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
    solver_.sources_.dictionary.Add(Dictionary::kCompared, tag);
    std::reverse(tag.begin(), tag.end());
    solver_.sources_.dictionary.Add(Dictionary::kCompared, tag);
  }

  void ReadStrings(const StringCompare& compare) {
    const bool is_search = compare.operands[0].address == 0;
    if (is_search && !solver_.options_.use_searches) return;
    for (int side : {0, 1}) {
      const absl::string_view found = View(compare.operands[side]);
      const absl::string_view wanted = View(compare.operands[1 - side]);
      const uint64_t goal = GoalKey(compare.site, Digest(wanted));
      if (wanted.empty() || !seen_.insert(goal + Digest(found)).second)
        continue;
      const bool is_constant =
          solver_.options_.is_constant(compare.operands[1 - side].address);
      if (is_constant) {
        solver_.sources_.dictionary.Add(Dictionary::kCompared, wanted);
      }
      if (found == wanted) {
        solver_.goals_[goal].met = true;
        continue;
      }
      std::vector<OperandMatch> matches = finder_.FindBytes(found);
      if (!found.empty() && matches.empty() &&
          !solver_.options_.is_constant(compare.operands[side].address) &&
          MaySearchIndirectly(goal, matches))
        ReadIndirectly(goal, compare, side, is_constant);
      if (is_search || (found.empty() && is_constant)) {  // Or an empty field.
        const auto end = static_cast<uint32_t>(original_.size());
        matches = {{0, 0, OperandMatch::kBytes},
                   {end, 0, OperandMatch::kBytes}};
      }
      for (const OperandMatch& match : matches) {
        Lead* lead = AddLead(goal, match, std::string(wanted), is_constant);
        if (lead == nullptr) continue;
        if (compare.terminated) AddTerminatedVariants(*lead);
        if (lead->is_coloured && found.size() > 1) {
          solver_.sources_.dictionary.Add(Dictionary::kCompared, wanted);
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

  CompareSolver& solver_;
  const absl::string_view original_;
  OperandFinder finder_;
  IndirectOperands indirect_;
  size_t indirect_searches_ = 0;
  Leads leads_;
  absl::flat_hash_set<uint64_t> seen_;
  absl::flat_hash_map<uint64_t, uint32_t> operand_uses_;
};

CompareSolver::CompareSolver(const Options& options, Random& random,
                             EditSources& sources)
    : options_(options), random_(random), sources_(sources) {}

std::vector<OperandHint> CompareSolver::LearnBlindly(
    const hooks::CompareLog& log) {
  std::vector<OperandHint> unmet;
  const auto learn = [&](uint64_t key, absl::string_view found,
                         absl::string_view wanted) {
    Goal& goal = goals_[key];
    goal.met |= found == wanted;
    if (goal.met) return;
    const std::optional<OperandHint> hint = MakeHint(0, found, wanted);
    if (!hint) return;
    unmet.push_back(*hint);
    if (goal.tries < kMaxTriesPerGoal) AddHint(*hint);
    goal.tries += goal.tries < kMaxTriesPerGoal;
  };
  for (const StringCompare& compare : log.strings) {
    const bool is_first = options_.is_constant(compare.operands[0].address);
    const absl::string_view wanted = View(compare.operands[is_first ? 0 : 1]);
    learn(GoalKey(compare.site, Digest(wanted)),
          View(compare.operands[is_first ? 1 : 0]), wanted);
  }
  for (const IntegerCompare& compare : log.integers) {
    if (compare.kind == IntegerCompare::kSwitch || compare.width < 1 ||
        compare.width > 8 || LooksLikeAddress(compare.value) ||
        LooksLikeAddress(compare.other) || compare.ordinal > kComparesPerLookUp)
      continue;
    const OperandMatch field = {0, compare.width, OperandMatch::kLittleEndian};
    const std::string value = field.Encode(compare.value, compare.width);
    const std::string other = field.Encode(compare.other, compare.width);
    if (compare.kind == IntegerCompare::kConstant) {
      learn(GoalKey(compare.site, compare.other), value, other);
    } else {
      learn(GoalKey(compare.site, ~uint64_t{0}), value, other);
      learn(GoalKey(compare.site, ~uint64_t{0}), other, value);
    }
  }
  // The last compares are those that stopped the run.
  if (unmet.size() > kHintsPerSeed)
    unmet.erase(unmet.begin(), unmet.end() - kHintsPerSeed);
  return unmet;
}

void CompareSolver::SetBaseline(const hooks::CompareLog& log) {
  CopyBySite(log.integers, baseline_integers_);
  CopyBySite(log.strings, baseline_strings_);
}

CompareSolver::Plan CompareSolver::Solve(const hooks::CompareLog& log,
                                         absl::string_view original,
                                         absl::string_view coloured) {
  if (goals_.size() > kMaxGoals) goals_.clear();
  LeadFinder finder(*this, original, coloured);
  finder.Read(log);
  baseline_integers_.clear();
  baseline_strings_.clear();
  return MakePlan(finder.leads(), original);
}

}  // namespace cerebro
