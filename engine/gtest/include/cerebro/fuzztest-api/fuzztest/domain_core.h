#ifndef CEREBRO_FUZZTEST_API_DOMAIN_CORE_H_
#define CEREBRO_FUZZTEST_API_DOMAIN_CORE_H_

// FuzzTest's domains, made of Cerebro's. docs/from-fuzztest.md lists what
// differs.

#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "cerebro/internal/fuzztest/domain_class.h"

// These come first in every file, as they change what a type stands for.
#if __has_include("absl/random/bit_gen_ref.h") && \
                  !defined(CEREBRO_FUZZTEST_NO_ABSEIL)
#define CEREBRO_INTERNAL_HAS_ABSEIL 1
#include "cerebro/internal/fuzztest/abseil.h"
#endif
#if __has_include("google/protobuf/message.h") && \
                  !defined(CEREBRO_FUZZTEST_NO_PROTOBUF)
#include "cerebro/internal/fuzztest/message_domain.h"
#endif

namespace fuzztest {

namespace cerebro_api = ::cerebro::fuzztest_api;

template <typename T>
auto Arbitrary() {
  return cerebro_api::Default<T>::Make();
}

// Numbers.

template <typename T>
Domain<T> InRange(T min, T max) {
  return Domain<T>(cerebro::Between<T>(min, max));
}

template <typename T>
Domain<T> NonZero() {
  return Domain<T>(cerebro::NonZero<T>());
}

template <typename T>
Domain<T> Positive() {
  return Domain<T>(cerebro::Positive<T>());
}

template <typename T>
Domain<T> NonNegative() {
  return Domain<T>(cerebro::NonNegative<T>());
}

template <typename T>
Domain<T> Negative() {
  return Domain<T>(cerebro::Negative<T>());
}

template <typename T>
Domain<T> NonPositive() {
  return Domain<T>(cerebro::NonPositive<T>());
}

template <typename T>
Domain<T> Finite() {
  return Domain<T>(cerebro::Finite<T>());
}

// Listed values.

template <typename T>
Domain<T> ElementOf(std::vector<T> values) {
  // Ours makes an automaton of strings, which is slow for long ones.
  if constexpr (std::is_same_v<T, std::string>) {
    return Domain<T>(
        cerebro_api::DomainOf<T, cerebro::internal::IndexSource<T>>(
            std::move(values)));
  } else {
    return Domain<T>(cerebro::ElementOf(std::move(values)));
  }
}

template <typename T>
Domain<T> ElementOf(std::initializer_list<T> values) {
  return fuzztest::ElementOf(std::vector<T>(values));
}

template <typename T, size_t kSize>
Domain<T> ElementOf(const std::array<T, kSize>& values) {
  return fuzztest::ElementOf(std::vector<T>(values.begin(), values.end()));
}

template <typename T>
Domain<T> Just(T value) {
  std::vector<T> values;
  values.push_back(std::move(value));
  return fuzztest::ElementOf(std::move(values));
}

template <typename T>
Domain<T> BitFlagCombinationOf(std::vector<T> flags) {
  return Domain<T>(cerebro::FlagsOf(std::move(flags)));
}

template <typename T>
Domain<T> BitFlagCombinationOf(std::initializer_list<T> flags) {
  return Domain<T>(cerebro::FlagsOf(flags));
}

// Domains made of others.

template <typename T, typename... Others>
Domain<T> OneOf(const Domain<T>& first, const Others&... others) {
  std::vector<cerebro::Domain<T>> all = {first.own(),
                                         Domain<T>(others).own()...};
  // Ours ends a recursion with the first.
  const auto end = std::find_if(all.begin(), all.end(), [](const auto& it) {
    return !cerebro_api::NeedsUnfinished(it.source().shape);
  });
  if (end != all.end()) std::swap(all.front(), *end);
  return Domain<T>(cerebro_api::DomainOf<T, cerebro::internal::EitherSource<T>>(
      std::move(all)));
}

template <typename Predicate, typename T>
Domain<T> Filter(Predicate predicate, const Domain<T>& domain,
                 const char* file = __builtin_FILE(),
                 int line = __builtin_LINE()) {
  return Domain<T>(
      cerebro::Filter(std::move(predicate), domain.own(), file, line));
}

template <typename T, typename... Others>
Domain<T> OverlapOf(const Domain<T>& first, const Others&... others) {
  const std::vector<cerebro::Domain<T>> all = {first.own(),
                                               Domain<T>(others).own()...};
  const auto within_the_rest = [&all](const Domain<T>& own) {
    const auto holds = [all, &source = own.own().source()](const T& value) {
      return std::all_of(all.begin(), all.end(), [&](const auto& it) {
        return &it.source() == &source ||
               cerebro_api::Member<T>{it.source(), value}.Holds();
      });
    };
    return fuzztest::Filter(holds, own, "", 0);
  };
  return fuzztest::OneOf(within_the_rest(first), within_the_rest(others)...);
}

template <typename Function, typename... Types>
auto Map(Function function, const Domain<Types>&... domains) {
  return cerebro_api::Wrap(cerebro::Map(std::move(function), domains.own()...));
}

template <typename Function, typename Inverse, typename... Types>
auto ReversibleMap(Function function, Inverse inverse,
                   const Domain<Types>&... domains) {
  return cerebro_api::Wrap(cerebro_api::Reversible(
      cerebro::Map(std::move(function), domains.own()...),
      [=](const auto& value, cerebro_api::Draft* parent) {
        const auto parts = inverse(value);
        if (!parts)
          return cerebro::internal::cerebro_fuzz_test_v3_add_stranger(parent);
        cerebro_api::WriteEach(*parts, parent, domains.own()...);
      }));
}

template <typename Function, typename... Types>
auto FlatMap(Function function, const Domain<Types>&... domains) {
  return cerebro_api::Wrap(cerebro::FlatMap(
      [function](const Types&... values) { return function(values...).own(); },
      domains.own()...));
}

template <typename Function, typename Inverse, typename... Types>
auto ReversibleFlatMap(Function function, Inverse inverse,
                       const Domain<Types>&... domains) {
  const auto forth = fuzztest::FlatMap(function, domains...);
  using T = typename decltype(forth)::value_type;
  return Domain<T>(cerebro_api::Reversible(
      forth.own(), [=](const T& value, cerebro_api::Draft* parent) {
        const auto parts = inverse(value);
        if (!parts)
          return cerebro::internal::cerebro_fuzz_test_v3_add_stranger(parent);
        const auto inner = std::apply(function, *parts);
        cerebro_api::Member<T>{inner.own().source(), value}.AddPool(
            cerebro_api::WriteEach(*parts, parent, domains.own()...));
      }));
}

// Aggregates.

template <typename... Types>
Domain<std::tuple<Types...>> TupleOf(const Domain<Types>&... domains) {
  return cerebro_api::Wrap(cerebro::TupleOf(domains.own()...));
}

template <typename First, typename Second>
Domain<std::pair<First, Second>> PairOf(const Domain<First>& first,
                                        const Domain<Second>& second) {
  return cerebro_api::Wrap(cerebro::PairOf(first.own(), second.own()));
}

template <typename T, typename... Types>
Domain<T> ConstructorOf(const Domain<Types>&... domains) {
  return Domain<T>(cerebro::ConstructorOf<T>(domains.own()...));
}

template <typename T, typename... Types>
Domain<T> StructOf(const Domain<Types>&... domains) {
  if constexpr (!std::is_aggregate_v<T> || sizeof...(Types) == 0) {
    return fuzztest::ConstructorOf<T>(domains...);
  } else if constexpr (cerebro::internal::kHas<cerebro::internal::BaseOf, T>) {
    // FuzzTest allows only an empty base, and gives it no domain.
    return fuzztest::Map(
        [](Types... fields) {
          return T{{}, std::move(fields)...};
        },
        domains...);
  } else {
    return Domain<T>(cerebro::StructOf<T>(domains.own()...));
  }
}

template <typename Given = void, typename... Types>
auto VariantOf(const Domain<Types>&... domains) {
  using T =
      std::conditional_t<std::is_void_v<Given>, std::variant<Types...>, Given>;
  return cerebro_api::Wrap(cerebro_api::VariantOf<T>(
      std::index_sequence_for<Types...>(), domains.own()...));
}

template <typename Given = void, typename T>
auto OptionalOf(const Domain<T>& domain) {
  if constexpr (std::is_void_v<Given> ||
                std::is_same_v<Given, std::optional<T>>) {
    return cerebro_api::Wrap(cerebro::OptionalOf(domain.own()));
  } else {
    return cerebro_api::Wrap(cerebro_api::HolderOf<Given>(
        domain.own(), [](T value) { return Given(std::move(value)); }));
  }
}

template <typename T>
Domain<std::optional<T>> NullOpt() {
  return fuzztest::ReversibleMap([] { return std::optional<T>(); },
                                 [](const std::optional<T>& value) {
                                   return value ? std::nullopt
                                                : std::optional(std::tuple());
                                 });
}

template <typename T>
Domain<T> NonNull(const Domain<T>& domain) {
  using cerebro_api::Shape;
  auto source =
      std::make_shared<cerebro::internal::WrapperSource<T>>(domain.own());
  if (source->shape.kind == Shape::kList && source->shape.high == 1) {
    source->shape.low = 1;
  } else {
    source->shape.problem = "NonNull needs a domain of optionals or pointers";
  }
  return Domain<T>(cerebro::Domain<T>(std::move(source)));
}

template <typename T>
Domain<std::unique_ptr<T>> UniquePtrOf(const Domain<T>& domain) {
  return cerebro_api::Wrap(cerebro::UniquePtrOf(domain.own()));
}

template <typename T>
Domain<std::shared_ptr<T>> SharedPtrOf(const Domain<T>& domain) {
  return cerebro_api::Wrap(cerebro::SharedPtrOf(domain.own()));
}

template <typename Pointer, typename T>
Domain<Pointer> SmartPointerOf(const Domain<T>& domain) {
  if constexpr (std::is_same_v<Pointer, std::unique_ptr<T>>) {
    return fuzztest::UniquePtrOf(domain);
  } else if constexpr (std::is_same_v<Pointer, std::shared_ptr<T>>) {
    return fuzztest::SharedPtrOf(domain);
  } else {
    return Domain<Pointer>(cerebro_api::HolderOf<Pointer>(
        domain.own(),
        [](T value) { return Pointer(new T(std::move(value))); }));
  }
}

// Containers.

template <typename Container, typename T>
Domain<Container> ContainerOf(const Domain<T>& element) {
  return Domain<Container>(cerebro_api::ContainerOf<Container>(element.own()));
}

template <template <typename...> class Container, typename T>
auto ContainerOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<Container<T>>(element);
}

