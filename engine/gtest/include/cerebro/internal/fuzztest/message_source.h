#ifndef CEREBRO_INTERNAL_FUZZTEST_MESSAGE_SOURCE_H_
#define CEREBRO_INTERNAL_FUZZTEST_MESSAGE_SOURCE_H_

// A protobuf message whose fields keep to rules. It is a tuple with a list for
// each field, and a choice for each oneof.

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cerebro/internal/fuzztest/sources.h"
#include "cerebro/protobuf.h"

namespace cerebro::fuzztest_api {

using Field = google::protobuf::FieldDescriptor;
using Message = google::protobuf::Message;

// One value of any field.
struct Cell {
  uint64_t bits = 0;
  std::string text = {};
  std::shared_ptr<const Message> message = {};
};
using Cells = std::vector<Cell>;

template <typename T>
inline constexpr bool kIsMessage = std::is_base_of_v<Message, T>;

// `Kept` is the type that reflection has for the field.
template <typename Kept, typename T>
CEREBRO_INTERNAL_UNTRACED Cell CellOf(T value) {
  if constexpr (kIsMessage<T>) {
    return {0, {}, std::make_shared<T>(std::move(value))};
  } else if constexpr (std::is_same_v<Kept, Message>) {
    return {0, {}, std::move(value)};
  } else if constexpr (std::is_same_v<Kept, std::string>) {
    return {0, std::string(std::move(value)), {}};
  } else {
    return {internal::BitsOf(static_cast<Kept>(value)), {}, {}};
  }
}

template <typename Kept, typename T>
CEREBRO_INTERNAL_UNTRACED T ValueIn(const Cell& cell) {
  if constexpr (kIsMessage<T>) {
    T message;
    static_cast<Message&>(message).CopyFrom(*cell.message);
    return message;
  } else if constexpr (std::is_same_v<Kept, Message>) {
    T message(cell.message->New());
    message->CopyFrom(*cell.message);
    return message;
  } else if constexpr (std::is_same_v<Kept, std::string>) {
    return T(cell.text);
  } else {
    return static_cast<T>(
        __builtin_bit_cast(Kept, static_cast<internal::Bits<Kept>>(cell.bits)));
  }
}

template <typename Kept, typename T>
Domain<Cell> AsCell(Domain<T> domain) {
  return Convert<Cell>(
      std::move(domain), CellOf<Kept, T>,
      [](const Cell& cell) { return internal::Some(ValueIn<Kept, T>(cell)); });
}

template <typename Kept, typename T>
Domain<T> FromCell(Domain<Cell> domain) {
  return Convert<T>(std::move(domain), ValueIn<Kept, T>, [](const T& value) {
    if constexpr (std::is_same_v<Kept, Message>) {
      const Message* message = nullptr;
      if constexpr (kIsMessage<T>) {
        message = &value;
      } else {
        message = value.get();
      }
      // It does not outlast `value`.
      return internal::Some(Cell{0, {}, {std::shared_ptr<void>(), message}});
    } else {
      return internal::Some(CellOf<Kept>(value));
    }
  });
}

// Of a domain of vectors or optionals.
template <typename Kept, typename T>
Domain<Cells> AsCells(Domain<T> domain) {
  using Item = typename T::value_type;
  constexpr bool kIsVector = internal::kHas<internal::SizeOf, T>;
  return Convert<Cells>(
      std::move(domain),
      [](T all) {
        Cells cells;
        if constexpr (kIsVector) {
          for (auto&& item : all)
            cells.push_back(CellOf<Kept, Item>(std::move(item)));
        } else if (all) {
          cells.push_back(CellOf<Kept, Item>(*std::move(all)));
        }
        return cells;
      },
      [](const Cells& cells) {
        std::optional<T> all(std::in_place);
        for (const Cell& cell : cells) {
          if constexpr (kIsVector) {
            all->push_back(ValueIn<Kept, Item>(cell));
          } else {
            *all = ValueIn<Kept, Item>(cell);
          }
        }
        return all;
      });
}

// What the rules have made of one field.
struct FieldPlan {
  Domain<Cell> values;
  size_t least = 0;
  size_t most = SIZE_MAX;
  std::optional<Domain<Cells>> whole = {};  // It wins over the rest.
};

// A later rule wins. One with a name is for the outermost message alone.
struct Rule {
  std::string name;  // Of a field or a oneof.
  std::function<bool(const Field*)> filter;
  std::function<void(FieldPlan&)>
      apply;  // Null for a oneof that is always set.
};

// A template, so that only a test that uses it compiles it.
template <typename Unused>
class MessageSource : public Source<Cell> {
 public:
  using Rules = std::vector<Rule>;

