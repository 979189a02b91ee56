#include "engine/gtest/values/delivery.h"

#include <cstdlib>

#include "engine/base/sanitizer.h"
#include "engine/gtest/values/drafts.h"
#include "engine/gtest/values/pool.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro {
namespace gtest {
namespace {

using internal::Node;

// A size that depends on another value may be anything.
constexpr size_t kMaxDrawnSize = kLargestSize;

size_t CountParts(const Value& value) {
  size_t count = value.parts.size();
  for (const Value& part : value.parts) {
    if (!part.parts.empty()) count += CountParts(part);
  }
  return count;
}

// Room for the nodes of the arguments, which each delivery uses again.
Node* RootNodes(size_t count) {
  static auto& nodes = *new std::vector<Node>;
  if (nodes.size() < count) nodes.resize(count);
  return nodes.data();
}

template <typename Unit, typename Units>
Unit* CopyToHeap(const Units& units, bool adds_zero) {
  const size_t bytes = (units.size() + adds_zero) * sizeof(Unit);
  auto* block = static_cast<Unit*>(malloc(bytes));
  if (block == nullptr) abort();
  std::copy(units.begin(), units.end(), block);
  if (adds_zero) block[units.size()] = 0;
  CallIfLinked(__msan_unpoison, block, bytes);
  return block;
}

}  // namespace

Delivery::Delivery(const Type& type, Value& value, bool takes_notes)
    : takes_notes_(takes_notes),
      root_(MakeNode(type, value, RootNodes(CountParts(value)))) {
  current_ = this;
}

Delivery::~Delivery() {
  current_ = nullptr;
  for (void* block : blocks_) free(block);
}

Node Delivery::MakeNode(const Type& type, Value& value, Node* free_node) {
  Node node;
  Fill(type, value, node, free_node);
  return node;
}

void Delivery::Fill(const Type& type, Value& value, Node& node,
                    Node*& free_node) {
  Node* const parts = free_node;
  node = {value.number, value.parts.size(), nullptr, parts, &value};
  if (type.is_text()) return FillText(type, value.bytes, node);
  if (type.is_pool()) return;
  free_node += value.parts.size();
  for (size_t i = 0; i < value.parts.size(); ++i) {
    const Type& inner = type.part(value, i);
    Value& part = value.parts[i];
    if (inner.is_number()) {
      parts[i] = {part.number, 0, nullptr, nullptr, &part};
    } else {
      Fill(inner, part, parts[i], free_node);
    }
  }
}

void Delivery::FillText(const Type& type, const std::string& bytes,
                        Node& node) {
  if (type.shape.is_copied && !type.is_wide()) {
    node.size = bytes.size();
    node.text = bytes.data();
    return;
  }
  void* block = nullptr;
  if (!type.is_wide()) {
    node.size = bytes.size();
    block = CopyToHeap<char>(bytes, type.shape.style == Shape::kCString);
  } else if (type.shape.width == sizeof(char16_t)) {
    std::u16string units;
    utf8::unchecked::utf8to16(bytes.begin(), bytes.end(),
                              std::back_inserter(units));
    node.size = units.size();
    block = CopyToHeap<char16_t>(units, false);
  } else {
    const std::u32string units = CharactersOf(bytes);
    node.size = units.size();
    block = CopyToHeap<char32_t>(units, false);
  }
  blocks_.push_back(block);
  node.text = static_cast<char*>(block);
}

const Node* Delivery::Draw(const Node& pool, const Shape& shape) {
  Extra& extra = extras_.emplace_back(shape);
  const Type& type = extra.types.root();
  if (!extra.types.status().ok()) {
    if (!absl::IsOutOfRange(extra.types.status()))
      status_.Update(extra.types.status());
    return nullptr;
  }
  if (!type.is_number() && AnyPart(type, [](const Type& part) {
        return !part.is_number() && part.min_size() > kMaxDrawnSize;
      }))
    return nullptr;
  extra.value =
      gtest::Draw(type, *static_cast<Value*>(pool.origin), takes_notes_);
  extra.parts.resize(CountParts(extra.value));
  extra.node = MakeNode(type, extra.value, extra.parts.data());
  if (takes_notes_) {
    RemarkOn(pool).type = &type;
    RemarkOn(pool).value = &extra.value;
  }
  return &extra.node;
}

void Delivery::Show(const Node& node, const Shape& shape,
                    internal::Writer write, const void* value) {
  Extra& extra = extras_.emplace_back(shape);
  std::optional<Value> shown = ValueOf(extra.types.root(), write, value);
  if (!shown) return;
  extra.value = *std::move(shown);
  RemarkOn(node).type = &extra.types.root();
  RemarkOn(node).value = &extra.value;
}

}  // namespace gtest

namespace internal {

using gtest::Delivery;

const Node* cerebro_fuzz_test_v3_draw(const Node* pool, const Shape* shape) {
  return Delivery::current()->Draw(*pool, *shape);
}

bool cerebro_fuzz_test_v3_takes_notes() {
  return Delivery::current()->takes_notes();
}

void cerebro_fuzz_test_v3_note(const Node* node, Note note, Text text) {
  if (!cerebro_fuzz_test_v3_takes_notes()) return;
  gtest::Remark& remark = Delivery::current()->RemarkOn(*node);
  if (note == Note::kOmitted) remark.is_omitted = true;
  if (note == Note::kComment) remark.comment.assign(text.data, text.size);
  if (note == Note::kSource) remark.source.emplace(text.data, text.size);
}

void cerebro_fuzz_test_v3_show(const Node* node, const Shape* shape,
                               Writer write, const void* value) {
  Delivery::current()->Show(*node, *shape, write, value);
}

}  // namespace internal
}  // namespace cerebro