template <typename T>
Domain<std::vector<T>> VectorOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<std::vector<T>>(element);
}

template <typename T>
Domain<std::deque<T>> DequeOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<std::deque<T>>(element);
}

template <typename T>
Domain<std::list<T>> ListOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<std::list<T>>(element);
}

template <typename T>
Domain<std::set<T>> SetOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<std::set<T>>(element);
}

template <typename T>
Domain<std::unordered_set<T>> UnorderedSetOf(const Domain<T>& element) {
  return fuzztest::ContainerOf<std::unordered_set<T>>(element);
}

template <typename Key, typename T>
Domain<std::map<Key, T>> MapOf(const Domain<Key>& key, const Domain<T>& value) {
  return fuzztest::ContainerOf<std::map<Key, T>>(fuzztest::PairOf(key, value));
}

template <typename Key, typename T>
Domain<std::unordered_map<Key, T>> UnorderedMapOf(const Domain<Key>& key,
                                                  const Domain<T>& value) {
  return fuzztest::ContainerOf<std::unordered_map<Key, T>>(
      fuzztest::PairOf(key, value));
}

template <typename Container, typename T>
Domain<Container> UniqueElementsContainerOf(const Domain<T>& element) {
  return Domain<Container>(
      cerebro_api::DomainOf<Container,
                            cerebro_api::ContainerSource<Container, T, true>>(
          element.own()));
}

