#include "cerebro/fuzz_test.h"
#include "lru_cache.h"

struct Lru : testing::Test {
  void Put(int key, int value) {
    cache.Put(key, value);
    model[key] = {++clock, value};
    const auto is_older = [](auto& a, auto& b) { return a.second < b.second; };
    if (model.size() > 2)
      model.erase(std::min_element(model.begin(), model.end(), is_older));
  }
  void Get(int key) {
    EXPECT_EQ(cache.Get(key), model.at(key).second);
    model[key].first = ++clock;
  }
  LruCache cache{2};
  std::map<int, std::pair<int, int>> model;  // The time of use, and the value.
  int clock = 0;
};

CEREBRO_FUZZ_SEQUENCE(Lru, MatchesAMap) {
  CEREBRO_CALL(Put);
  CEREBRO_CALL(Get).If([](Lru& it, int key) { return it.model.count(key); });
}
