#include "engine/language/follow_sets.h"

#include <algorithm>
#include <string_view>

namespace cerebro {

std::array<uint64_t, 2> FollowSets::Contexts(const Sentence& sentence,
                                             size_t index) {
  const auto hash = [&](size_t back) {
    const Kind kind = back <= index ? sentence.kind(index - back) : ";";
    return std::hash<std::string_view>()({kind.data(), kind.size()});
  };
  return {hash(1), HashOf(hash(1), hash(2))};
}

bool FollowSets::Has(uint64_t context, Kind kind) const {
  const auto set = followers_.find(context);
  return set != followers_.end() &&
         std::any_of(set->second.begin(), set->second.end(),
                     [&](const Follower& it) { return it.kind == kind; });
}

bool FollowSets::Has(const Sentence& sentence, size_t index) const {
  return Has(Contexts(sentence, index)[1], sentence.kind(index));
}

void FollowSets::Add(const Sentence& sentence, size_t index) {
  constexpr size_t kMaxContexts = size_t{1} << 16;
  const Kind kind = sentence.kind(index);
  for (const uint64_t context : Contexts(sentence, index)) {
    if (followers_.size() < kMaxContexts && !Has(context, kind))
      followers_[context].push_back({kind});
  }
}

Kind FollowSets::Draw(const Sentence& sentence, Random& random) {
  const auto [short_context, long_context] =
      Contexts(sentence, sentence.size());
  auto set = followers_.find(long_context);
  if (set == followers_.end() || random.OneIn(3))
    set = followers_.find(short_context);
  if (set == followers_.end()) return {};
  // Many keywords can serve as names too, and would crowd them out.
  if (random.OneIn(3) && Has(set->first, kName)) return kName;
  std::vector<Follower>& followers = set->second;
  Follower* const chosen = std::min(
      {&followers[random.Below(followers.size())],
       &followers[random.Below(followers.size())]},
      [](const Follower* a, const Follower* b) { return a->uses < b->uses; });
  ++chosen->uses;
  return chosen->kind;
}

}  // namespace cerebro
