// Havoc at an edge that few runs pass, in the bytes that lead to it. The
// schedule follows uncovered code, and bugs sit in covered code.

#include "absl/container/flat_hash_map.h"
#include "engine/base/characters.h"
#include "engine/search/havoc.h"

namespace cerebro {
namespace {

constexpr int kDraws = 8;
constexpr uint32_t kFirstStretches = 8;
constexpr uint32_t kLeastStretch = 8;
// A visit counts like so many sampled hits, even if its mutants miss the edge.
constexpr uint32_t kHitsPerVisit = 2;

class RareStage : public Stage {
 public:
  explicit RareStage(const Search& search)
      : Stage(search,
              {.prior = 0.15, .floor = 0.75, .runs = 256, .seeks_bugs = true}) {
  }

  double Need() override { return state.edge_holders.empty() ? 0 : 1; }

  void Run() override {
    auto [edge, seed] = random.Pick(state.edge_holders);
    for (int i = 1; i < kDraws; ++i) {
      const auto other = random.Pick(state.edge_holders);
      if (Passes(other.first, other.second) < Passes(edge, seed))
        std::tie(edge, seed) = other;
    }
    ++visits_[edge];
    Subject subject = slice.OpenAny(seed);
    const std::optional<size_t> focus = Locate(subject, edge);
    if (focus) subject.input.focus = *focus;
    state.sources.keeps_focus = focus.has_value();
    Havoc(*this, std::move(subject));
    state.sources.keeps_focus = false;
  }

 private:
  double Passes(EdgeId edge, SeedId seed) const {
    const auto visits = visits_.find(edge);
    return (1 + state.scheduler.SampledHits(edge) +
            (visits != visits_.end() ? kHitsPerVisit * visits->second : 0)) *
           std::sqrt(std::max(1.0, state.scheduler.RelativeCost(seed))) /
           state.scheduler.Damping(seed);
  }

  // Narrows down the stretch whose change loses the edge, and least else.
  std::optional<size_t> Locate(const Subject& subject, EdgeId edge) {
    std::optional<size_t> focus;
    uint32_t begin = 0;
    uint32_t size = subject.input.bytes.size();
    for (uint32_t parts = kFirstStretches; size > kLeastStretch; parts = 2) {
      const uint32_t step = (size + parts - 1) / parts;
      const uint32_t end = begin + size;
      size_t most_edges = 0;
      for (uint32_t at = begin; at < end; at += step) {
        Patch patch = {at, std::min(step, end - at), ""};
        patch.bytes = subject.input.bytes.substr(at, patch.old_size);
        // Letters and digits mostly stay such, and signs stay.
        for (char& byte : patch.bytes)
          byte ^= IsTextByte(byte) && !IsWordByte(byte) ? 0 : 1;
        const Trace* const trace = slice.Try(subject, {patch}, "1 Locate-");
        if (!trace || trace->coverage.WasEdgeHit(edge) ||
            trace->coverage.HitEdgeCount() < most_edges)
          continue;
        most_edges = trace->coverage.HitEdgeCount();
        begin = at;
        size = patch.old_size;
      }
      if (most_edges == 0) break;
      focus = begin + size / 2;
    }
    return focus;
  }

  absl::flat_hash_map<EdgeId, uint32_t> visits_;
};

}  // namespace

std::unique_ptr<Stage> MakeRareStage(const Search& search) {
  return MakeIf<RareStage>(search.options.tuning.rare_edges &&
                               search.options.schedule == Schedule::kCerebro &&
                               search.mutants.allows_byte_edits(),
                           search);
}

}  // namespace cerebro
