#ifndef CEREBRO_INTERNAL_SOURCES_H_
#define CEREBRO_INTERNAL_SOURCES_H_

// What is behind a Domain.

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "cerebro/internal/row.h"

namespace cerebro {

template <typename T>
class Domain;

namespace internal {

template <typename T>
struct Source {
  explicit Source(const Shape& like) : shape(like) {}
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  // Returns nothing for a node that stands for no value of the domain.
  virtual std::optional<T> Read(const Node& node) const = 0;
  // By default a value cannot be traced back to a node.
  virtual void Write(const T& /*value*/, Draft* parent) const {
    cerebro_fuzz_test_v3_add_opaque(parent);
  }
  // False for a value that a filter turns down.
  virtual bool Allows(const T& /*value*/) const { return true; }

  void SetParts(std::vector<const Shape*> shapes) {
    parts = std::move(shapes);
    shape.getters = nullptr;
    shape.parts = parts.data();
    shape.part_count = parts.size();
  }

  Shape shape;
  std::vector<const Shape*> parts;
};

// Spare room would hide a read past the end from a sanitizer.
template <typename T>
using RoomOf =
    std::enable_if_t<std::is_trivially_copyable_v<typename T::value_type>,
                     decltype(std::declval<T&>().shrink_to_fit(),
                              std::declval<T&>().capacity())>;

template <typename T>
CEREBRO_INTERNAL_UNTRACED void Tighten([[maybe_unused]] T& value) {
  if constexpr (kHas<RoomOf, T>) value.shrink_to_fit();
}

template <typename T>
CEREBRO_INTERNAL_UNTRACED std::optional<T> Some(T value) {
  return std::optional<T>(std::in_place, std::move(value));
}

// The values of a type, narrowed by changes to its shape.
template <typename T, typename Coder = Codec<T>>
struct TypeSource : Source<T> {
  TypeSource() : Source<T>(Coder::Describe()) {
    this->shape.has_printer = HasPrinter<T>();
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    std::optional<T> value = Some<T>(Coder::Read(node));
    Comment(node, *value);
    return value;
  }
  void Write(const T& value, Draft* parent) const override {
    Coder::Write(value, parent);
  }

  // For the shape to point into.
  std::vector<uint64_t> choices;
  std::vector<std::string> texts;
  std::vector<Text> words;
};

// These two pass over a user's Fuzzable, whose shape may be another.
template <typename T>
using NumberSource = TypeSource<T, Known<T>>;
using TextSource = TypeSource<std::string, Known<std::string>>;

// Has `node` printed as `value`, or else with what its printer says.
template <typename T>
CEREBRO_INTERNAL_UNTRACED void Show(const Node& node, const T& value) {
  if (!cerebro_fuzz_test_v3_takes_notes()) return;
  cerebro_fuzz_test_v3_show(
      &node, &ShapeOf<T>(),
      [](const void* shown, Draft* parent) {
        Codec<T>::Write(*static_cast<const T*>(shown), parent);
      },
      std::addressof(value));
  Comment(node, value);
}

// The values of another domain, with a shape of its own to change.
template <typename T>
struct WrapperSource : Source<T> {
  explicit WrapperSource(Domain<T> from)
      : Source<T>(from.source().shape), inner(std::move(from)) {}

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    return inner.source().Read(node);
  }
  void Write(const T& value, Draft* parent) const override {
    inner.source().Write(value, parent);
  }
  bool Allows(const T& value) const override {
    return inner.source().Allows(value);
  }

  const Domain<T> inner;
};

// `give` is called when the test begins, and returns a range of values.
template <typename T, typename Function>
struct SuggestingSource : WrapperSource<T> {
  SuggestingSource(Domain<T> from, Function function, bool are_words)
      : WrapperSource<T>(std::move(from)),
        give(std::move(function)),
        suggestions{WriteAll, this, are_words, this->shape.suggestions} {
    this->shape.suggestions = &suggestions;
  }

  static void WriteAll(const void* context, Draft* parent) {
    const auto& self = *static_cast<const SuggestingSource*>(context);
    for (const auto& value : self.give()) self.Write(value, parent);
  }

  mutable Function give;
  const Suggestions suggestions;
};

template <typename T, typename Predicate>
struct FilterSource : WrapperSource<T> {
  FilterSource(Domain<T> from, Predicate by)
      : WrapperSource<T>(std::move(from)), predicate(std::move(by)) {
    this->shape.is_filtered = true;
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    std::optional<T> value = this->inner.source().Read(node);
    if (!value) return value;
    if (!predicate(std::as_const(*value))) value.reset();
    if (line > 0)
      cerebro_fuzz_test_v3_count(value ? Tally::kKept : Tally::kDropped, file,
                                 line);
    return value;
  }
  bool Allows(const T& value) const override {
    return this->inner.source().Allows(value) && predicate(value);
  }

