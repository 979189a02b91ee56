#ifndef CEREBRO_DOMAINS_H_
#define CEREBRO_DOMAINS_H_

// Domains: sets of values for a parameter, chosen when the test runs. The body
// gets plain values.
//
//   CEREBRO_FUZZ_TEST(Text, Cuts, const std::string& text, size_t at) { ... }
//   CEREBRO_FUZZ_DOMAINS(Text, Cuts, Utf8().WithMinSize(1),
//                        [](const auto& text) { return IndexOf(text); });
//
// As there, wherever domains stand in a row, a function may take the place of
// one. It is given the values before it, or only the first, and returns a
// domain. If that is empty, the input is skipped.
//
// <cerebro/fuzz_test.h> leaves this header out: inside a Fuzzable, names such
// as Map and Filter would hide a user's own types.

#include <initializer_list>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "cerebro/fuzz_test.h"
#include "cerebro/internal/sources.h"

namespace cerebro {

// Cheap to copy.
template <typename T>
class Domain {
 public:
  using Value = T;

  explicit Domain(std::shared_ptr<const internal::Source<T>> source)
      : source_(std::move(source)) {}

  // For a string or a container. Both ends are included.
  Domain WithSize(size_t least, size_t most) const {
    using internal::Shape;
    auto sized =
        std::make_shared<internal::FilterSource<T, internal::IsLongEnough>>(
            *this, internal::IsLongEnough{least});
    Shape& shape = sized->shape;
    if ((shape.kind != Shape::kText && shape.kind != Shape::kList) ||
        shape.style == Shape::kArray || shape.style == Shape::kMade ||
        !internal::kHas<internal::SizeOf, T>) {
      shape.problem =
          "WithSize needs a domain of strings or containers; call it before "
          "Map or Either";
    }
    shape = internal::Bound(shape, least, most);
    shape.is_empty |= least > most;
    return Domain(std::move(sized));
  }
  Domain WithSize(size_t size) const { return WithSize(size, size); }
  Domain WithMinSize(size_t least) const {
    const internal::Shape& shape = source_->shape;
    return WithSize(least, shape.is_bounded ? shape.high : SIZE_MAX);
  }
  Domain WithMaxSize(size_t most) const {
    return WithSize(source_->shape.low, most);
  }

  // Values that the search starts from, and comes back to. A function that
  // returns them is called when the test begins.
  Domain WithSeeds(std::vector<T> seeds) const {
    return Suggest(std::move(seeds), /*are_words=*/false);
  }
  template <typename Function, typename = std::invoke_result_t<Function&>>
  Domain WithSeeds(Function give) const {
    return Suggest(std::move(give), /*are_words=*/false);
  }
  // For a string or a container: pieces that the search puts into it.
  Domain WithDictionary(std::vector<T> words) const {
    return Suggest(std::move(words), /*are_words=*/true);
  }
  template <typename Function, typename = std::invoke_result_t<Function&>>
  Domain WithDictionary(Function give) const {
    return Suggest(std::move(give), /*are_words=*/true);
  }

  const internal::Source<T>& source() const { return *source_; }

 private:
  template <typename Given>
  Domain Suggest(Given given, bool are_words) const {
    if constexpr (std::is_invocable_v<Given&>) {
      return Domain(std::make_shared<internal::SuggestingSource<T, Given>>(
          *this, std::move(given), are_words));
    } else {
      return Suggest(
          [held = std::move(given)]() -> const Given& { return held; },
          are_words);
    }
  }