template <typename T>
Domain<std::vector<T>> UniqueElementsVectorOf(const Domain<T>& element) {
  return fuzztest::UniqueElementsContainerOf<std::vector<T>>(element);
}

template <typename T>
Domain<T> NonEmpty(const Domain<T>& domain) {
  return domain.WithMinSize(1);
}

template <typename T, typename... Others>
auto ArrayOf(const Domain<T>& first, const Others&... others) {
  using Array = std::array<T, 1 + sizeof...(Others)>;
  const auto array =
      cerebro::StructOf<Array>(first.own(), Domain<T>(others).own()...);
  return Domain<Array>(cerebro_api::Reversible(
      array, [=](const Array& values, cerebro_api::Draft* parent) {
        cerebro_api::WriteEach(values, parent, first.own(),
                               Domain<T>(others).own()...);
      }));
}

template <size_t kSize, typename T>
Domain<std::array<T, kSize>> ArrayOf(const Domain<T>& element) {
  return cerebro_api::Wrap(
      cerebro_api::ArrayOf(fuzztest::VectorOf(element).WithSize(kSize).own(),
                           std::make_index_sequence<kSize>()));
}

// Characters and strings. These are templates so that only their users compile
// them.

template <typename Char = char>
Domain<Char> NonZeroChar() {
  return fuzztest::NonZero<Char>();
}

