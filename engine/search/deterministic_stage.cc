#include "engine/search/deterministic_stage.h"

namespace cerebro {

double DeterministicStage::Need() {
  constexpr double kNeedForAim = 16;
  constexpr double kNeedForCounts = 0.25;
  constexpr size_t kFewSeeds = 64;
  for (; read_news_ < state.news.size(); ++read_news_) {
    const SeedId id = state.news[read_news_];
    const Corpus::Seed& seed = state.corpus.seed(id);
    if (!Unseen(id)) continue;
    queues_[seed.is_initial && state.sources.initial.size() <= kFewSeeds
                ? kFewInitial
            : seed.has_new_edge || seed.is_pinned ? kWithEdges
                                                  : kWithCounts]
        .push_back(id);
  }
  if (UnseenAimed()) return kNeedForAim;
  if (!queues_[kFewInitial].empty() || !queues_[kWithEdges].empty()) return 1;
  return queues_[kWithCounts].empty() ? 0 : kNeedForCounts;
}

// A find differs from its parent in one stream at most.
std::optional<SubjectId> DeterministicStage::Unseen(SeedId id) const {
  const Corpus::Seed& seed = state.corpus.seed(id);
  if (seed.metadata.done_stages == Metadata::kAllStages) return std::nullopt;
  if ((seed.metadata.done_stages & bit_) == 0) return SubjectId{id};
  const std::vector<Stream>& streams = seed.metadata.layout.streams;
  for (uint32_t i = 0; i < streams.size(); ++i) {
    if ((seed.is_initial || streams.size() == 1 || streams[i].within > 0 ||
         streams[i].begin == seed.focus) &&
        (state.corpus.metadata({id, i}).done_stages & bit_) == 0)
      return SubjectId{id, i};
  }
  return std::nullopt;
}

std::optional<SubjectId> DeterministicStage::UnseenAimed() const {
  for (const std::optional<SeedId> seed : state.aimed_seeds) {
    if (const auto id = seed ? Unseen(*seed) : std::nullopt) return id;
  }
  return std::nullopt;
}

// The weightiest of the newest and a few others. With a fixed order, a fuzzer
// that is started again after each crash would keep dying of the same bug.
std::optional<SubjectId> DeterministicStage::Take() {
  if (const auto id = UnseenAimed()) return id;
  for (std::vector<SeedId>& queue : queues_) {
    while (!queue.empty()) {
      const size_t size = queue.size();
      const size_t best = std::max<size_t>(
          {random.Below(size), random.Below(size),
           state.corpus.seed(queue.back()).is_initial ? random.Below(size)
                                                      : size - 1},
          [&](size_t a, size_t b) {
            return state.scheduler.Weight(queue[a]) <
                   state.scheduler.Weight(queue[b]);
          });
      const SeedId seed = queue[best];
      queue.erase(queue.begin() + best);
      if (const auto id = Unseen(seed)) return id;
    }
  }
  return std::nullopt;
}

void DeterministicStage::Run() {
  const std::optional<SubjectId> id = Take();
  if (!id) return;
  // First, as a successor would die of the same probes.
  state.corpus.metadata(*id).done_stages |= bit_;
  slice.ShareMetadata(*id);
  std::optional<Subject> subject = slice.Open(*id);
  if (subject && !subject->input.bytes.empty() &&
      subject->input.bytes.size() <= slice.MaxSize(*subject))
    Examine(*subject);
  if (!state.corpus.seed(id->seed).metadata.layout.streams.empty())
    state.news.push_back(id->seed);
}

}  // namespace cerebro
