#ifndef CEREBRO_ENGINE_GTEST_VALUES_DELIVERY_H_
#define CEREBRO_ENGINE_GTEST_VALUES_DELIVERY_H_

#include <list>
#include <vector>

#include "absl/status/status.h"
#include "engine/gtest/values/remarks.h"
#include "engine/gtest/values/type_tree.h"

namespace cerebro::gtest {

// A value while the test's code reads it. The text of a view is a block of
// exactly its size on the program's heap, so that a sanitizer sees a read past
// its end. There is one delivery at a time, which the functions of abi.h serve.
class Delivery {
 public:
  // Both arguments must outlive it. Drawing settles the pools in `value`.
  Delivery(const Type& type, Value& value, bool takes_notes = false);
  ~Delivery();
  Delivery(const Delivery&) = delete;
  Delivery& operator=(const Delivery&) = delete;

  static Delivery* current() { return current_; }

  const internal::Node& node() const { return root_; }
  bool takes_notes() const { return takes_notes_; }
  const Remarks& remarks() const { return remarks_; }
  Remark& RemarkOn(const internal::Node& node) {
    return remarks_[static_cast<const Value*>(node.origin)];
  }
  // Of the first domain that could not be drawn from, though it is not empty.
  const absl::Status& status() const { return status_; }

  const internal::Node* Draw(const internal::Node& pool, const Shape& shape);
  void Show(const internal::Node& node, const Shape& shape,
            internal::Writer write, const void* value);

 private:
  // A value that the test's code has asked for, or has shown.
  struct Extra {
    explicit Extra(const Shape& shape) : types(shape) {}

    TypeTree types;
    Value value;
    internal::Node node = {};
    std::vector<internal::Node> parts;
  };

  internal::Node MakeNode(const Type& type, Value& value,
                          internal::Node* free_node);
  void Fill(const Type& type, Value& value, internal::Node& node,
            internal::Node*& free_node);
  void FillText(const Type& type, const std::string& bytes,
                internal::Node& node);

  static inline Delivery* current_;

  const bool takes_notes_;
  std::vector<void*> blocks_;
  internal::Node root_;
  std::list<Extra> extras_;
  Remarks remarks_;
  absl::Status status_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_DELIVERY_H_
