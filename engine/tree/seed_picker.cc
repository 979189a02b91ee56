#include "engine/tree/seed_picker.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "engine/base/clock.h"
#include "engine/corpus/corpus.h"
#include "engine/exec/trailer.h"

namespace cerebro {
namespace {

// An input that takes longer makes a poor seed.
constexpr int64_t kTimeoutSeconds = 1;
// Probes have this many runs, and then a third of all.
constexpr size_t kFirstProbeRuns = 2000;
constexpr size_t kLeastPrefix = 512;
// Time counts only in whole steps, so that quick targets repeat.
constexpr int64_t kTimeStepMicros = 10 * kMicrosPerMilli;
constexpr double kCostOfTimeStep = 50;
constexpr double kBytesPerCost = 4096;

}  // namespace

SeedPicker::SeedPicker(Supervisor& supervisor, StopRules& stop_rules,
                       int64_t deadline_micros)
    : supervisor_(supervisor),
      stop_rules_(stop_rules),
      deadline_micros_(deadline_micros),
      target_(supervisor, RemoteTarget::Manner::kAside) {
  target_.limits().timeout_seconds = kTimeoutSeconds;
}

bool SeedPicker::IsOver() {
  return has_broken_down_ || NowMicros() > deadline_micros_ ||
         supervisor_.is_stop_requested() || stop_rules_.IsDue();
}

void SeedPicker::Exclude(absl::string_view input) {
  for (const uint32_t edge : Run(Input(input, {}), nullptr))
    owners_[edge] = nullptr;
}

size_t SeedPicker::Offer(absl::string_view bytes, bool may_probe,
                         Locate locate) {
  const size_t known = owners_.size();
  PaddedRun best = Try(bytes, {}, locate);
  // Any padding would seem to help it.
  if (failed_hashes_.contains(ContentHash(Input(bytes, {})))) return 0;
  if (!padding().empty()) {
    const PaddedRun padded = Try(bytes, padding(), locate);
    if (!best.Beats(padded)) best = padded;
  }
  if (best.Beats(record_) ||
      (may_probe && 3 * probe_runs_ < 3 * kFirstProbeRuns + runs_)) {
    const double cost = cost_;
    best = FindPadding(best, [&](const Padding& other) {
      ++probe_runs_;
      return Run(Input(bytes, other), &locate).size();
    });
    cost_ = cost;
  }
  if (best.edges > record_.edges) {
    record_ = best;
    Try(bytes, padding(), locate);
  }
  if (owners_.size() == known) return 0;
  // Long seeds are slow, and often only their start counts.
  for (size_t size = bytes.size() / 2; size >= kLeastPrefix; size /= 2)
    Try(bytes.substr(0, size), best.padding, locate);
  return owners_.size() - known;
}

std::string SeedPicker::Input(absl::string_view bytes, Padding padding) const {
  const int64_t limit = supervisor_.options().max_len;
  return padding.Around(bytes).substr(0, limit > 0 ? limit : SIZE_MAX);
}

PaddedRun SeedPicker::Try(absl::string_view bytes, Padding padding,
                          Locate locate) {
  const std::string input = Input(bytes, padding);
  const auto [count, is_new] = edge_counts_.try_emplace(ContentHash(input));
  if (!is_new) return {padding, count->second};
  std::shared_ptr<const Pick> pick;
  for (const uint32_t edge : Run(input, &locate)) {
    ++count->second;
    const auto [owner, is_first] = owners_.try_emplace(edge);
    if (!is_first && (owner->second == nullptr ||
                      owner->second->input.size() <= input.size()))
      continue;
    if (pick == nullptr)
      pick = std::make_shared<const Pick>(Pick{input, locate(), padding});
    owner->second = pick;
  }
  return {padding, count->second};
}

std::vector<uint32_t> SeedPicker::Run(absl::string_view input,
                                      const Locate* locate) {
  if (IsOver()) return {};
  if (!TrailerOf(input).empty()) {  // It is a finding.
    failed_hashes_.insert(ContentHash(input));
    return {};
  }
  ++runs_;
  const int64_t start = NowMicros();
  const absl::StatusOr<RemoteTarget::Result> result = target_.Run(input);
  const int64_t steps = (NowMicros() - start) / kTimeStepMicros;
  cost_ += 1 + static_cast<double>(input.size()) / kBytesPerCost +
           static_cast<double>(steps) * kCostOfTimeStep;
  // The first fuzzing worker will meet the same trouble, and report it.
  has_broken_down_ = !result.ok();
  if (has_broken_down_) return {};
  if (result->failure && locate != nullptr) {
    failed_hashes_.insert(ContentHash(input));
    if (result->failure->ending == Ending::kTimeout) {
      ++slow_count_;
    } else {
      failures_.try_emplace(result->bug.signature.Title(),
                            Pick{std::string(input), (*locate)(), {}});
    }
  }
  std::vector<uint32_t> edges;
  for (const Feature feature : result->features) {
    if (result->accepted && IsEdge(CounterOf(feature)))
      edges.push_back(CounterOf(feature));
  }
  return edges;
}

std::vector<SeedPicker::Pick> SeedPicker::Picks() const {
  absl::flat_hash_map<const Pick*, size_t> counts;
  for (const auto& [edge, owner] : owners_) {
    if (owner != nullptr) ++counts[owner.get()];
  }
  std::vector<Pick> picks;
  for (const auto& [pick, count] : counts)
    picks.emplace_back(*pick).edges = count;
  std::ranges::sort(picks, {}, [](const Pick& it) {
    return std::tie(it.origin.file, it.origin.line, it.input);
  });
  return picks;
}

}  // namespace cerebro
