#ifndef CEREBRO_INTERNAL_FUZZTEST_MESSAGE_DOMAIN_H_
#define CEREBRO_INTERNAL_FUZZTEST_MESSAGE_DOMAIN_H_

// Arbitrary<Message>() and ProtobufOf(), with their methods for fields.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cerebro/internal/fuzztest/domain_class.h"
#include "cerebro/internal/fuzztest/message_source.h"

namespace cerebro::fuzztest_api {

// T is a message, or a unique_ptr to any.
template <typename T>
class MessageDomain : public fuzztest::Domain<T> {
 public:
  using Prototype = std::function<const Message*()>;
  using Filter = std::function<bool(const Field*)>;

  explicit MessageDomain(const Prototype& prototype,
                         const std::vector<Rule>& rules = {})
      : fuzztest::Domain<T>(DomainOf<T, LateSource<T>>(
            [prototype, rules] { return Make(prototype, rules); })),
        prototype_(prototype),
        rules_(rules) {}

  template <typename Any,
            typename = std::enable_if_t<
                kIsMessage<T> && std::is_same_v<Any, std::unique_ptr<Message>>>>
  // NOLINTNEXTLINE(google-explicit-constructor)
  operator fuzztest::Domain<Any>() const {
    return MessageDomain<Any>(prototype_, rules_);
  }

  MessageDomain WithFieldUnset(std::string_view name) const {
    return With(name, All, Unset);
  }
  MessageDomain WithFieldAlwaysSet(std::string_view name) const {
    return With(name, All, Set);
  }
  MessageDomain WithOneofAlwaysSet(std::string_view name) const {
    return With(name, All, nullptr);
  }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names.
#define CEREBRO_INTERNAL_PRESENCE(Which, is_meant)                           \
  MessageDomain With##Which##FieldsUnset(const Filter& filter = All) const { \
    return With("", Both(is_meant, filter), Unset);                          \
  }                                                                          \
  MessageDomain With##Which##FieldsAlwaysSet(const Filter& filter = All)     \
      const {                                                                \
    return With("", Both(is_meant, filter), Set);                            \
  }
  CEREBRO_INTERNAL_PRESENCE(, All)
  CEREBRO_INTERNAL_PRESENCE(Optional, IsOptional)
  CEREBRO_INTERNAL_PRESENCE(Repeated, IsRepeated)
#undef CEREBRO_INTERNAL_PRESENCE

#define CEREBRO_INTERNAL_SIZE(Which, least, most)                            \
  MessageDomain WithRepeatedField##Which(std::string_view name, size_t size) \
      const {                                                                \
    return With(name, IsRepeated, Resize(least, most));                      \
  }                                                                          \
  MessageDomain WithRepeatedFields##Which(const Filter& filter, size_t size) \
      const {                                                                \
    return With("", Both(IsRepeated, filter), Resize(least, most));          \
  }                                                                          \
  MessageDomain WithRepeatedFields##Which(size_t size) const {               \
    return WithRepeatedFields##Which(All, size);                             \
  }
  CEREBRO_INTERNAL_SIZE(Size, size, size)
  CEREBRO_INTERNAL_SIZE(MinSize, size, {})
  CEREBRO_INTERNAL_SIZE(MaxSize, {}, size)
  CEREBRO_INTERNAL_SIZE(SoftMaxSize, {}, size)
#undef CEREBRO_INTERNAL_SIZE
  MessageDomain WithRepeatedFieldSize(std::string_view name, size_t least,
                                      size_t most) const {
    return With(name, IsRepeated, Resize(least, most));
  }

