#ifndef CEREBRO_INTERNAL_FUZZTEST_SOURCES_H_
#define CEREBRO_INTERNAL_FUZZTEST_SOURCES_H_

// The sources that FuzzTest's domains need beyond ours.

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "cerebro/domains.h"

namespace cerebro::fuzztest_api {

using internal::Draft;
using internal::Node;
using internal::Shape;
using internal::Source;

// What holds a seed of T: a view needs a string behind it.
template <typename T>
using Stored = std::conditional_t<std::is_class_v<T> && internal::kIsView<T>,
                                  std::string, T>;

// What Arbitrary<T>() makes for a parameter of T.
template <typename T>
struct Made {
  using Type = T;
};

template <typename T, typename Own, typename... Arguments>
Domain<T> DomainOf(Arguments&&... arguments) {
  return Domain<T>(
      std::make_shared<Own>(std::forward<Arguments>(arguments)...));
}

// The same values as another type, which print as they were. `back` returns an
// optional.
template <typename To, typename From, typename Forth, typename Back>
struct ConvertingSource : Source<To> {
  ConvertingSource(Domain<From> from, Forth there, Back again)
      : Source<To>(from.source().shape),
        inner(std::move(from)),
        forth(std::move(there)),
        back(std::move(again)) {}

  CEREBRO_INTERNAL_UNTRACED std::optional<To> Read(
      const Node& node) const override {
    std::optional<From> value = inner.source().Read(node);
    if (!value) return std::nullopt;
    return internal::Some<To>(forth(*std::move(value)));
  }
  void Write(const To& value, Draft* parent) const override {
    if (const auto from = back(value))
      return inner.source().Write(*from, parent);
    Source<To>::Write(value, parent);
  }

  const Domain<From> inner;
  const Forth forth;
  const Back back;
};

template <typename To, typename From, typename Forth, typename Back>
Domain<To> Convert(Domain<From> from, Forth forth, Back back) {
  return DomainOf<To, ConvertingSource<To, From, Forth, Back>>(
      std::move(from), std::move(forth), std::move(back));
}

// With no way back.
template <typename To, typename From, typename Forth>
Domain<To> Convert(Domain<From> from, Forth forth) {
  return Convert<To>(
      std::move(from), std::move(forth),
      [](const To& /*value*/) -> const From* { return nullptr; });
}

// `write` traces a value back.
template <typename T, typename Function>
struct ReversibleSource : internal::WrapperSource<T> {
  ReversibleSource(Domain<T> from, Function function)
      : internal::WrapperSource<T>(std::move(from)),
        write(std::move(function)) {}

  void Write(const T& value, Draft* parent) const override {
    write(value, parent);
  }

  const Function write;
};

template <typename T, typename Function>
Domain<T> Reversible(Domain<T> from, Function write) {
  return DomainOf<T, ReversibleSource<T, Function>>(std::move(from),
                                                    std::move(write));
}

// Adds a tuple with a part for each domain, and returns it.
template <typename Tuple, typename... Types>
Draft* WriteEach(const Tuple& values, Draft* parent,
                 const Domain<Types>&... domains) {
  Draft* tuple = internal::Add(parent);
  std::apply(
      [&](const auto&... each) {
        (domains.source().Write(static_cast<const Types&>(each), tuple), ...);
      },
      values);
  return tuple;
}

// A value with its domain, for the library.
template <typename T>
struct Member {
  static void Write(const void* self, Draft* parent) {
    const auto& member = *static_cast<const Member*>(self);
    member.source.Write(member.value, parent);
  }
  bool Holds() const {
    return source.Allows(value) &&
           internal::cerebro_fuzz_test_v3_holds(&source.shape, Write, this);
  }
  void AddPool(Draft* parent) const {
    internal::cerebro_fuzz_test_v3_add_pool(parent, &source.shape, Write, this);
  }

