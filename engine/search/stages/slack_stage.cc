// Brings the operands of compares together. A bound that is off by one fails at
// one value only, long after its line is covered.

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "engine/search/climber.h"
#include "sancov-hooks/sites.h"

namespace cerebro {
namespace {

// It finds bugs that no new edge comes with, so it keeps a part of its share.
constexpr double kShare = 0.2;
constexpr double kLeastMerit = 0.2;

// A look for compares that the input can move has all hook calls in place.
constexpr size_t kMutantsPerLook = 32;
constexpr double kRunsPerLook = 100;
constexpr size_t kClimbsPerLook = 8;
// A look and its climbs may do the work of this many typical runs.
constexpr double kMaxWork = 1 << 17;
constexpr uint32_t kLooksUntilForgetting = 16;

// It grows each time that a compare's climbs have doubled.
constexpr uint32_t kPatience = 64;
constexpr uint32_t kMaxPatience = 2048;

class SlackStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (!options.tuning.slack || options.use_cmp == 0 ||
        evaluator.subject().bytes.size() > evaluator.max_size() ||
        !budget_.Allows(ShareOf(visit) * kShare * budget_.Merit(kLeastMerit),
                        -kRunsPerLook) ||
        !IsDrawn(visit))
      return;
    const Budget::Charge charge(budget_, kRunsPerLook);
    const Evaluator::Deadline deadline(evaluator, kMaxWork);
    state.sources.seed_hints = StudyOf(visit).hints;
    // The same bound may guard another access by now.
    if (empty_looks_ >= kLooksUntilForgetting) {
      std::fill_n(&hooks::least_slack[0][0], 2 * hooks::sites.size(), 0);
      empty_looks_ = 0;
    }
    std::vector<Lead> leads = Look();
    empty_looks_ = leads.empty() ? empty_looks_ + 1 : 0;
    std::stable_sort(leads.begin(), leads.end(), [this](auto& a, auto& b) {
      return Visits(a.key) < Visits(b.key);
    });
    for (size_t i = 0; i < leads.size(); ++i) {
      uint32_t& least = hooks::least_slack[leads[i].key / 2][leads[i].key % 2];
      if (i >= kClimbsPerLook) {
        least += least < UINT32_MAX;  // So that it shows again.
      } else if (Climb(leads[i]) == 0) {
        least = 1;
      }
    }
    BeginMutants();
  }

 private:
  // A mutant that has brought a compare closer than ever.
  struct Lead {
    uint32_t key;  // As in hooks::tightened.
    Parent input;
  };

  std::vector<Lead> Look() {
    std::vector<Lead> leads;
    evaluator.tracer().SetTracksSlack(true);
    for (size_t i = 0; i < kMutantsPerLook && evaluator.CanRun(); ++i) {
      hooks::tightened.Clear();
      TryMutant();
      for (const uint32_t key : hooks::tightened) {
        std::erase_if(leads, [key](const Lead& it) { return it.key == key; });
        if (leads.size() < kMutantsPerLook)
          leads.push_back({key, evaluator.Tried()});
      }
    }
    evaluator.tracer().SetTracksSlack(false);
    return leads;
  }

  uint32_t Visits(uint32_t key) const {
    const auto entry = visits_.find(key);
    return entry != visits_.end() ? entry->second : 0;
  }

  uint64_t Climb(Lead& lead) {
    const uint32_t round = std::bit_width(++visits_[lead.key]);
    const uintptr_t pc = hooks::sites.Address(lead.key / 2);
    evaluator.tracer().SetGauged(pc);
    const uint64_t slack = Climber::Climb(
        *this,
        {.distance = [&] { return hooks::watches.gauge.slack[lead.key % 2]; },
         .function = state.program.binary().FunctionAt(pc),
         .patience = std::min(kMaxPatience, kPatience * round * round)},
        lead.input);
    evaluator.tracer().SetGauged(0);
    return slack;
  }

  uint32_t empty_looks_ = 0;                        // In a row.
  absl::flat_hash_map<uint32_t, uint32_t> visits_;  // By key.
};

}  // namespace

std::unique_ptr<Stage> MakeSlackStage(const Search& search) {
  return std::make_unique<SlackStage>(search);
}

}  // namespace cerebro
