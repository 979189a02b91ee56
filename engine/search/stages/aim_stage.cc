// Works at the goal of an aimed turn. It learns which bytes the compares there
// depend on, varies those, and avoids the edits that do not get there. Inputs
// that show those compares new values are kept for further turns, in memory.

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/search/aiming/byte_roles.h"
#include "engine/search/aiming/goal.h"
#include "engine/search/climber.h"

namespace cerebro {
namespace {

constexpr char kLabel[] = "1 Aim-";

constexpr uint32_t kMutantsPerVisit = 256;
constexpr uint32_t kRunsToLearnRoles = 128;
constexpr uint32_t kRunsToShrink = 32;
constexpr uint32_t kMutantsPerFocus = 16;
constexpr uint32_t kPatience = 48;
// A visit may do the work of this many typical runs.
constexpr double kMaxWork = 2048;

constexpr size_t kMaxSpecimens = 512;
constexpr size_t kMaxBytes = size_t{64} << 20;
constexpr uint32_t kMaxRejections = 8;

class AimStage : public Stage {
 public:
  using Stage::Stage;

  bool serves_aim() const override { return true; }

  void Run(const Visit& visit) override {
    if (visit.goal == nullptr || !options.tuning.aimed_edits ||
        evaluator.subject().bytes.empty() ||
        evaluator.subject().bytes.size() > evaluator.max_size())
      return;
    if (bytes_ > kMaxBytes) {
      labs_.clear();
      bytes_ = 0;
    }
    goal_ = visit.goal;
    lab_ = &labs_[goal_];
    const Evaluator::Deadline deadline(evaluator, kMaxWork);
    state.sources.seed_hints = StudyOf(visit).hints;
    if (options.use_cmp != 0) evaluator.tracer().SetNear(goal_->compares());
    const size_t index = Choose();
    Specimen specimen = lab_->specimens[index];
    found_.clear();
    WorkOn(specimen);
    ++specimen.visits;
    lab_->specimens[index] = std::move(specimen);
    for (Specimen& it : found_) Keep(std::move(it));
    evaluator.tracer().SetNear({});
    BeginMutants();
  }

 private:
  struct Specimen {
    Parent input;
    uint64_t origin = 0;  // The hash of the subject that it is, if any.
    ByteRoles roles = {};
    uint32_t visits = 0;
  };

  // What has been learned at one goal.
  struct Lab {
    std::vector<Specimen> specimens;
    absl::flat_hash_set<uint64_t> features;
    uint32_t features_of[hooks::Watches::kMaxNear] = {};
    // By kind of mutant, as in KindOf().
    double tries[4] = {2, 2, 2, 2};
    double hits[4] = {2, 2, 1, 1};
  };

  size_t Choose() {
    std::vector<Specimen>& specimens = lab_->specimens;
    if (!specimens.empty() && random.OneIn(2)) {
      const auto age = [&](size_t it) {
        return (specimens[it].visits + 1) *
               std::bit_width(specimens[it].input.bytes.size() + 16);
      };
      size_t best = random.Below(specimens.size());
      for (int i = 0; i < 3; ++i) {
        const size_t other = random.Below(specimens.size());
        if (age(other) < age(best)) best = other;
      }
      return best;
    }
    const uint64_t origin = ContentHash(evaluator.subject().bytes);
    const auto known =
        std::find_if(specimens.begin(), specimens.end(),
                     [origin](auto& it) { return it.origin == origin; });
    return known != specimens.end() ? known - specimens.begin()
                                    : Keep({evaluator.subject(), origin});
  }

  size_t Keep(Specimen specimen) {
    std::vector<Specimen>& specimens = lab_->specimens;
    bytes_ += specimen.input.bytes.size();
    size_t index = specimens.size();
    if (index < kMaxSpecimens) {
      specimens.emplace_back();
    } else {
      index = random.Below(kMaxSpecimens);
      bytes_ -= std::min(bytes_, specimens[index].input.bytes.size());
    }
    specimens[index] = std::move(specimen);
    return index;
  }

  void WorkOn(Specimen& specimen) {
    const Evaluator::Detour detour(evaluator, specimen.input);
    specimen_ = &specimen;
    if (!evaluator.CanRun() || !Try({})) return;
    if (mutants.allows_byte_edits() && !specimen.roles.is_known()) {
      // What comes behind the goal may be where a bug shows.
      if (random.OneIn(2)) Shrink(specimen.input);
      LearnRoles(specimen);
    }
    const bool has_roles =
        specimen.roles.is_known() && !specimen.roles.are_all_inert();
    if (evaluator.is_in_stream() && !has_roles && !random.OneIn(8)) return;
    Climb(specimen.input);
    for (uint32_t i = 0; i < kMutantsPerVisit && evaluator.CanRun(); ++i) {
      const Parent& input = specimen.input;
      if (i % kMutantsPerFocus == 0) {
        state.sources.layout = &input.layout;
        mutants.BeginTurn(input.bytes,
                          has_roles ? specimen.roles.Pick(random) : input.focus,
                          MutantLimit());
      }
      if (has_roles && i % 2 == 0) {
        EditNumbers(specimen);
      } else {
        TryRandomMutant(specimen);
      }
    }
  }