  const Predicate predicate;
  Text file = {};  // Where a user has asked for it.
  int line = 0;
};

// Equal keys and rejected elements can leave a container too small.
struct IsLongEnough {
  template <typename T>
  CEREBRO_INTERNAL_UNTRACED bool operator()(
      [[maybe_unused]] const T& value) const {
    if constexpr (kHas<SizeOf, T>) {
      return value.size() >= least;
    } else {
      return true;
    }
  }

  size_t least;
};

// Whether a copy is sure to compile. A container claims so whatever it holds.
template <typename T>
inline constexpr bool kIsPlainToCopy =
    std::is_trivially_copyable_v<T> || std::is_same_v<T, std::string>;
template <typename First, typename Second>
inline constexpr bool kIsPlainToCopy<std::pair<First, Second>> =
    kIsPlainToCopy<First>&& kIsPlainToCopy<Second>;
template <typename T>
inline constexpr bool kIsPlainToCopy<std::vector<T>> = kIsPlainToCopy<T>;

template <typename T, typename Item>
struct ListSource : Source<T> {
  explicit ListSource(Domain<Item> of)
      : Source<T>(DescribeList<T>()), item(std::move(of)) {
    this->SetParts({&item.source().shape});
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    std::vector<Item> items;
    items.reserve(node.size);
    for (size_t i = 0; i < node.size; ++i) {
      std::optional<Item> value = item.source().Read(node.parts[i]);
      if (value && Fits<typename T::value_type>(*value)) {
        items.push_back(*std::move(value));
      } else {
        cerebro_fuzz_test_v3_note(&node.parts[i], Note::kOmitted, {});
      }
    }
    if (items.size() < node.size) items.shrink_to_fit();
    return Some(Gather<T>(std::move(items)));
  }
  void Write(const T& container, Draft* parent) const override {
    if constexpr (std::is_same_v<Item, typename T::value_type>) {
      ForEachElement(container, [&, list = Add(parent)](const Item& element) {
        item.source().Write(element, list);
      });
    } else if constexpr (kHas<MappedOf, T> &&
                         std::is_same_v<Item, typename Element<T>::Type> &&
                         kIsPlainToCopy<Item>) {
      Draft* list = Add(parent);
      for (const auto& entry : container) item.source().Write(entry, list);
    } else {
      Source<T>::Write(container, parent);
    }
  }

  const Domain<Item> item;
};

template <typename T, typename Item, Shape::Style kStyle>
struct HolderSource : Source<T> {
  explicit HolderSource(Domain<Item> of)
      : Source<T>(Bound(Describe<T>(Shape::kList, kStyle), 0, 1)),
        item(std::move(of)) {
    this->SetParts({&item.source().shape});
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    if (node.size == 0) return Some(T());
    std::optional<Item> value = item.source().Read(node.parts[0]);
    if (!value) return std::nullopt;
    return Some(HolderCodec<T, Item, kStyle>::Hold(*std::move(value)));
  }
  void Write(const T& holder, Draft* parent) const override {
    Draft* list = Add(parent);
    if (holder) item.source().Write(*holder, list);
  }

  const Domain<Item> item;
};

template <typename T>
struct EitherSource : Source<T> {
  explicit EitherSource(std::vector<Domain<T>> of)
      : Source<T>(Describe<T>(Shape::kChoice, Shape::kTransparent)),
        domains(std::move(of)) {
    std::vector<const Shape*> shapes;
    shapes.reserve(domains.size());
    for (const Domain<T>& domain : domains)
      shapes.push_back(&domain.source().shape);
    this->SetParts(std::move(shapes));
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    return domains[node.number].source().Read(node.parts[0]);
  }
  void Write(const T& value, Draft* parent) const override {
    Draft* choice = Add(parent, kAnyAlternative);
    for (const Domain<T>& domain : domains) {
      if (domain.source().Allows(value)) {
        domain.source().Write(value, choice);
      } else {
        cerebro_fuzz_test_v3_add_stranger(choice);
      }
    }
  }

  const std::vector<Domain<T>> domains;
};

// Whether == is sure to compile. A container claims so whatever it holds.
template <typename T>
using EqualityOf = std::enable_if_t<
    std::is_same_v<T, std::string> ||
        (std::is_trivially_copyable_v<T> && !std::is_aggregate_v<T>),
    decltype(std::declval<const T&>() == std::declval<const T&>())>;

// Values that are neither numbers nor strings go by their index.
template <typename T>
struct IndexSource : Source<T> {
  explicit IndexSource(std::vector<T> of)
      : Source<T>(Bound(Describe<T>(Shape::kInteger, Shape::kMade), 0,
                        of.empty() ? 0 : of.size() - 1)),
        values(std::move(of)) {
    this->shape.width = sizeof(uint32_t);
    this->shape.is_empty = values.empty();
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    Show(node, values[node.number]);
    return Some<T>(values[node.number]);
  }
  void Write(const T& value, Draft* parent) const override {
    if constexpr (kHas<EqualityOf, T>) {
      for (size_t i = 0; i < values.size(); ++i) {
        if (values[i] == value) return static_cast<void>(Add(parent, i));
      }
      cerebro_fuzz_test_v3_add_stranger(parent);
    } else {
      Source<T>::Write(value, parent);
    }
  }