  const Source<T>& source;
  const T& value;
};

// A domain that is not made before the test begins.
template <typename T>
struct LateSource : Source<T> {
  explicit LateSource(std::function<Domain<T>()> function)
      : Source<T>(internal::Describe<T>(Shape::kTuple, Shape::kTransparent)),
        make(std::move(function)) {
    this->shape.part_count = 1;
    this->shape.late_context = this;
    this->shape.late_part = [](const void* self) -> const Shape& {
      return static_cast<const LateSource*>(self)->Get().shape;
    };
  }

  const Source<T>& Get() const {
    if (!made) made = make();
    return made->source();
  }
  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    return made->source().Read(node.parts[0]);
  }
  void Write(const T& value, Draft* parent) const override {
    Get().Write(value, internal::Add(parent));
  }

  const std::function<Domain<T>()> make;
  mutable std::optional<Domain<T>> made;
};

// FuzzTest tries again where a filter drops an element, so a container keeps
// its size. Here another element stands in.
template <typename T, typename Item, bool kIsUnique>
struct ContainerSource : internal::ListSource<T, Item> {
  explicit ContainerSource(Domain<Item> of)
      : internal::ListSource<T, Item>(std::move(of)) {
    this->shape.is_unique |= kIsUnique;
    this->shape.is_filtered = kIsUnique;
  }

  CEREBRO_INTERNAL_UNTRACED std::optional<T> Read(
      const Node& node) const override {
    std::vector<Item> items;
    items.reserve(node.size);
    for (size_t i = 0; i < node.size; ++i) Take(node.parts[i], items);
    const bool is_short = items.size() < node.size;
    for (size_t i = 0; !kIsUnique && !items.empty() &&
                       items.size() < node.size && i < node.size * node.size;
         ++i)
      Take(node.parts[i % node.size], items);
    if (items.size() < node.size) items.shrink_to_fit();
    std::optional<T> container =
        internal::Some(internal::Gather<T>(std::move(items)));
    if (is_short) internal::Show(node, *container);
    return container;
  }

 private:
  CEREBRO_INTERNAL_UNTRACED void Take(const Node& node,
                                      std::vector<Item>& items) const {
    std::optional<Item> value = this->item.source().Read(node);
    if (!value) return;
    if constexpr (kIsUnique) {
      if (std::find(items.begin(), items.end(), *value) != items.end()) return;
    }
    items.push_back(*std::move(value));
  }
};

// Adds the values of a domain of bytes, if its shape alone tells them.
inline bool AddBytes(const Shape& shape, std::set<unsigned char>& bytes) {
  if (shape.is_filtered || shape.is_empty || shape.suggestions != nullptr)
    return false;
  if (shape.kind == Shape::kChoice && shape.parts != nullptr) {
    return std::all_of(
        shape.parts, shape.parts + shape.part_count,
        [&bytes](const Shape* part) { return AddBytes(*part, bytes); });
  }
  if (shape.kind != Shape::kInteger || shape.width != 1 ||
      shape.choices_combine)
    return false;
  for (size_t i = 0; i < shape.choice_count; ++i)
    bytes.insert(static_cast<unsigned char>(shape.choices[i]));
  const uint64_t span = shape.is_bounded ? (shape.high - shape.low) % 256 : 255;
  for (uint64_t step = 0; shape.choice_count == 0 && step <= span; ++step) {
    const auto byte = static_cast<unsigned char>(shape.low + step);
    if (byte != 0 || !shape.is_nonzero) bytes.insert(byte);
  }
  return true;
}

// Bytes stand in the input as a string does, where compares can find them.
template <typename T, typename Item>
Domain<T> ContainerOf(Domain<Item> item) {
  if constexpr (sizeof(Item) == 1 && std::is_integral_v<Item> &&
                !std::is_same_v<Item, bool> &&
                (std::is_same_v<T, std::string> ||
                 std::is_same_v<T, std::vector<Item>>)) {
    if (std::set<unsigned char> bytes; AddBytes(item.source().shape, bytes)) {
      auto source = std::make_shared<internal::TypeSource<T>>();
      // In this order they are no UTF-8, unless they are ASCII.
      if (bytes.size() < 256) {
        source->shape.alphabet = internal::TextOf(
            source->texts.emplace_back(bytes.begin(), bytes.end()));
      }
      if (source->shape.kind == Shape::kText)
        return Domain<T>(std::move(source));
    }
  }
  return DomainOf<T, ContainerSource<T, Item, false>>(std::move(item));
}

