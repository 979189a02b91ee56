#include "cerebro/fuzz_test.h"
#include "lru_cache.h"

struct Lru : testing::Test {
  void Put(int key, int value) {
    cache.Put(key, value);
    model[key] = value;
    Use(key);
    if (model.size() > 2) model.erase(*std::next(recent.begin(), 2));
  }
  void Get(int key) {
    EXPECT_EQ(cache.Get(key), model.at(key));
    Use(key);
  }
  void Use(int key) { recent.remove(key), recent.push_front(key); }
  LruCache cache{2};
  std::map<int, int> model;
  std::list<int> recent;
};

CEREBRO_FUZZ_SEQUENCE(Lru, MatchesAMap) {
  CEREBRO_CALL(Put);
  CEREBRO_CALL(Get).If([](Lru& it, int key) { return it.model.count(key); });
}