template <typename Char = char>
Domain<Char> NumericChar() {
  return fuzztest::InRange<Char>('0', '9');
}

template <typename Char = char>
Domain<Char> LowerChar() {
  return fuzztest::InRange<Char>('a', 'z');
}

template <typename Char = char>
Domain<Char> UpperChar() {
  return fuzztest::InRange<Char>('A', 'Z');
}

template <typename Char = char>
Domain<Char> AlphaChar() {
  return fuzztest::OneOf(LowerChar<Char>(), UpperChar<Char>());
}

template <typename Char = char>
Domain<Char> AlphaNumericChar() {
  return fuzztest::OneOf(LowerChar<Char>(), UpperChar<Char>(),
                         NumericChar<Char>());
}

template <typename Char = char>
Domain<Char> PrintableAsciiChar() {
  return fuzztest::InRange<Char>(' ', '~');
}

template <typename Char = char>
Domain<Char> AsciiChar() {
  return fuzztest::InRange<Char>(0, 127);
}

template <typename Char>
Domain<std::string> StringOf(const Domain<Char>& character) {
  return fuzztest::ContainerOf<std::string>(character);
}

inline Domain<std::string> String() { return Arbitrary<std::string>(); }
inline Domain<std::string> AsciiString() {
  return cerebro_api::Wrap(cerebro::Ascii());
}
inline Domain<std::string> PrintableAsciiString() {
  return cerebro_api::Wrap(cerebro::PrintableAscii());
}
inline Domain<std::string> Utf8String() {
  return cerebro_api::Wrap(cerebro::Utf8());
}
inline Domain<std::string> InRegexp(std::string_view pattern) {
  return cerebro_api::Wrap(cerebro::Matching(pattern));
}

template <typename... Grammar, typename... Arguments>
Domain<std::string> InGrammar(const Arguments&... /*unused*/) {
  static_assert(cerebro::internal::kNever<cerebro::internal::List<Grammar...>>,
                "Cerebro leaves out InGrammar; spell the grammar out with "
                "DomainBuilder, OneOf and Map, or use InRegexp");
  return String();
}

// Domains that hold each other, by name.
class DomainBuilder {
 public:
  template <typename T>
  Domain<T> Get(std::string_view name) {
    return Domain<T>(cerebro::Domain<T>(Find<T>(name).self));
  }

  template <typename T>
  void Set(std::string_view name, const Domain<T>& domain) {
    Entry<T>& entry = Find<T>(name);
    entry.whole = domain.own();
    entry.self->Close(domain.own().source());
  }

  template <typename T>
  Domain<T> Finalize(std::string_view name) && {
    const Domain<T> root = Get<T>(name);
    return Domain<T>(cerebro_api::DomainOf<T, cerebro_api::OwningSource<T>>(
        root.own(), std::move(entries_)));
  }

 private:
  template <typename T>
  struct Entry {
    std::shared_ptr<cerebro::internal::SelfSource<T>> self;
    std::optional<cerebro::Domain<T>> whole;
  };
  // By name and type.
  using Entries =
      std::map<std::pair<std::string, std::string>, std::shared_ptr<void>>;

  template <typename T>
  Entry<T>& Find(std::string_view name) {
    std::shared_ptr<void>& entry = (*entries_)[{
        std::string(name), cerebro::internal::SignatureOfType<T>()}];
    if (entry == nullptr) {
      auto self = std::make_shared<cerebro::internal::SelfSource<T>>();
      self->shape.label = cerebro_api::kUnfinished;
      self->parts[0] = &cerebro_api::kNeverSet;
      entry = std::make_shared<Entry<T>>(Entry<T>{std::move(self), {}});
    }
    return *static_cast<Entry<T>*>(entry.get());
  }

  std::shared_ptr<Entries> entries_ = std::make_shared<Entries>();
};

}  // namespace fuzztest

#endif  // CEREBRO_FUZZTEST_API_DOMAIN_CORE_H_