// Marks the shape of DomainBuilder::Get().
inline constexpr char kUnfinished[] = "unfinished";

// Whether even the least value of `shape` holds such a domain.
inline bool NeedsUnfinished(const Shape& shape) {
  if (shape.label == kUnfinished) return true;
  const size_t needed = shape.kind == Shape::kTuple ? shape.part_count
                        : shape.kind == Shape::kChoice ||
                                (shape.kind == Shape::kList && shape.low > 0)
                            ? 1
                            : 0;
  return shape.parts != nullptr &&
         std::any_of(shape.parts, shape.parts + needed,
                     [](const Shape* part) { return NeedsUnfinished(*part); });
}

// Keeps `others` alive.
template <typename T>
struct OwningSource : internal::WrapperSource<T> {
  OwningSource(Domain<T> from, std::shared_ptr<const void> owned)
      : internal::WrapperSource<T>(std::move(from)), others(std::move(owned)) {}

  const std::shared_ptr<const void> others;
};

// Stands for a name that DomainBuilder::Set() was not given.
inline constexpr Shape kNeverSet = [] {
  Shape shape;
  shape.problem =
      "a DomainBuilder has no Set() for a name and type of its Get()";
  return shape;
}();

// An optional or a pointer of any class. `hold` makes one that is not empty.
template <typename Holder, typename T, typename Function>
Domain<Holder> HolderOf(const Domain<T>& domain, Function hold) {
  return Reversible(Convert<Holder>(OptionalOf(domain),
                                    [hold](std::optional<T> value) {
                                      return value ? hold(*std::move(value))
                                                   : Holder();
                                    }),
                    [domain](const Holder& holder, Draft* parent) {
                      Draft* list = internal::Add(parent);
                      if (holder) domain.source().Write(*holder, list);
                    });
}

template <typename Variant, size_t kIndex, typename T>
Domain<Variant> AlternativeOf(const Domain<T>& domain) {
  return Reversible(
      Convert<Variant>(
          domain,
          [](T value) {
            if constexpr (std::is_constructible_v<
                              Variant, std::in_place_index_t<kIndex>, T>) {
              return Variant(std::in_place_index<kIndex>, std::move(value));
            } else {
              return Variant(std::move(value));
            }
          }),
      [domain](const Variant& variant, Draft* parent) {
        using std::get_if;
        if (const T* value = get_if<kIndex>(&variant))
          return domain.source().Write(*value, parent);
        internal::cerebro_fuzz_test_v3_add_stranger(parent);
      });
}

template <typename Variant, size_t... kIndex, typename... Types>
Domain<Variant> VariantOf(std::index_sequence<kIndex...> /*unused*/,
                          const Domain<Types>&... domains) {
  return Either(AlternativeOf<Variant, kIndex>(domains)...);
}

// `vectors` have the size of the array.
template <typename T, size_t... kIndex>
auto ArrayOf(const Domain<std::vector<T>>& vectors,
             std::index_sequence<kIndex...> /*unused*/) {
  using Array = std::array<T, sizeof...(kIndex)>;
  return Convert<Array>(
      vectors,
      []([[maybe_unused]] std::vector<T> all) {
        return Array{{std::move(all[kIndex])...}};
      },
      []([[maybe_unused]] const Array& all) {
        std::optional<std::vector<T>> copy;
        if constexpr (internal::kIsPlainToCopy<T>)
          copy.emplace(all.begin(), all.end());
        return copy;
      });
}

}  // namespace cerebro::fuzztest_api

#endif  // CEREBRO_INTERNAL_FUZZTEST_SOURCES_H_