  static Domain<Cell> Of(const Message& prototype, const Rules& rules,
                         const char* type_signature) {
    auto inner = std::make_shared<Inner>();
    auto source = std::make_shared<MessageSource>(prototype);
    source->shape.type_signature = type_signature;
    source->is_outermost_ = true;
    source->Build(rules, *inner);
    return DomainOf<Cell, OwningSource<Cell>>(Domain<Cell>(source), inner);
  }

  explicit MessageSource(const Message& prototype)
      : Source<Cell>(internal::Describe<Message>(Shape::kTuple, Shape::kMade)),
        prototype_(prototype) {
    shape.label = "cerebro::ParseProto";
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<Cell> Read(
      const Node& node) const override {
    const std::shared_ptr<Message> message(prototype_.New());
    for (size_t i = 0; i < groups_.size(); ++i) {
      const Group& group = groups_[i];
      const Node& part = node.parts[i];
      const Entry& entry = group.entries[group.is_oneof ? part.number : 0];
      const auto cells =
          entry.cells.source().Read(group.is_oneof ? part.parts[0] : part);
      if (!cells || cells->size() < entry.least) return std::nullopt;
      for (const Cell& cell : *cells) Put(cell, entry.field, *message);
    }
    if (is_outermost_) internal::ShowMessage(node, *message);
    return Cell{0, {}, message};
  }

  void Write(const Cell& cell, Draft* parent) const override {
    Draft* tuple = internal::Add(parent);
    for (const Group& group : groups_) {
      size_t chosen = 0;
      for (size_t i = 0; i < group.entries.size(); ++i) {
        if (!Get(group.entries[i].field, *cell.message).empty()) chosen = i;
      }
      const Entry& entry = group.entries[chosen];
      entry.cells.source().Write(
          Get(entry.field, *cell.message),
          group.is_oneof ? internal::Add(tuple, chosen) : tuple);
    }
  }

 private:
  using Inner = std::map<const google::protobuf::Descriptor*,
                         std::unique_ptr<MessageSource>>;
  struct Entry {
    const Field* field;
    Domain<Cells> cells;
    size_t least;
  };
  // One field, or those of a oneof.
  struct Group {
    bool is_oneof = false;
    std::vector<Entry> entries = {};
    std::vector<const Shape*> shapes = {};
    Shape choice = {};
  };

  void Build(const Rules& rules, Inner& inner) {
    const google::protobuf::Descriptor* descriptor = prototype_.GetDescriptor();
    std::vector<const Field*> fields;
    fields.reserve(descriptor->field_count());
    for (int i = 0; i < descriptor->field_count(); ++i)
      fields.push_back(descriptor->field(i));
    descriptor->file()->pool()->FindAllExtensions(descriptor, &fields);
    std::sort(fields.begin(), fields.end(),
              [](auto* a, auto* b) { return a->number() < b->number(); });
    if (is_outermost_) CheckNames(rules, fields);
    for (const Field* field : fields) {
      if (field->real_containing_oneof() != nullptr) continue;
      const FieldPlan plan = Plan(*field, rules, inner);
      groups_.push_back({false, {EntryOf(*field, plan)}});
    }
    for (int i = 0; i < descriptor->real_oneof_decl_count(); ++i)
      AddOneof(*descriptor->oneof_decl(i), rules, inner);
    std::vector<const Shape*> shapes;
    shapes.reserve(groups_.size());
    for (const Group& group : groups_)
      shapes.push_back(group.is_oneof ? &group.choice
                                      : &group.entries[0].cells.source().shape);
    SetParts(std::move(shapes));
  }

  static bool IsNamed(const Field& field, const std::string& name) {
    return name == (field.is_extension() ? field.full_name() : field.name());
  }

  void CheckNames(const Rules& rules, const std::vector<const Field*>& fields) {
    for (const Rule& rule : rules) {
      if (rule.name.empty() ||
          (rule.apply ? std::any_of(fields.begin(), fields.end(),
                                    [&rule](const Field* it) {
                                      return IsNamed(*it, rule.name) &&
                                             rule.filter(it);
                                    })
                      : prototype_.GetDescriptor()->FindOneofByName(
                            rule.name) != nullptr))
        continue;
      Refuse("has no field or oneof '" + rule.name +
             "' of the type that its domain asks for");
    }
  }

  void Refuse(const std::string& why) {
    problem_ = std::string(prototype_.GetDescriptor()->full_name()) + " " + why;
    shape.problem = problem_.c_str();
  }

  FieldPlan Plan(const Field& field, const Rules& rules, Inner& inner) {
    FieldPlan plan = {DefaultValues(field, rules, inner)};
    for (const Rule& rule : rules) {
      if (rule.apply &&
          (rule.name.empty() || (is_outermost_ && IsNamed(field, rule.name))) &&
          rule.filter(&field)) {
        rule.apply(plan);
        if (field.is_required() && plan.most == 0 && !rule.name.empty())
          Refuse("requires the field '" + rule.name +
                 "', so it cannot be unset");
      }
    }
    if (!field.is_repeated()) plan.most = std::min<size_t>(plan.most, 1);
    if (field.is_required()) plan.least = plan.most = 1;
    return plan;
  }

  static Entry EntryOf(const Field& field, const FieldPlan& plan) {
    if (plan.whole) return {&field, *plan.whole, field.is_required()};
    // A field that is never set may hold its own message without end.
    auto list = std::make_shared<ContainerSource<Cells, Cell, false>>(
        plan.most > 0 ? plan.values : AsCell<bool>(Any<bool>()));
    list->shape = internal::Bound(list->shape, plan.least, plan.most);
    list->shape.is_empty = plan.least > plan.most;
    return {&field, Domain<Cells>(std::move(list)), plan.least};
  }

  // The first alternative has to end a recursion.
  void AddOneof(const google::protobuf::OneofDescriptor& oneof,
                const Rules& rules, Inner& inner) {
    std::vector<Entry> entries;
    bool are_all_set = true;
    for (int i = 0; i < oneof.field_count(); ++i) {
      const Field& field = *oneof.field(i);
      FieldPlan plan = Plan(field, rules, inner);
      if (plan.most == 0 && !plan.whole) continue;
      are_all_set &= plan.least > 0 && !plan.whole;
      plan.least = 1;
      entries.insert(
          field.message_type() != nullptr ? entries.end() : entries.begin(),
          EntryOf(field, plan));
    }
    const bool is_set =
        is_outermost_ &&
        std::any_of(rules.begin(), rules.end(), [&](const Rule& it) {
          return !it.apply && it.name == oneof.name();
        });
    if (entries.empty() && is_set)
      Refuse("has no field left for its oneof '" + std::string(oneof.name()) +
             "'");
    if (entries.empty()) return;
    if (!is_set && !are_all_set)
      entries.insert(
          entries.begin(),
          EntryOf(*oneof.field(0), {AsCell<bool>(Any<bool>()), 0, 0}));
    Group& group = groups_.emplace_back(Group{true, std::move(entries)});
    for (const Entry& entry : group.entries)
      group.shapes.push_back(&entry.cells.source().shape);
    group.choice =
        internal::Describe<Cells>(Shape::kChoice, Shape::kTransparent);
    group.choice.parts = group.shapes.data();
    group.choice.part_count = group.shapes.size();
  }

  Domain<Cell> DefaultValues(const Field& field, const Rules& rules,
                             Inner& inner) const {
    if (field.type() == Field::TYPE_STRING) return AsCell<std::string>(Utf8());
    if (const auto* labels = field.enum_type()) {
      std::vector<int32_t> numbers;
      numbers.reserve(labels->value_count());
      for (int i = 0; i < labels->value_count(); ++i)
        numbers.push_back(labels->value(i)->number());
      return AsCell<int32_t>(ElementOf(std::move(numbers)));
    }
    switch (field.cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type) \
  case Field::CPPTYPE_##kind:                   \
    return AsCell<type>(Any<type>());
      // NOLINTNEXTLINE(bugprone-branch-clone)
      CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
      case Field::CPPTYPE_MESSAGE:
        break;
    }
    std::unique_ptr<MessageSource>& source = inner[field.message_type()];
    if (source == nullptr) {
      source = std::make_unique<MessageSource>(
          *prototype_.GetReflection()->GetMessageFactory()->GetPrototype(
              field.message_type()));
      source->Build(rules, inner);
    }
    auto self = std::make_shared<internal::SelfSource<Cell>>();
    self->Close(*source);
    return Domain<Cell>(std::move(self));
  }