  std::shared_ptr<const internal::Source<T>> source_;
};

// What a parameter with no domain gets.
template <typename T>
Domain<T> Any() {
  return Domain<T>(std::make_shared<internal::TypeSource<T>>());
}

// Numbers.

// Both ends are included. The type is that of low + high, or the one given.
template <typename Given = void, typename Low, typename High>
auto Between(Low low, High high) {
  using T = std::conditional_t<std::is_void_v<Given>,
                               std::common_type_t<Low, High>, Given>;
  static_assert(std::is_arithmetic_v<T> && !std::is_same_v<T, bool> &&
                    sizeof(T) <= sizeof(uint64_t),
                "Between takes integers or floating-point numbers");
  auto source = std::make_shared<internal::NumberSource<T>>();
  const auto first = static_cast<T>(low);
  const auto last = static_cast<T>(high);
  source->shape = internal::Bound(source->shape, internal::BitsOf(first),
                                  internal::BitsOf(last));
  source->shape.is_empty = !(first <= last);
  if (!internal::CanHold<T>(low) || !internal::CanHold<T>(high))
    source->shape.problem = "a bound of Between does not fit its type";
  return Domain<T>(std::move(source));
}

template <typename T>
Domain<T> Finite() {
  return Between(std::numeric_limits<T>::lowest(),
                 std::numeric_limits<T>::max());
}

template <typename T>
Domain<T> NonNegative() {
  return Between<T>(0, std::numeric_limits<T>::max());
}

template <typename T>
Domain<T> NonPositive() {
  return Between<T>(std::numeric_limits<T>::lowest(), 0);
}

template <typename T>
Domain<T> Positive() {
  using Limits = std::numeric_limits<T>;
  return Between(Limits::is_integer ? T{1} : Limits::denorm_min(),
                 Limits::max());
}

template <typename T>
Domain<T> Negative() {
  using Limits = std::numeric_limits<T>;
  static_assert(Limits::is_signed, "Negative takes a signed type");
  return Between<T>(Limits::lowest(),
                    Limits::is_integer ? T{-1} : -Limits::denorm_min());
}

template <typename T>
Domain<T> NonZero() {
  static_assert(std::is_arithmetic_v<T>, "NonZero takes a number");
  auto source = std::make_shared<internal::NumberSource<T>>();
  source->shape.is_nonzero = true;
  return Domain<T>(std::move(source));
}

// From 0 to the container's size less one.
template <typename Container>
Domain<size_t> IndexOf(const Container& container) {
  const auto size = static_cast<size_t>(std::size(container));
  return size == 0 ? Between<size_t>(1, 0) : Between<size_t>(0, size - 1);
}

// Strings.

// The strings that the whole of a regular expression matches.
inline Domain<std::string> Matching(std::string_view pattern) {
  auto source = std::make_shared<internal::TextSource>();
  source->shape.pattern = internal::TextOf(source->texts.emplace_back(pattern));
  return Domain<std::string>(std::move(source));
}

inline Domain<std::string> Utf8() { return Matching("(?s).*"); }
inline Domain<std::string> Ascii() { return Matching("[\\x00-\\x7F]*"); }
inline Domain<std::string> PrintableAscii() { return Matching("[ -~]*"); }

// Strings of these characters, or of these bytes if they are not UTF-8.
inline Domain<std::string> StringOf(std::string_view alphabet) {
  auto source = std::make_shared<internal::TextSource>();
  source->shape.alphabet =
      internal::TextOf(source->texts.emplace_back(alphabet));
  return Domain<std::string>(std::move(source));
}

// Listed values.

template <typename T>
// NOLINTNEXTLINE(performance-unnecessary-value-param): kept, unless numbers.
Domain<T> ElementOf(std::vector<T> values) {
  if constexpr (std::is_same_v<T, std::string>) {
    auto source = std::make_shared<internal::TextSource>();
    source->texts = std::move(values);
    for (const std::string& text : source->texts)
      source->words.push_back(internal::TextOf(text));
    source->shape.words = source->words.data();
    source->shape.word_count = source->words.size();
    source->shape.is_empty = source->words.empty();
    return Domain<T>(std::move(source));
  } else if constexpr ((std::is_arithmetic_v<T> ||
                        std::is_enum_v<T>)&&sizeof(T) <= sizeof(uint64_t)) {
    auto source = std::make_shared<internal::NumberSource<T>>();
    for (const T value : values)
      source->choices.push_back(internal::BitsOf(value));
    internal::Shape& shape = source->shape;
    shape.getters = internal::kGetters<T>;  // For the names of enumerators.
    shape.part_count = std::is_enum_v<T>;
    shape.choices = source->choices.data();
    shape.choice_count = values.size();
    shape.choice_signature = nullptr;
    shape.choices_are_guesses = shape.choices_combine = false;
    shape.is_empty = values.empty();
    return Domain<T>(std::move(source));
  } else {
    return Domain<T>(
        std::make_shared<internal::IndexSource<T>>(std::move(values)));
  }
}

template <typename T>
auto ElementOf(std::initializer_list<T> values) {
  using Held =
      std::conditional_t<std::is_same_v<T, const char*>, std::string, T>;
  return ElementOf(std::vector<Held>(values.begin(), values.end()));
}

template <typename T>
auto Just(T value) {
  return ElementOf({std::move(value)});
}

// Any union of these flags, also that of none.
template <typename T>
Domain<T> FlagsOf(std::vector<T> flags) {
  static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                "FlagsOf takes integers or enumerators");
  auto source =
      std::make_shared<internal::WrapperSource<T>>(ElementOf(std::move(flags)));
  source->shape.choices_combine = true;
  return Domain<T>(std::move(source));
}

template <typename T>
Domain<T> FlagsOf(std::initializer_list<T> flags) {
  return FlagsOf(std::vector<T>(flags));
}

// Domains made of others.

// A value of any one of them.
template <typename T, typename... Others>
Domain<T> Either(Domain<T> first, Others... others) {
  return Domain<T>(std::make_shared<internal::EitherSource<T>>(
      std::vector<Domain<T>>{std::move(first), std::move(others)...}));
}

