#ifndef CEREBRO_INTERNAL_CONTAINER_CODECS_H_
#define CEREBRO_INTERNAL_CONTAINER_CODECS_H_

// Types that hold a varying number of values, or one of several. Most
// containers are known by their members, so their headers are not needed here.

#include <array>
#include <iterator>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "cerebro/internal/text_codecs.h"

namespace cerebro {
namespace internal {

template <typename T>
using RangeOf = std::enable_if_t<
    std::is_same_v<std::decay_t<decltype(*std::declval<const T&>().begin())>,
                   typename T::value_type> &&
    !std::is_same_v<typename T::value_type, T> &&
    std::is_constructible_v<T, typename T::value_type*,
                            typename T::value_type*>>;
template <typename T>
using AdapterOf =
    std::void_t<typename T::container_type, decltype(std::declval<T&>().pop())>;
template <typename T>
using MappedOf = typename T::mapped_type;
template <typename T>
using KeyOf = typename T::key_type;
// Not a multiset or multimap, which takes any element.
template <typename T>
using SetOrMapOf = decltype(std::declval<T&>()
                                .insert(std::declval<typename T::value_type>())
                                .second);
template <typename T>
using SizeOf = decltype(std::declval<const T&>().size());

// A map's key is not const here, so that it can be moved.
template <typename T, typename = void>
struct Element {
  using Type = typename T::value_type;
};
template <typename T>
struct Element<T, std::void_t<MappedOf<T>>> {
  using Type = std::pair<typename T::key_type, MappedOf<T>>;
};

template <typename T, typename Item>
CEREBRO_INTERNAL_UNTRACED T Gather(std::vector<Item> items) {
  if constexpr (std::is_same_v<T, std::vector<Item>>) {
    return items;
  } else if constexpr (kHas<AdapterOf, T>) {
    T adapter;
    for (auto&& item : items) adapter.push(std::move(item));
    return adapter;
  } else if constexpr (std::is_same_v<Item, bool>) {
    return T(items.begin(), items.end());
  } else {
    return T(std::make_move_iterator(items.begin()),
             std::make_move_iterator(items.end()));
  }
}

// Calls `visit` with each element, in an order in which Gather() takes them.
template <typename T, typename Visitor>
void ForEachElement(const T& container, Visitor visit) {
  if constexpr (kHas<AdapterOf, T>) {
    struct Opened : T {
      static const auto& Inside(const T& adapter) {
        return adapter.*&Opened::c;
      }
    };
    for (const auto& element : Opened::Inside(container)) visit(element);
  } else {
    for (const auto& element : container) visit(element);
  }
}

template <typename T>
inline constexpr Shape::Style kListStyle =
    std::is_same_v<T, std::vector<typename T::value_type>> ? Shape::kPlain
    : kHas<AdapterOf, T>                                   ? Shape::kAdapter
    : kHas<MappedOf, T>                                    ? Shape::kMap
                                                           : Shape::kContainer;

template <typename T, typename... Items>
constexpr Shape DescribeList() {
  Shape shape = Describe<T, Items...>(Shape::kList, kListStyle<T>);
  shape.is_unique = kHas<SetOrMapOf, T>;
  return shape;
}

template <typename T>
struct ListCodec {
  using Item = typename Element<T>::Type;

