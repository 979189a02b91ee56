#ifndef CEREBRO_PROTOBUF_H_
#define CEREBRO_PROTOBUF_H_

// Lets a fuzz test take protobuf messages. They need reflection, which the
// lite runtime lacks.
//
// A message is encoded much as on the wire, as a list of fields that go by
// their numbers. So saved inputs outlast the adding of a field.

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "cerebro/fuzz_test.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "google/protobuf/text_format.h"

namespace cerebro {

// The message of a text in protobuf's text format. Failures print it so.
template <typename T>
T ParseProto(const std::string& text) {
  T message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    fprintf(stderr, "ParseProto: this is no message of its type:\n%s\n",
            text.c_str());
    abort();
  }
  return message;
}

namespace internal {

// The types that reflection reads and writes as they are.
#define CEREBRO_INTERNAL_FOR_EACH_SCALAR(X) \
  X(INT32, Int32, int32_t)                  \
  X(INT64, Int64, int64_t)                  \
  X(UINT32, UInt32, uint32_t)               \
  X(UINT64, UInt64, uint64_t)               \
  X(DOUBLE, Double, double)                 \
  X(FLOAT, Float, float)                    \
  X(BOOL, Bool, bool)                       \
  X(ENUM, EnumValue, int32_t)               \
  X(STRING, String, std::string)

CEREBRO_INTERNAL_UNTRACED inline void ShowMessage(
    const Node& node, const google::protobuf::Message& message) {
  if (!cerebro_fuzz_test_v3_takes_notes()) return;
  std::string text;
  if (google::protobuf::TextFormat::PrintToString(message, &text))
    cerebro_fuzz_test_v3_note(&node, Note::kSource, TextOf(text));
}

// The shape of one type of message. It lasts as long as the program.
class MessageShape {
 public:
  using Descriptor = google::protobuf::Descriptor;
  using Field = google::protobuf::FieldDescriptor;
  using Message = google::protobuf::Message;

  static const MessageShape& Of(const Descriptor* descriptor) {
    static auto* const known = new std::map<const Descriptor*, MessageShape>;
    const auto [entry, is_new] = known->try_emplace(descriptor);
    if (is_new) entry->second.Build(descriptor);
    return entry->second;
  }

  const Shape& shape() const { return list_; }

  CEREBRO_INTERNAL_UNTRACED void Read(const Node& node,
                                      Message& message) const {
    for (size_t i = 0; i < node.size; ++i)
      ReadField(node.parts[i].number, node.parts[i].parts[0], message);
    for (const size_t index : required_) {
      if (!message.GetReflection()->HasField(message, fields_[index]))
        ReadField(index, Least(index), message);
    }
  }

  void Write(const Message& message, Draft* parent) const {
    Draft* list = Add(parent);
    const auto& reflection = *message.GetReflection();
    for (size_t index = 0; index < fields_.size(); ++index) {
      const Field* field = fields_[index];
      const int count = field->is_repeated()
                            ? reflection.FieldSize(message, field)
                            : reflection.HasField(message, field);
      for (int i = 0; i < count; ++i)
        WriteField(index, i, message, Add(list, index));
    }
  }

 private:
  void Build(const Descriptor* descriptor) {
    for (int i = 0; i < descriptor->field_count(); ++i)
      fields_.push_back(descriptor->field(i));
    descriptor->file()->pool()->FindAllExtensions(descriptor, &fields_);
    std::sort(fields_.begin(), fields_.end(),
              [](auto* a, auto* b) { return a->number() < b->number(); });
    for (const Field* field : fields_) {
      if (field->is_required()) required_.push_back(tags_.size());
      tags_.push_back(static_cast<uint64_t>(field->number()));
      inner_.push_back(field->message_type() != nullptr
                           ? &Of(field->message_type())
                           : nullptr);
      parts_.push_back(inner_.back() != nullptr ? &inner_.back()->list_
                                                : &DescribeScalar(*field));
    }
    choice_.kind = Shape::kChoice;
    choice_.style = Shape::kTransparent;
    choice_.width = sizeof(uint32_t);
    choice_.choices = tags_.data();
    choice_.parts = parts_.data();
    choice_.choice_count = choice_.part_count = fields_.size();
    list_.kind = fields_.empty() ? Shape::kTuple : Shape::kList;
    list_.style = Shape::kContainer;
    list_.parts = &choice_address_;
    list_.part_count = fields_.empty() ? 0 : 1;
  }

