#include "b_tree.h"

#include "cerebro/fuzz_test.h"

struct Tree : testing::Test {
  void Put(int key, int value) { tree.Put(key, model[key] = value); }
  void Find(int key) {
    ASSERT_NE(tree.Find(key), nullptr);
    EXPECT_EQ(*tree.Find(key), model.at(key));
  }
  bool Has(int key) const { return model.count(key) > 0; }
  void HasTheSameEntries() const {
    EXPECT_EQ(tree.InOrder(), BTree::Entries(model.begin(), model.end()));
  }
  BTree tree;
  std::map<int, int> model;
};

CEREBRO_FUZZ_SEQUENCE(Tree, MatchesAMap) {
  CEREBRO_CALL(Put);
  CEREBRO_CALL(Find).If(&Tree::Has);
  CEREBRO_INVARIANT(HasTheSameEntries);
}