  static constexpr Shape Describe() { return DescribeList<T, Item>(); }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    std::vector<Item> items;
    items.reserve(node.size);
    for (size_t i = 0; i < node.size; ++i)
      items.push_back(internal::Read<Item>(node.parts[i]));
    return Gather<T>(std::move(items));
  }
  static void Write(const T& container, Draft* parent) {
    ForEachElement(container, [list = Add(parent)](const auto& element) {
      if constexpr (kHas<MappedOf, T>) {
        WriteTuple(list, element.first, element.second);
      } else {
        Codec<Item>::Write(element, list);
      }
    });
  }
};

template <typename T>
struct Known<std::vector<T>>
    : std::conditional_t<std::is_same_v<T, char> || std::is_same_v<T, int8_t> ||
                             std::is_same_v<T, uint8_t> ||
                             std::is_same_v<T, std::byte>,
                         TextCodec<std::vector<T>, T, Shape::kByteVector>,
                         ListCodec<std::vector<T>>> {};

template <typename Container, size_t kMin, size_t kMax>
struct Known<Sized<Container, kMin, kMax>> {
  static constexpr Shape Describe() {
    Shape shape = Bound(Codec<Container>::Describe(), kMin, kMax);
    if (shape.kind != Shape::kText && shape.kind != Shape::kList)
      shape.problem = "Sized takes a string or a container";
    return shape;
  }
  CEREBRO_INTERNAL_UNTRACED static Container Read(const Node& node) {
    Container container = Codec<Container>::Read(node);
    if constexpr (kHas<KeyOf, Container> && kMin > 1) {
      // Equal keys have become one.
      if (container.size() < kMin) cerebro_fuzz_test_v3_reject();
    }
    return container;
  }
  static void Write(const Container& container, Draft* parent) {
    Codec<Container>::Write(container, parent);
  }
};

// Gives an existing variable, which may be an array, the value of `node`.
template <typename T>
CEREBRO_INTERNAL_UNTRACED void Fill(T& variable, const Node& node) {
  if constexpr (std::is_array_v<T>) {
    Codec<T>::Fill(variable, node);
  } else {
    variable = Read<T>(node);
  }
}

template <typename T, typename Item, size_t kSize, Shape::Style kStyle>
struct ArrayCodec {
  static constexpr Shape Describe() {
    return Bound(internal::Describe<T, Item>(Shape::kList, kStyle), kSize,
                 kSize);
  }
  CEREBRO_INTERNAL_UNTRACED static void Fill(T& array, const Node& node) {
    const Node* part = node.parts;
    for (Item& item : array) internal::Fill(item, *part++);
  }
  static void Write(const T& array, Draft* parent) {
    Draft* list = Add(parent);
    for (const Item& item : array) Codec<Item>::Write(item, list);
  }
};

template <typename T, size_t kSize>
struct Known<T[kSize], std::enable_if_t<!std::is_same_v<T, char>>>
    : ArrayCodec<T[kSize], T, kSize, Shape::kCArray> {};

template <typename T, size_t kSize>
struct Known<std::array<T, kSize>>
    : ArrayCodec<std::array<T, kSize>, T, kSize, Shape::kArray> {
  CEREBRO_INTERNAL_UNTRACED static std::array<T, kSize> Read(const Node& node) {
    if constexpr (std::is_default_constructible_v<T> &&
                  std::is_move_assignable_v<T>) {
      std::array<T, kSize> array{};
      Known::Fill(array, node);
      return array;
    } else {
      return ReadEach(node, std::make_index_sequence<kSize>());
    }
  }

 private:
  template <size_t... kIndex>
  CEREBRO_INTERNAL_UNTRACED static std::array<T, kSize> ReadEach(
      const Node& node, std::index_sequence<kIndex...> /*unused*/) {
    return {{internal::Read<T>(node.parts[kIndex])...}};
  }
};

// An optional or a smart pointer.
template <typename T, typename Held, Shape::Style kStyle>
struct HolderCodec {
  using Item = std::remove_const_t<Held>;

  static constexpr Shape Describe() {
    return Bound(internal::Describe<T, Item>(Shape::kList, kStyle), 0, 1);
  }
  CEREBRO_INTERNAL_UNTRACED static T Hold(Item&& item) {
    if constexpr (kStyle == Shape::kOptional) {
      return T(std::in_place, std::move(item));
    } else {
      return T(new Item(std::move(item)));
    }
  }
  CEREBRO_INTERNAL_UNTRACED static T Read(const Node& node) {
    if (node.size == 0) return T();
    return Hold(internal::Read<Item>(node.parts[0]));
  }
  static void Write(const T& holder, Draft* parent) {
    Draft* list = Add(parent);
    if (holder) Codec<Item>::Write(*holder, list);
  }
};

template <typename T>
struct Known<std::optional<T>>
    : HolderCodec<std::optional<T>, T, Shape::kOptional> {};
template <typename T>
struct Known<std::unique_ptr<T>, std::enable_if_t<!std::is_array_v<T>>>
    : HolderCodec<std::unique_ptr<T>, T, Shape::kUniquePointer> {};
template <typename T>
struct Known<std::shared_ptr<T>, std::enable_if_t<!std::is_array_v<T>>>
    : HolderCodec<std::shared_ptr<T>, T, Shape::kSharedPointer> {};

template <typename... Parts>
struct Known<std::variant<Parts...>> {
  using Variant = std::variant<Parts...>;

  static constexpr Shape Describe() {
    return internal::Describe<Variant, Parts...>(Shape::kChoice,
                                                 Shape::kVariant);
  }
  template <size_t kIndex = 0>
  CEREBRO_INTERNAL_UNTRACED static Variant Read(const Node& node) {
    if constexpr (kIndex + 1 < sizeof...(Parts)) {
      if (node.number != kIndex) return Read<kIndex + 1>(node);
    }
    return Variant(std::in_place_index<kIndex>,
                   internal::Read<std::variant_alternative_t<kIndex, Variant>>(
                       node.parts[0]));
  }
  static void Write(const Variant& variant, Draft* parent) {
    std::visit(
        [choice = Add(parent, variant.index())](const auto& part) {
          Codec<std::decay_t<decltype(part)>>::Write(part, choice);
        },
        variant);
  }
};

}  // namespace internal

// A container of these elements, where braces will not do: they copy, and a
// queue or stack takes none. Failures print such values with it.
template <typename Container, typename... Elements>
Container ContainerWith(Elements&&... elements) {
  using Item = typename internal::Element<Container>::Type;
  std::vector<Item> items;
  (items.push_back(Item(std::forward<Elements>(elements))), ...);
  return internal::Gather<Container>(std::move(items));
}

}  // namespace cerebro

#endif  // CEREBRO_INTERNAL_CONTAINER_CODECS_H_