  const Shape& DescribeScalar(const Field& field) {
    Shape& shape = scalars_.emplace_back();
    switch (field.cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type) \
  case Field::CPPTYPE_##kind:                   \
    shape = Known<type>::Describe();            \
    break;
      // NOLINTNEXTLINE(bugprone-branch-clone)
      CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
      case Field::CPPTYPE_MESSAGE:
        break;
    }
    if (field.type() == Field::TYPE_STRING) shape.pattern = {"(?s).*", 6};
    if (const auto* labels = field.enum_type()) {
      std::vector<uint64_t>& values = labels_.emplace_back();
      for (int i = 0; i < labels->value_count(); ++i)
        values.push_back(BitsOf<int32_t>(labels->value(i)->number()));
      shape.choices = values.data();
      shape.choice_count = values.size();
    }
    return shape;
  }

  Node Least(size_t index) const {
    const Shape& shape = *parts_[index];
    return {shape.choice_count > 0 ? shape.choices[0] : 0, 0, "", nullptr,
            nullptr};
  }

  CEREBRO_INTERNAL_UNTRACED void ReadField(size_t index, const Node& node,
                                           Message& message) const {
    const auto& reflection = *message.GetReflection();
    const Field* field = fields_[index];
    switch (field->cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type)                \
  case Field::CPPTYPE_##kind:                                  \
    return field->is_repeated()                                \
               ? reflection.Add##name(&message, field,         \
                                      Known<type>::Read(node)) \
               : reflection.Set##name(&message, field,         \
                                      Known<type>::Read(node));
      CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
      case Field::CPPTYPE_MESSAGE:
        return inner_[index]->Read(
            node, field->is_repeated()
                      ? *reflection.AddMessage(&message, field)
                      : *reflection.MutableMessage(&message, field));
    }
  }

  void WriteField(size_t index, int at, const Message& message,
                  Draft* parent) const {
    const auto& reflection = *message.GetReflection();
    const Field* field = fields_[index];
    switch (field->cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type)                \
  case Field::CPPTYPE_##kind:                                  \
    return Known<type>::Write(                                 \
        field->is_repeated()                                   \
            ? reflection.GetRepeated##name(message, field, at) \
            : reflection.Get##name(message, field),            \
        parent);
      CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
      case Field::CPPTYPE_MESSAGE:
        return inner_[index]->Write(
            field->is_repeated()
                ? reflection.GetRepeatedMessage(message, field, at)
                : reflection.GetMessage(message, field),
            parent);
    }
  }

  std::vector<const Field*> fields_;  // By number, as the next three.
  std::vector<uint64_t> tags_;
  std::vector<const MessageShape*> inner_;  // Null for a scalar.
  std::vector<const Shape*> parts_;
  std::vector<size_t> required_;
  std::deque<Shape> scalars_;
  std::deque<std::vector<uint64_t>> labels_;
  Shape choice_;
  const Shape* const choice_address_ = &choice_;
  Shape list_;
};

template <typename T>
struct Known<T,
             std::enable_if_t<std::is_base_of_v<google::protobuf::Message, T> &&
                              !std::is_abstract_v<T>>> {
  static const MessageShape& Own() {
    static const MessageShape& own = MessageShape::Of(T::descriptor());
    return own;
  }

  static Shape Describe() {
    Shape shape = Own().shape();
    shape.style = Shape::kMade;
    shape.type_signature = SignatureOfType<T>();
    shape.label = "cerebro::ParseProto";
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    T message;
    Own().Read(node, message);
    ShowMessage(node, message);
    return message;
  }
  static void Write(const T& message, Draft* parent) {
    Own().Write(message, parent);
  }
};

}  // namespace internal
}  // namespace cerebro

#endif  // CEREBRO_PROTOBUF_H_
