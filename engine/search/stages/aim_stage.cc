// Works at one goal of the aim in each slice. It learns which bytes the
// compares there depend on, varies those, and avoids the edits that do not get
// there. Inputs that show those compares new values are kept for further turns,
// in memory.

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/search/aiming/aimer.h"
#include "engine/search/aiming/byte_roles.h"
#include "engine/search/climber.h"
#include "engine/search/havoc.h"

namespace cerebro {
namespace {

constexpr char kLabel[] = "1 Aim-";

constexpr uint32_t kMutantsPerVisit = 256;
constexpr uint32_t kRunsToLearnRoles = 128;
constexpr uint32_t kRunsToShrink = 32;
constexpr uint32_t kMutantsPerFocus = 16;
constexpr uint32_t kPatience = 48;
constexpr size_t kMaxSpecimens = 512;
constexpr size_t kMaxBytes = size_t{64} << 20;
constexpr uint32_t kMaxRejections = 8;

class AimStage : public Stage {
 public:
  explicit AimStage(const Search& search)
      : Stage(search, {.prior = search.state.aim->unplaced.empty() ? 12.0 : 4.0,
                       .floor = 1,
                       .runs = 1024,
                       .serves_aim = true}) {}

  void Run() override {
    const bool is_early = !slice.keeps_finds;
    const Ticks start = slice.runner.now();
    Goal* goal = is_early ? aimer_.NextEarly() : aimer_.Next();
    const std::optional<SeedId> seed =
        goal != nullptr ? goal->PickSeed() : std::nullopt;
    if (seed) {
      state.aimed_seeds[visits_++ % state.aimed_seeds.size()] = seed;
      Visit(*goal, slice.OpenAny(*seed));
      goal->NoteWork(slice.runner.now() - start);
      // Each colouring may show another way through.
      if (goal->is_gate())
        state.corpus.metadata({*seed}).done_stages &= ~BitOf(StageId::solve);
    } else if (!is_early && slice.GoesOn()) {
      Turn turn = state.scheduler.Next();
      Havoc(*this, slice.OpenAny(turn.seed), turn);
    }
    if (!is_early)
      aimer_.Charge(seed ? goal : nullptr, slice.runner.now() - start + 1);
  }

 private:
  void Visit(const Goal& goal, const Subject& subject) {
    if (subject.input.bytes.empty() ||
        subject.input.bytes.size() > slice.MaxSize(subject))
      return;
    if (bytes_ > kMaxBytes) {
      labs_.clear();
      bytes_ = 0;
    }
    goal_ = &goal;
    lab_ = &labs_[goal_];
    if (options.use_cmp != 0) slice.runner.SetNear(goal.compares());
    const size_t index = Choose(subject);
    Specimen specimen = lab_->specimens[index];
    found_.clear();
    WorkOn(specimen);
    ++specimen.visits;
    lab_->specimens[index] = std::move(specimen);
    for (Specimen& it : found_) Keep(std::move(it));
    slice.runner.SetNear({});
  }

  struct Specimen : Subject {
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

  size_t Choose(const Subject& subject) {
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
    const uint64_t origin = ContentHash(subject.input.bytes);
    const auto known =
        std::find_if(specimens.begin(), specimens.end(),
                     [origin](auto& it) { return it.origin == origin; });
    return known != specimens.end() ? known - specimens.begin()
                                    : Keep({subject, origin});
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
    specimen_ = &specimen;
    if (!Try({})) return;
    if (mutants.allows_byte_edits() && !specimen.roles.is_known()) {
      // What comes behind the goal may be where a bug shows.
      if (random.OneIn(2)) Shrink(specimen);
      LearnRoles(specimen);
    }
    const bool has_roles =
        specimen.roles.is_known() && !specimen.roles.are_all_inert();
    if (specimen.envelope && !has_roles && !random.OneIn(8)) return;
    ClimbNear(specimen);
    for (uint32_t i = 0; i < kMutantsPerVisit && slice.GoesOn(); ++i) {
      if (i % kMutantsPerFocus == 0)
        slice.BeginMutants(specimen, has_roles ? specimen.roles.Pick(random)
                                               : specimen.input.focus);
      if (has_roles && i % 2 == 0) {
        EditNumbers(specimen);
      } else {
        TryRandomMutant(specimen);
      }
    }
  }

  // These return whether the run got to the goal.
  bool Try(absl::Span<const Patch> patches) {
    return slice.Try(*specimen_, patches, kLabel) && Look();
  }
  bool Look() {
    if (!goal_->IsHit()) return false;
    if (!HasNewValues() || found_.size() >= kMaxSpecimens) return true;
    Specimen& it = found_.emplace_back(Specimen{slice.Tried(*specimen_)});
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

  void Shrink(Specimen& specimen) {
    const uint64_t values = hooks::watches.near_digest;
    uint32_t runs = 0;
    ForEachCut(specimen.input.bytes, 2, [&](const Patch& cut) {
      if (Try({cut}) && hooks::watches.near_digest == values)
        specimen.input = slice.Tried(specimen).input;
      return ++runs < kRunsToShrink;
    });
  }

  void LearnRoles(Specimen& specimen) {
    if (!Try({})) return;
    const uint64_t values = hooks::watches.near_digest;
    const uint64_t path = state.coverage.Signature();
    uint32_t runs = 0;
    ByteRoles roles;
    roles.Learn(specimen.input.bytes,
                [&](const Patch& patch) -> std::optional<ByteRoles::Role> {
                  if (++runs > kRunsToLearnRoles || !slice.GoesOn())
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
      const Mutant mutant = slice.MakeMutant(specimen);
      const size_t kind = KindOf(specimen, mutant.bytes);
      const double rate = lab_->hits[kind] / lab_->tries[kind];
      if (rejections < kMaxRejections && mutants.allows_byte_edits() &&
          random.Below(1024) > 64 + 1024 * rate)
        continue;
      if (!slice.TryMutant(specimen, mutant)) return;
      ++lab_->tries[kind];
      lab_->hits[kind] += Look();
      return;
    }
  }

  // Toward the bound of one compare that has shown several values.
  void ClimbNear(const Subject& input) {
    const size_t count = hooks::watches.near_count;
    if (count == 0 || !Try({})) return;
    for (int tries = 0; tries < 4; ++tries) {
      const size_t site = random.Below(1 + random.Below(count));
      const size_t side = random.Below(2);
      const uint64_t& slack = hooks::watches.near_gauges[site].slack[side];
      if (slack == 0 || slack == hooks::Gauge::kFar ||
          lab_->features_of[site] <= 3)
        continue;
      const uint64_t before = slack;
      Subject holder = input;
      const auto distance = [&](const Trace&) {
        return goal_->IsHit() ? slack : hooks::Gauge::kFar;
      };
      if (Climb(*this, distance, kNoFunction, kPatience, holder) < before)
        found_.push_back({std::move(holder)});
      return;
    }
  }

  Aimer aimer_{*this};
  absl::flat_hash_map<const Goal*, Lab> labs_;
  size_t visits_ = 0;
  size_t bytes_ = 0;  // Of their specimens.

  // Of the visit in hand.
  const Goal* goal_ = nullptr;
  Lab* lab_ = nullptr;
  const Specimen* specimen_ = nullptr;
  std::vector<Specimen> found_;
};

}  // namespace

std::unique_ptr<Stage> MakeAimStage(const Search& search) {
  return MakeIf<AimStage>(
      search.state.aim != nullptr && !search.state.aim->places.empty(), search);
}

}  // namespace cerebro
