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

// Shares of the time while edges are being found, and once that has stalled.
constexpr double kEarlyShare = 0.03;
constexpr double kLateShare = 0.2;

// A look for compares that the input can move has all hook calls in place.
constexpr size_t kMutantsPerLook = 32;
constexpr double kRunsPerLook = 100;
constexpr size_t kClimbsPerLook = 8;

constexpr uint32_t kPatience = 96;
constexpr uint32_t kMaxPatience = 4096;

class SlackStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (!options.tuning.slack || options.use_cmp == 0 ||
        evaluator.subject().bytes.size() > evaluator.max_size() ||
        !budget_.Allows(evaluator.is_stalled() ? kLateShare : kEarlyShare))
      return;
    const Budget::Charge charge(budget_, kRunsPerLook);
    state.sources.seed_hints = StudyOf(visit).hints;
    // The same bound may guard another access by now.
    if (evaluator.runs() >= next_forgetting_) {
      std::fill_n(&hooks::least_slack[0][0], 2 * hooks::sites.size(), 0);
      next_forgetting_ = 2 * evaluator.runs();
    }
    std::vector<Lead> leads = Look();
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
    // A hard one gets longer climbs, and fewer.
    const uint32_t visits = ++visits_[lead.key];
    if (!std::has_single_bit(visits)) return Climber::kFar;
    const uintptr_t pc = hooks::sites.Address(lead.key / 2);
    evaluator.tracer().SetGauged(pc);
    const uint64_t slack = Climber::Climb(
        *this,
        {.distance = [&] { return hooks::watches.gauge.slack[lead.key % 2]; },
         .prepare = [] {},
         .function = state.program.binary().FunctionAt(pc),
         .patience = std::min(kMaxPatience, kPatience * visits),
         .max_size = ClimbSize()},
        lead.input);
    evaluator.tracer().SetGauged(0);
    return slack;
  }

  uint64_t next_forgetting_ = 0;
  absl::flat_hash_map<uint32_t, uint32_t> visits_;  // By key.
};

}  // namespace

std::unique_ptr<Stage> MakeSlackStage(const Search& search) {
  return std::make_unique<SlackStage>(search);
}

}  // namespace cerebro