#define CEREBRO_INTERNAL_SOME_FIELDS(Which, is_meant, Name, Kept, kind)      \
  template <typename V>                                                      \
  MessageDomain With##Which##Name##Fields(                                   \
      const Filter& filter, const fuzztest::Domain<V>& values) const {       \
    return With("", Both(Both(Is<Field::CPPTYPE_##kind>, is_meant), filter), \
                Give<Kept>(values));                                         \
  }                                                                          \
  template <typename V>                                                      \
  MessageDomain With##Which##Name##Fields(const fuzztest::Domain<V>& values) \
      const {                                                                \
    return With##Which##Name##Fields(All, values);                           \
  }
#define CEREBRO_INTERNAL_WHOLE_FIELD(Which, is_meant, Name, Kept, kind) \
  CEREBRO_INTERNAL_SOME_FIELDS(Which, is_meant, Name, Kept, kind)       \
  template <typename V>                                                 \
  MessageDomain With##Which##Name##Field(                               \
      std::string_view name, const fuzztest::Domain<V>& all) const {    \
    return With(name, Both(Is<Field::CPPTYPE_##kind>, is_meant),        \
                [cells = AsCells<Kept>(all.own())](FieldPlan& plan) {   \
                  plan.whole = cells;                                   \
                });                                                     \
  }
#define CEREBRO_INTERNAL_FIELDS_OF(Name, Kept, kind)                         \
  CEREBRO_INTERNAL_SOME_FIELDS(, All, Name, Kept, kind)                      \
  CEREBRO_INTERNAL_WHOLE_FIELD(Optional, IsSingle, Name, Kept, kind)         \
  CEREBRO_INTERNAL_WHOLE_FIELD(Repeated, IsRepeated, Name, Kept, kind)       \
  template <typename V>                                                      \
  MessageDomain With##Name##Field(std::string_view name,                     \
                                  const fuzztest::Domain<V>& values) const { \
    return With(name, Is<Field::CPPTYPE_##kind>, Give<Kept>(values));        \
  }                                                                          \
  MessageDomain With##Name##FieldUnset(std::string_view name) const {        \
    return With(name, Is<Field::CPPTYPE_##kind>, Unset);                     \
  }                                                                          \
  MessageDomain With##Name##FieldAlwaysSet(std::string_view name) const {    \
    return With(name, Is<Field::CPPTYPE_##kind>, Set);                       \
  }                                                                          \
  template <typename V>                                                      \
  MessageDomain With##Name##FieldAlwaysSet(                                  \
      std::string_view name, const fuzztest::Domain<V>& values) const {      \
    return With##Name##Field(name, values).WithFieldAlwaysSet(name);         \
  }                                                                          \
  template <typename Function>                                               \
  MessageDomain With##Name##FieldsTransformed(const Filter& filter,          \
                                              Function function) const {     \
    return With("", Both(Is<Field::CPPTYPE_##kind>, filter),                 \
                Transform<Kept>(function));                                  \
  }                                                                          \
  template <typename Function>                                               \
  MessageDomain With##Name##FieldsTransformed(Function function) const {     \
    return With##Name##FieldsTransformed(All, function);                     \
  }
  CEREBRO_INTERNAL_FIELDS_OF(Bool, bool, BOOL)
  CEREBRO_INTERNAL_FIELDS_OF(Int32, int32_t, INT32)
  CEREBRO_INTERNAL_FIELDS_OF(UInt32, uint32_t, UINT32)
  CEREBRO_INTERNAL_FIELDS_OF(Int64, int64_t, INT64)
  CEREBRO_INTERNAL_FIELDS_OF(UInt64, uint64_t, UINT64)
  CEREBRO_INTERNAL_FIELDS_OF(Float, float, FLOAT)
  CEREBRO_INTERNAL_FIELDS_OF(Double, double, DOUBLE)
  CEREBRO_INTERNAL_FIELDS_OF(String, std::string, STRING)
  CEREBRO_INTERNAL_FIELDS_OF(Enum, int32_t, ENUM)
  CEREBRO_INTERNAL_FIELDS_OF(Protobuf, Message, MESSAGE)
#undef CEREBRO_INTERNAL_FIELDS_OF
#undef CEREBRO_INTERNAL_WHOLE_FIELD
#undef CEREBRO_INTERNAL_SOME_FIELDS
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  using Change = std::function<void(FieldPlan&)>;

  static Domain<T> Make(const Prototype& prototype,
                        const std::vector<Rule>& rules) {
    if constexpr (kIsMessage<T>) {
      if (rules.empty()) return Any<T>();
    }
    return FromCell<Message, T>(MessageSource<void>::Of(
        *prototype(), rules,
        internal::SignatureOfType<
            std::conditional_t<kIsMessage<T>, T, Message>>()));
  }

  MessageDomain With(std::string_view name, Filter filter,
                     Change change) const {
    std::vector<Rule> rules = rules_;
    rules.push_back({std::string(name), std::move(filter), std::move(change)});
    return MessageDomain(prototype_, rules);
  }

  static bool All(const Field* /*field*/) { return true; }
  static bool IsRepeated(const Field* field) { return field->is_repeated(); }
  static bool IsSingle(const Field* field) { return !field->is_repeated(); }
  static bool IsOptional(const Field* field) {
    return IsSingle(field) && !field->is_required();
  }
  template <Field::CppType kType>
  static bool Is(const Field* field) {
    return field->cpp_type() == kType;
  }
  static Filter Both(const Filter& first, const Filter& second) {
    return [first, second](const Field* field) {
      return first(field) && second(field);
    };
  }

  static void Unset(FieldPlan& plan) { plan = {plan.values, 0, 0}; }
  static void Set(FieldPlan& plan) { plan = {plan.values, 1}; }
  static Change Resize(std::optional<size_t> least,
                       std::optional<size_t> most) {
    return [least, most](FieldPlan& plan) {
      plan = {plan.values, least.value_or(plan.least),
              most.value_or(plan.most > 0 ? plan.most : SIZE_MAX)};
    };
  }
  template <typename Kept, typename V>
  static Change Give(const fuzztest::Domain<V>& values) {
    return [cells = AsCell<Kept>(values.own())](FieldPlan& plan) {
      plan = {cells, plan.least, plan.most};
    };
  }
  template <typename Kept, typename Function>
  static Change Transform(Function function) {
    using V = std::conditional_t<std::is_same_v<Kept, Message>,
                                 std::unique_ptr<Message>, Kept>;
    return [function](FieldPlan& plan) {
      plan.values =
          AsCell<Kept>(function(Wrap(FromCell<Kept, V>(plan.values))).own());
    };
  }

  Prototype prototype_;
  std::vector<Rule> rules_;
};

template <typename T>
struct Default<T, std::enable_if_t<kIsMessage<T>>> {
  static MessageDomain<T> Make() {
    return MessageDomain<T>([] { return &T::default_instance(); });
  }
};

}  // namespace cerebro::fuzztest_api

namespace fuzztest {

template <typename Function>
auto ProtobufOf(Function get_prototype) {
  using Pointer = std::unique_ptr<
      std::conditional_t<true, google::protobuf::Message, Function>>;
  return cerebro::fuzztest_api::MessageDomain<Pointer>(
      std::move(get_prototype));
}

}  // namespace fuzztest

#endif  // CEREBRO_INTERNAL_FUZZTEST_MESSAGE_DOMAIN_H_
