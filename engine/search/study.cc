#include "engine/search/study.h"

namespace cerebro {

double Study::Need() {
  constexpr double kNeedForAim = 16;
  constexpr double kNeedForCounts = 0.25;
  for (; read_news_ < state.news.size(); ++read_news_) {
    const SeedId id = state.news[read_news_];
    const Corpus::Seed& seed = state.corpus.seed(id);
    if (Unseen(id))
      (seed.has_new_edge || seed.is_pinned ? with_edges_ : with_counts_)
          .push_back(id);
  }
  if (state.aimed_seed && Unseen(*state.aimed_seed)) return kNeedForAim;
  return !with_edges_.empty() ? 1 : !with_counts_.empty() ? kNeedForCounts : 0;
}

// A find differs from its parent in one stream at most.
std::optional<SubjectId> Study::Unseen(SeedId id) const {
  const Corpus::Seed& seed = state.corpus.seed(id);
  if (seed.notes.studied_by == Notes::kAllStages) return std::nullopt;
  if ((seed.notes.studied_by & bit_) == 0) return SubjectId{id};
  const std::vector<Stream>& streams = seed.notes.layout.streams;
  for (uint32_t i = 0; i < streams.size(); ++i) {
    if ((seed.is_given || streams.size() == 1 ||
         streams[i].begin == seed.focus) &&
        (state.corpus.notes({id, i}).studied_by & bit_) == 0)
      return SubjectId{id, i};
  }
  return std::nullopt;
}

// The weightiest of the oldest, the newest and two others.
std::optional<SubjectId> Study::Take() {
  if (state.aimed_seed) {
    if (const auto id = Unseen(*state.aimed_seed)) return id;
  }
  for (std::deque<SeedId>* queue : {&with_edges_, &with_counts_}) {
    while (!queue->empty()) {
      const size_t size = queue->size();
      size_t best = 0;
      for (const size_t at :
           {size - 1, random.Below(size), random.Below(size)}) {
        if (state.scheduler.Weight((*queue)[at]) >
            state.scheduler.Weight((*queue)[best]))
          best = at;
      }
      const SeedId seed = (*queue)[best];
      queue->erase(queue->begin() + best);
      if (const auto id = Unseen(seed)) return id;
    }
  }
  return std::nullopt;
}

void Study::Run() {
  const std::optional<SubjectId> id = Take();
  if (!id) return;
  // First, as a successor would die of the same probes.
  state.corpus.notes(*id).studied_by |= bit_;
  slice.Teach(*id);
  std::optional<Subject> subject = slice.Open(*id);
  if (subject && !subject->input.bytes.empty() &&
      subject->input.bytes.size() <= slice.MaxSize(*subject))
    Examine(*subject);
  if (!state.corpus.seed(id->seed).notes.layout.streams.empty())
    state.news.push_back(id->seed);
}

}  // namespace cerebro