// An element that fails `predicate` is left out of its container. For any other
// value, the input is skipped. The place is for a warning, if nearly all fail.
template <typename Predicate, typename T>
Domain<T> Filter(Predicate predicate, Domain<T> domain,
                 const char* file = __builtin_FILE(),
                 int line = __builtin_LINE()) {
  auto source = std::make_shared<internal::FilterSource<T, Predicate>>(
      std::move(domain), std::move(predicate));
  source->file = internal::TextOf(file);
  source->line = line;
  return Domain<T>(std::move(source));
}

// What `function` returns for a value of each domain.
template <typename Function, typename... Domains>
auto Map(Function function, Domains... domains) {
  using T =
      decltype(internal::Invoke<Function>(internal::TypesOf<Domains...>()));
  return internal::MakeRow<T>(internal::Mapper<Function>{std::move(function)},
                              std::move(domains)...);
}

// A value of the domain that `function` returns for a value of each domain.
template <typename Function, typename... Domains>
auto FlatMap(Function function, Domains... domains) {
  return Map(
      [](auto&&... values) {
        return std::move(std::get<sizeof...(values) - 1>(std::tie(values...)));
      },
      std::move(domains)..., std::move(function));
}

template <typename... Domains>
auto TupleOf(Domains... domains) {
  using T =
      decltype(internal::Apply<std::tuple>(internal::TypesOf<Domains...>()));
  return internal::MakeRow<T>(
      internal::Builder<T, internal::Shape::kPlain, true>(),
      std::move(domains)...);
}

template <typename First, typename Second>
auto PairOf(First first, Second second) {
  using T =
      decltype(internal::Apply<std::pair>(internal::TypesOf<First, Second>()));
  return internal::MakeRow<T>(
      internal::Builder<T, internal::Shape::kPlain, true>(), std::move(first),
      std::move(second));
}

// An aggregate or a std::array, with a domain for each field.
template <typename T, typename... Domains>
Domain<T> StructOf(Domains... domains) {
  static_assert(std::is_aggregate_v<T>,
                "StructOf takes an aggregate; for a class use ConstructorOf");
  constexpr bool kHasFields = !internal::kHas<internal::BaseOf, T> &&
                              internal::kHas<internal::UnknownOf, T>;
  return internal::MakeRow<T>(
      internal::Builder<T, internal::Shape::kStruct, kHasFields>(),
      std::move(domains)...);
}

// A class, with a domain for each parameter of a constructor.
template <typename T, typename... Domains>
Domain<T> ConstructorOf(Domains... domains) {
  return internal::MakeRow<T>(
      internal::Builder<T, internal::Shape::kConstructed, false>(),
      std::move(domains)...);
}

template <typename... Parts>
Domain<std::variant<Parts...>> VariantOf(Domain<Parts>... domains) {
  return Either(ConstructorOf<std::variant<Parts...>>(std::move(domains))...);
}

template <typename Container, typename Item>
Domain<Container> ContainerOf(Domain<Item> item) {
  return Domain<Container>(
      std::make_shared<internal::ListSource<Container, Item>>(std::move(item)));
}

template <typename T>
Domain<std::vector<T>> VectorOf(Domain<T> item) {
  return ContainerOf<std::vector<T>>(std::move(item));
}

template <typename T>
Domain<std::set<T>> SetOf(Domain<T> item) {
  return ContainerOf<std::set<T>>(std::move(item));
}

template <typename Key, typename T>
Domain<std::map<Key, T>> MapOf(Domain<Key> key, Domain<T> value) {
  return ContainerOf<std::map<Key, T>>(
      PairOf(std::move(key), std::move(value)));
}

template <typename T>
auto OptionalOf(Domain<T> item) {
  return Domain<std::optional<T>>(
      std::make_shared<internal::HolderSource<std::optional<T>, T,
                                              internal::Shape::kOptional>>(
          std::move(item)));
}

// These two may be null.
template <typename T>
auto UniquePtrOf(Domain<T> item) {
  return Domain<std::unique_ptr<T>>(
      std::make_shared<internal::HolderSource<std::unique_ptr<T>, T,
                                              internal::Shape::kUniquePointer>>(
          std::move(item)));
}

template <typename T>
auto SharedPtrOf(Domain<T> item) {
  return Domain<std::shared_ptr<T>>(
      std::make_shared<internal::HolderSource<std::shared_ptr<T>, T,
                                              internal::Shape::kSharedPointer>>(
          std::move(item)));
}

// The domain that `define` returns when it is given that very domain. In an
// Either, the case that ends the recursion comes first.
template <typename T, typename Function>
Domain<T> Recursive(Function define) {
  const auto self = std::make_shared<internal::SelfSource<T>>();
  Domain<T> whole = define(Domain<T>(self));
  self->Close(whole.source());
  return whole;
}

}  // namespace cerebro

#endif  // CEREBRO_DOMAINS_H_