  const std::vector<T> values;
};

// Stands for a domain inside itself, and so does not own it.
template <typename T>
struct SelfSource : Source<T> {
  SelfSource() : Source<T>(Describe<T>(Shape::kTuple, Shape::kTransparent)) {
    this->SetParts({nullptr});
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    return whole->Read(node.parts[0]);
  }
  void Write(const T& value, Draft* parent) const override {
    whole->Write(value, Add(parent));
  }

  void Close(const Source<T>& source) {
    whole = &source;
    this->parts[0] = &source.shape;
  }

  const Source<T>* whole = nullptr;
};

template <typename... Declared, typename... Values>
CEREBRO_INTERNAL_UNTRACED bool AllFit(
    List<Declared...> /*unused*/, [[maybe_unused]] const Values&... values) {
  if constexpr (sizeof...(Declared) == sizeof...(Values)) {
    return (Fits<Declared>(values) && ...);
  } else {
    return false;  // Its caller does not compile.
  }
}

// Makes a T of the values of a row. `maker` has Make(), and may have Write().
template <typename T, typename Maker, typename... Specs>
struct RowSource : Source<T> {
  RowSource(const Shape& like, Maker how, Specs... specs)
      : Source<T>(like), maker(std::move(how)), row(std::move(specs)...) {
    this->shape.has_printer = HasPrinter<T>();
    this->SetParts(row.Shapes());
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    std::optional<T> value;
    row.Read(node, Use{maker, value});
    if (!value) return value;
    if constexpr (Maker::kStyle == Shape::kMade) {
      Tighten(*value);
      Show(node, *value);
    } else {
      Comment(node, *value);
    }
    return value;
  }
  void Write(const T& value, Draft* parent) const override {
    if constexpr (Maker::kCanSplit) {
      Fields<sizeof...(Specs)>::Apply(
          value, [&](const auto&... fields) { row.Write(parent, fields...); });
    } else {
      Source<T>::Write(value, parent);
    }
  }

  struct Use {
    template <typename... Values>
    CEREBRO_INTERNAL_UNTRACED void operator()(Values&... values) const {
      if constexpr (Maker::kStyle == Shape::kStruct && Maker::kCanSplit) {
        if (!AllFit(FieldsOf<T>(), values...)) return;
      }
      result.emplace(how.Make(values...));
    }

    const Maker& how;
    std::optional<T>& result;
  };

  const Maker maker;
  const Row<Specs...> row;
};

template <typename Function>
struct Mapper {
  static constexpr Shape::Style kStyle = Shape::kMade;
  static constexpr bool kCanSplit = false;

  template <typename... Values>
  CEREBRO_INTERNAL_UNTRACED auto Make(Values&... values) const {
    return function(std::move(values)...);
  }

  Function function;
};

template <typename T, Shape::Style kOwnStyle, bool kHasFields>
struct Builder {
  static constexpr Shape::Style kStyle = kOwnStyle;
  static constexpr bool kCanSplit = kHasFields;

  template <typename... Values>
  CEREBRO_INTERNAL_UNTRACED T Make(Values&... values) const {
    if constexpr (kStyle == Shape::kConstructed) {
      return T(std::move(values)...);
    } else if constexpr (kStyle == Shape::kStruct && kHasFields) {
      return Convert(FieldsOf<T>(), values...);
    } else {
      return T{std::move(values)...};
    }
  }

  template <typename... Parts, typename... Values>
  CEREBRO_INTERNAL_UNTRACED static T Convert(List<Parts...> /*unused*/,
                                             Values&... values) {
    static_assert(sizeof...(Parts) == sizeof...(Values),
                  "StructOf takes one domain for each field");
    static_assert(((!std::is_same_v<Values, std::string> ||
                    !std::is_trivially_destructible_v<Parts>)&&...),
                  "a view would outlive the string of its domain; use Any for "
                  "that field");
    return T{Pass<Parts>(values)...};
  }
};

template <typename T, typename Maker, typename... Specs>
Domain<T> MakeRow(Maker maker, Specs... specs) {
  Shape shape = Describe<T>(Shape::kTuple, Maker::kStyle);
  if constexpr (Maker::kStyle == Shape::kStruct) shape = Mark<T>(shape);
  if constexpr (Maker::kStyle == Shape::kMade ||
                Maker::kStyle == Shape::kConstructed)
    shape.is_move_only = !std::is_copy_constructible_v<T>;
  return Domain<T>(std::make_shared<RowSource<T, Maker, Specs...>>(
      shape, std::move(maker), std::move(specs)...));
}

template <template <typename...> class Template, typename... Types>
Template<Types...> Apply(List<Types...>);
template <typename Function, typename... Types>
std::decay_t<std::invoke_result_t<const Function&, Types...>> Invoke(
    List<Types...>);

template <typename... Specs>
using TypesOf = decltype(Row<Specs...>::template Types<0>());

}  // namespace internal
}  // namespace cerebro

#endif  // CEREBRO_INTERNAL_SOURCES_H_
