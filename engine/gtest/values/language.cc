#include "engine/gtest/values/language.h"

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kMaxWork = 5'000'000;

// An automaton with a choice of ways. Place 0 is the end.
class Ways {
 public:
  using Places = std::vector<uint32_t>;
  struct Place {
    int low = 1;  // With no bytes, all of `next` are reached at once.
    int high = 0;
    Places next = {};
  };

  // Returns the place from which `pattern` leads to `next`.
  uint32_t Add(const Pattern& pattern, uint32_t next) {
    if (!Spend(kWorkOfPlace)) return 0;
    switch (pattern.kind) {
      case Pattern::kBytes:
        return Push({pattern.low, pattern.high, {next}});
      case Pattern::kRow:
        for (size_t i = pattern.parts.size(); i-- > 0;)
          next = Add(pattern.parts[i], next);
        return next;
      case Pattern::kChoice: {
        Place fork;
        for (const Pattern& part : pattern.parts)
          fork.next.push_back(Add(part, next));
        return Push(std::move(fork));
      }
      case Pattern::kRepeat:
        return AddRepeat(pattern, next);
    }
    return 0;
  }

  // The end and the places with bytes that `starts` reach at once, sorted.
  Places Closure(Places starts) {
    seen_.resize(places_.size());
    ++round_;
    Places found;
    while (!starts.empty() && Spend(1)) {
      const uint32_t at = starts.back();
      starts.pop_back();
      if (std::exchange(seen_[at], round_) == round_) continue;
      const Place& place = places_[at];
      if (at == 0 || place.low <= place.high) {
        found.push_back(at);
      } else {
        starts.insert(starts.end(), place.next.begin(), place.next.end());
      }
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  // Where the bytes that `places` tell apart begin, and then 256.
  std::vector<int> Borders(const Places& places) const {
    std::vector<int> borders = {256};
    for (const uint32_t at : places) {
      if (at != 0)
        borders.insert(borders.end(), {places_[at].low, places_[at].high + 1});
    }
    std::sort(borders.begin(), borders.end());
    borders.erase(std::unique(borders.begin(), borders.end()), borders.end());
    return borders;
  }

  Places Follow(const Places& places, int byte) {
    Places next;
    if (!Spend(places.size())) return next;
    for (const uint32_t at : places) {
      if (places_[at].low <= byte && byte <= places_[at].high)
        next.push_back(places_[at].next[0]);
    }
    return Closure(std::move(next));
  }

  bool Spend(size_t work) { return (work_ += work) <= kMaxWork; }

 private:
  static constexpr size_t kWorkOfPlace = 10;

  uint32_t Push(Place place) {
    places_.push_back(std::move(place));
    return places_.size() - 1;
  }

  uint32_t AddRepeat(const Pattern& pattern, uint32_t next) {
    const Pattern& part = pattern.parts[0];
    uint32_t start = next;
    if (pattern.high == Pattern::kEndless) {
      start = Push({});
      const uint32_t body = Add(part, start);
      places_[start].next = {body, next};
    }
    for (int i = pattern.low; i < pattern.high && Spend(0); ++i)
      start = Push({.next = {Add(part, start), next}});
    for (int i = 0; i < pattern.low && Spend(0); ++i) start = Add(part, start);
    return start;
  }

  std::vector<Place> places_ = {{}};
  std::vector<uint32_t> seen_;
  uint32_t round_ = 0;
  size_t work_ = 0;
};

}  // namespace

absl::StatusOr<Language> Language::Of(const Pattern& pattern) {
  Ways ways;
  std::map<Ways::Places, uint32_t> numbers;
  std::vector<const Ways::Places*> sets;
  const auto number_of = [&](Ways::Places places) {
    const auto [entry, is_new] =
        numbers.emplace(std::move(places), sets.size());
    if (is_new) sets.push_back(&entry->first);
    return entry->second;
  };
  number_of(ways.Closure({ways.Add(pattern, 0)}));

  Language language;
  while (language.states_.size() < sets.size()) {
    const Ways::Places& places = *sets[language.states_.size()];
    State& state = language.states_.emplace_back();
    if (!places.empty() && places[0] == 0) state.distance = 0;
    const std::vector<int> borders = ways.Borders(places);
    for (size_t i = 0; i + 1 < borders.size(); ++i) {
      Ways::Places next = ways.Follow(places, borders[i]);
      if (next.empty()) continue;
      state.steps.push_back({static_cast<uint8_t>(borders[i]),
                             static_cast<uint8_t>(borders[i + 1] - 1),
                             number_of(std::move(next))});
    }
    if (!ways.Spend(0) || sets.size() > kMaxStates) {
      return absl::InvalidArgumentError(
          "it is too large; use lower counts, or WithSize");
    }
  }
  language.MeasureDistances();
  language.MeasureReach();
  return language;
}

void Language::MeasureDistances() {
  std::vector<std::vector<uint32_t>> sources(states_.size());
  std::vector<uint32_t> queue;
  for (uint32_t at = 0; at < states_.size(); ++at) {
    if (states_[at].distance == 0) queue.push_back(at);
    for (const Step& step : states_[at].steps) sources[step.next].push_back(at);
  }
  for (size_t i = 0; i < queue.size(); ++i) {
    for (const uint32_t source : sources[queue[i]]) {
      if (states_[source].distance != kNever) continue;
      states_[source].distance = states_[queue[i]].distance + 1;
      queue.push_back(source);
    }
  }
}

// From the ends backwards. The states that are left lead to a loop.
void Language::MeasureReach() {
  std::vector<std::vector<uint32_t>> sources(states_.size());
  std::vector<uint32_t> open_steps(states_.size());
  std::vector<uint32_t> longest(states_.size());
  std::vector<uint32_t> queue;
  for (uint32_t at = 0; at < states_.size(); ++at) {
    for (const Step& step : states_[at].steps) {
      if (states_[step.next].distance == kNever) continue;
      sources[step.next].push_back(at);
      ++open_steps[at];
    }
    if (open_steps[at] == 0) queue.push_back(at);
  }
  for (size_t i = 0; i < queue.size(); ++i) {
    const uint32_t reach = states_[queue[i]].reach = longest[queue[i]];
    for (const uint32_t source : sources[queue[i]]) {
      longest[source] = std::max(longest[source], reach + 1);
      if (--open_steps[source] == 0) queue.push_back(source);
    }
  }
}

const Language::Step* Language::Wander(const State& state, size_t wanted,
                                       size_t room, bool favours_wide,
                                       Random& random) const {
  const Step* chosen = nullptr;
  size_t best = 0;
  size_t total = 0;
  for (const Step& step : state.steps) {
    const State& next = states_[step.next];
    const size_t reach = std::min(wanted, size_t{next.reach} + 1);
    if (next.distance >= std::min<size_t>(room, kNever) || reach < best)
      continue;
    if (reach > std::exchange(best, reach)) total = 0;
    const size_t weight = favours_wide ? step.high - step.low + 1 : 1;
    total += weight;
    if (random.Below(total) < weight) chosen = &step;
  }
  return chosen;
}

std::string Language::Sample(absl::string_view hint, size_t least, size_t most,
                             Random& random) const {
  // So far past the hint it still wanders, before it takes the shortest way.
  constexpr size_t kSlack = 24;
  const size_t size_wanted = std::max(hint.size(), size_t{shortest()});
  const bool follows_hint = random.OneIn(2);
  const bool favours_wide = !random.OneIn(3);
  std::string text;
  for (const State* state = states_.data();;) {
    const size_t size = text.size();
    if (state->distance == 0 && size >= std::max(least, hint.size()))
      return text;
    const size_t room = size < std::max(least, size_wanted) + kSlack
                            ? most - size
                            : state->distance;
    const size_t wanted = least - std::min(least, size);
    const Step* step = nullptr;
    uint8_t byte = 0;
    if (follows_hint && size < hint.size()) {
      step = Choose(*state, room, byte = hint[size]);
      if (byte != static_cast<uint8_t>(hint[size]) ||
          (step != nullptr && size_t{states_[step->next].reach} + 1 < wanted))
        step = nullptr;
    }
    if (step == nullptr) {
      step = Wander(*state, wanted, room, favours_wide && size < size_wanted,
                    random);
      if (step == nullptr) return text;
      byte = random.Between(step->low, step->high);
    }
    text += static_cast<char>(byte);
    state = &states_[step->next];
  }
}

const Language::Step* Language::Choose(const State& state, size_t room,
                                       uint8_t& byte) const {
  const auto fits = [&](const Step& step) {
    return states_[step.next].distance < std::min<size_t>(room, kNever);
  };
  int count = 0;
  for (const Step& step : state.steps) {
    if (!fits(step)) continue;
    if (step.low <= byte && byte <= step.high) return &step;
    count += step.high - step.low + 1;
  }
  if (count == 0) return nullptr;
  int index = byte % count;
  for (const Step& step : state.steps) {
    if (!fits(step)) continue;
    if (index <= step.high - step.low) {
      byte = step.low + index;
      return &step;
    }
    index -= step.high - step.low + 1;
  }
  return nullptr;
}

std::string Language::Fit(absl::string_view bytes, size_t least,
                          size_t most) const {
  std::string text;
  text.reserve(std::min(bytes.size(), most));
  for (const State* state = states_.data();;) {
    const size_t size = text.size();
    const bool completes = size >= bytes.size() && size >= least;
    uint8_t byte = size < bytes.size() ? bytes[size] : 'a';
    const Step* step =
        Choose(*state, completes ? state->distance : most - size, byte);
    if (step == nullptr) return text;
    text += static_cast<char>(byte);
    state = &states_[step->next];
  }
}

}  // namespace cerebro::gtest