  CEREBRO_INTERNAL_UNTRACED static void Put(const Cell& cell,
                                            const Field* field,
                                            Message& message) {
    const auto& reflection = *message.GetReflection();
    switch (field->cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type)                  \
  case Field::CPPTYPE_##kind:                                    \
    return field->is_repeated()                                  \
               ? reflection.Add##name(&message, field,           \
                                      ValueIn<type, type>(cell)) \
               : reflection.Set##name(&message, field,           \
                                      ValueIn<type, type>(cell));
      CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
      case Field::CPPTYPE_MESSAGE:
        return (field->is_repeated()
                    ? reflection.AddMessage(&message, field)
                    : reflection.MutableMessage(&message, field))
            ->CopyFrom(*cell.message);
    }
  }

  // The cells do not outlast `message`.
  static Cells Get(const Field* field, const Message& message) {
    const auto& reflection = *message.GetReflection();
    const bool is_list = field->is_repeated();
    Cells cells;
    for (int i = 0; i < (is_list ? reflection.FieldSize(message, field)
                                 : reflection.HasField(message, field));
         ++i) {
      switch (field->cpp_type()) {
#define CEREBRO_INTERNAL_CASE(kind, name, type)                                \
  case Field::CPPTYPE_##kind:                                                  \
    cells.push_back(                                                           \
        CellOf<type>(is_list ? reflection.GetRepeated##name(message, field, i) \
                             : reflection.Get##name(message, field)));         \
    break;
        CEREBRO_INTERNAL_FOR_EACH_SCALAR(CEREBRO_INTERNAL_CASE)
#undef CEREBRO_INTERNAL_CASE
        case Field::CPPTYPE_MESSAGE:
          cells.push_back(
              {0,
               {},
               {std::shared_ptr<void>(),
                is_list ? &reflection.GetRepeatedMessage(message, field, i)
                        : &reflection.GetMessage(message, field)}});
      }
    }
    return cells;
  }

  const Message& prototype_;
  bool is_outermost_ = false;
  std::deque<Group> groups_;
  std::string problem_;
};

}  // namespace cerebro::fuzztest_api

#endif  // CEREBRO_INTERNAL_FUZZTEST_MESSAGE_SOURCE_H_
