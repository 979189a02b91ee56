#ifndef CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_B_TREE_H_
#define CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_B_TREE_H_

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

// A map with up to three entries in a node.
class BTree {
 public:
  using Entries = std::vector<std::pair<int, int>>;

  void Put(int key, int value) {
    if (root_.entries.size() == kMost) root_ = {{}, {std::move(root_)}};
    for (Node* node = &root_;;) {
      const size_t at = node->PlaceOf(key);
      if (node->Has(at, key)) {
        node->entries[at].second = value;
        return;
      }
      if (node->children.empty()) {
        node->entries.insert(node->entries.begin() + at, {key, value});
        return;
      }
      if (node->children[at].entries.size() == kMost) {
        node->Split(at);
        // The planted bug: the entry that has just come up may have the key.
        node = &node->children[key < node->entries[at].first ? at : at + 1];
      } else {
        node = &node->children[at];
      }
    }
  }

  const int* Find(int key) const {
    for (const Node* node = &root_;;) {
      const size_t at = node->PlaceOf(key);
      if (node->Has(at, key)) return &node->entries[at].second;
      if (node->children.empty()) return nullptr;
      node = &node->children[at];
    }
  }

  Entries InOrder() const { return root_.InOrder(); }

 private:
  static constexpr size_t kMost = 3;

  struct Node {
    size_t PlaceOf(int key) const {
      return std::count_if(entries.begin(), entries.end(),
                           [key](const auto& it) { return it.first < key; });
    }
    bool Has(size_t at, int key) const {
      return at < entries.size() && entries[at].first == key;
    }
    void Split(size_t at) {
      Node& left = children[at];
      Node right = {{left.entries[2]}, {}};
      if (!left.children.empty()) {
        right.children.assign(left.children.begin() + 2, left.children.end());
        left.children.resize(2);
      }
      entries.insert(entries.begin() + at, left.entries[1]);
      left.entries.resize(1);
      children.insert(children.begin() + at + 1, std::move(right));
    }
    Entries InOrder() const {
      if (children.empty()) return entries;
      Entries all;
      for (size_t i = 0; i < children.size(); ++i) {
        for (const auto& entry : children[i].InOrder()) all.push_back(entry);
        if (i < entries.size()) all.push_back(entries[i]);
      }
      return all;
    }

    Entries entries;
    std::vector<Node> children;
  };

  Node root_;
};

#endif  // CEREBRO_HARNESS_EXAMPLES_PLANTED_FUZZ_TESTS_B_TREE_H_