  // These return whether the run got to the goal.
  bool Try(absl::Span<const Patch> patches) {
    evaluator.TryPatched(specimen_->input.bytes, patches, kLabel);
    return Look();
  }
  bool Look() {
    if (!goal_->IsHit()) return false;
    if (!HasNewValues() || found_.size() >= kMaxSpecimens) return true;
    Specimen& it = found_.emplace_back(Specimen{evaluator.Tried()});
    if (it.input.bytes.size() == specimen_->input.bytes.size())
      it.roles = specimen_->roles;
    return true;
  }

  // Distances count exactly near the bound, and by their logarithm further off.
  bool HasNewValues() {
    const auto step = [](uint64_t number) -> uint64_t {
      return number < 4 ? number : 2 + std::bit_width(number);
    };
    bool is_new = false;
    for (size_t site = 0; site < hooks::watches.near_count; ++site) {
      const hooks::Gauge& gauge = hooks::watches.near_gauges[site];
      if (gauge.calls == 0) continue;
      const uint64_t steps[] = {step(gauge.slack[0]), step(gauge.slack[1]),
                                step(gauge.calls)};
      for (uint64_t i = 0; i < std::size(steps); ++i) {
        if (!lab_->features.insert(site << 16 | i << 8 | steps[i]).second)
          continue;
        is_new = true;
        ++lab_->features_of[site];
      }
    }
    return is_new;
  }

  void Shrink(Parent& input) {
    const uint64_t values = hooks::watches.near_digest;
    const uint64_t last_run = evaluator.runs() + kRunsToShrink;
    for (uint32_t size = input.bytes.size() / 2; size >= 2; size /= 2) {
      for (uint32_t end = input.bytes.size();
           end >= size && size < input.bytes.size(); end -= size) {
        if (evaluator.runs() >= last_run || !evaluator.CanRun()) return;
        if (Try({{end - size, size, ""}}) &&
            hooks::watches.near_digest == values)
          input = evaluator.Tried();
        end = std::min<size_t>(end, input.bytes.size() + size);
      }
    }
  }

  void LearnRoles(Specimen& specimen) {
    if (!evaluator.CanRun() || !Try({})) return;
    const uint64_t values = hooks::watches.near_digest;
    const uint64_t path = state.coverage.Signature();
    const uint64_t last_run = evaluator.runs() + kRunsToLearnRoles;
    ByteRoles roles;
    roles.Learn(specimen.input.bytes,
                [&](const Patch& patch) -> std::optional<ByteRoles::Role> {
                  if (evaluator.runs() >= last_run || !evaluator.CanRun())
                    return std::nullopt;
                  return !Try({patch}) ? ByteRoles::kGuards
                         : hooks::watches.near_digest != values
                             ? ByteRoles::kSteers
                         : state.coverage.Signature() != path
                             ? ByteRoles::kMatters
                             : ByteRoles::kInert;
                });
    specimen.roles = std::move(roles);
  }

  void EditNumbers(const Specimen& specimen) {
    std::vector<Patch> patches;
    do {
      Patch patch =
          NumberEdit(specimen.input.bytes, specimen.roles.Pick(random), random);
      if (std::none_of(patches.begin(), patches.end(),
                       [&](const Patch& it) { return it.Overlaps(patch); }))
        patches.push_back(std::move(patch));
    } while (random.OneIn(3));
    Try(patches);
  }

  static size_t KindOf(const Specimen& specimen, absl::string_view mutant) {
    const std::string& input = specimen.input.bytes;
    return 2 * specimen.roles.LosesGuard(input, mutant) +
           (mutant.size() != input.size());
  }

  // A kind of mutant runs the more rarely, the more rarely it gets there.
  void TryRandomMutant(const Specimen& specimen) {
    for (uint32_t rejections = 0;; ++rejections) {
      Mutant mutant = MakeMutant();
      const size_t kind = KindOf(specimen, mutant.bytes);
      const double rate = lab_->hits[kind] / lab_->tries[kind];
      if (rejections < kMaxRejections && mutants.allows_byte_edits() &&
          random.Below(1024) > 64 + 1024 * rate)
        continue;
      evaluator.TryRandom(mutant, [this](Find find) {
        return mutants.Reward(find == Find::kNewEdge);
      });
      ++lab_->tries[kind];
      lab_->hits[kind] += Look();
      return;
    }
  }

  // Toward the bound of one compare that has shown several values.
  void Climb(const Parent& input) {
    const size_t count = hooks::watches.near_count;
    if (count == 0 || !evaluator.CanRun() || !Try({})) return;
    for (int tries = 0; tries < 4; ++tries) {
      const size_t site = random.Below(1 + random.Below(count));
      const size_t side = random.Below(2);
      const uint64_t& slack = hooks::watches.near_gauges[site].slack[side];
      if (slack == 0 || slack == hooks::Gauge::kFar ||
          lab_->features_of[site] <= 3)
        continue;
      const uint64_t before = slack;
      Parent holder = input;
      const auto distance = [&] {
        return goal_->IsHit() ? slack : Climber::kFar;
      };
      if (Climber::Climb(*this, {.distance = distance, .patience = kPatience},
                         holder) < before)
        found_.push_back({std::move(holder)});
      return;
    }
  }

  absl::flat_hash_map<const Goal*, Lab> labs_;
  size_t bytes_ = 0;  // Of their specimens.

  // Of the visit in hand.
  const Goal* goal_ = nullptr;
  Lab* lab_ = nullptr;
  const Specimen* specimen_ = nullptr;
  std::vector<Specimen> found_;
};

}  // namespace

std::unique_ptr<Stage> MakeAimStage(const Search& search) {
  return std::make_unique<AimStage>(search);
}

}  // namespace cerebro
