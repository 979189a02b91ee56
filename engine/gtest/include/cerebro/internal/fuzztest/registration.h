#ifndef CEREBRO_INTERNAL_FUZZTEST_REGISTRATION_H_
#define CEREBRO_INTERNAL_FUZZTEST_REGISTRATION_H_

// What FUZZ_TEST puts together. The values of all parameters are one tuple.

#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "cerebro/internal/fuzztest/domain_class.h"

namespace fuzztest {

class FuzzTestRunnerFixture;
class IterationRunnerFixture;

}  // namespace fuzztest

namespace cerebro::fuzztest_api {

struct NoFixture {};

template <typename Result, typename... Declared>
internal::List<Declared...> ParametersOf(Result (*)(Declared...));
template <typename Result, typename Class, typename... Declared>
internal::List<Declared...> ParametersOf(Result (Class::*)(Declared...));
template <typename Result, typename Class, typename... Declared>
internal::List<Declared...> ParametersOf(Result (Class::*)(Declared...) const);
template <typename Lambda>
auto ParametersOf(const Lambda&) -> decltype(ParametersOf(&Lambda::operator()));

template <typename... Declared>
std::tuple<Stored<typename Made<std::decay_t<Declared>>::Type>...>
    DefaultValues(internal::List<Declared...>);
template <typename... Types>
std::tuple<Stored<Types>...> SeedOf(const std::tuple<Types...>*);

// A lone domain of tuples may stand for all parameters.
template <typename Parameters, typename... Types>
inline constexpr bool kIsSpread = false;
template <typename... Declared, typename... Types>
inline constexpr bool
    kIsSpread<internal::List<Declared...>, std::tuple<Types...>> =
        sizeof...(Declared) == sizeof...(Types) &&
        (sizeof...(Declared) != 1 ||
         !(std::is_convertible_v<std::tuple<Types...>, Declared> && ...));

// As a call would convert it.
template <typename Declared, typename T>
CEREBRO_INTERNAL_UNTRACED decltype(auto) Hand(T& value) {
  using To = std::decay_t<Declared>;
  if constexpr (std::is_same_v<T, To> ||
                (std::is_same_v<T, std::string> && internal::kIsView<To>)) {
    return internal::Pass<Declared>(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_convertible_v<T&&, Declared>) {
    return std::move(value);
  } else {
    return (value);
  }
}

template <typename T>
using FreshOf = typename T::CerebroIsFresh;

}  // namespace cerebro::fuzztest_api

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

// A registered test. It lasts as long as the program.
template <typename Fixture, typename Function, typename Values>
struct Property : cerebro::internal::FuzzTest {
  using Node = cerebro::internal::Node;
  using Draft = cerebro::internal::Draft;
  using Shape = cerebro::internal::Shape;
  using Seed =
      decltype(cerebro::fuzztest_api::SeedOf(static_cast<Values*>(nullptr)));
  using Seeds = std::function<std::vector<Seed>(void* fixture)>;
  using Parameters =
      decltype(cerebro::fuzztest_api::ParametersOf(std::declval<Function>()));

  static constexpr bool kHasFixture =
      !std::is_same_v<Fixture, cerebro::fuzztest_api::NoFixture>;
  static constexpr bool kIsOfGoogleTest =
      std::is_base_of_v<testing::Test, Fixture>;
  static constexpr bool kRunsTest =
      std::is_base_of_v<fuzztest::FuzzTestRunnerFixture, Fixture>;

  explicit Property(const FuzzTest& like, Function property)
      : FuzzTest(like), function(std::move(property)) {}

  void Register() {
    // A runner wraps the whole life of its fixture, so that is one input.
    lifetime =
        !kHasFixture ? kNoFixture
        : kRunsTest ||
                cerebro::internal::kHas<cerebro::fuzztest_api::FreshOf, Fixture>
            ? kFresh
            : kShared;
    set_up = SetUp;
    tear_down = TearDown;
    prepare = Prepare;
    examples = &kExamples;
    cerebro::internal::Register(
        *this, cerebro::internal::SuiteOf<
                   std::conditional_t<kIsOfGoogleTest, Fixture, testing::Test>>(
                   file, line));
  }

  CEREBRO_INTERNAL_UNTRACED static void* SetUp() {
    if constexpr (kIsOfGoogleTest) {
      return FixtureAccess::Begin<Fixture>();
    } else {
      void* fixture = new Fixture();
      cerebro::internal::ForkForDeathTests();
      return fixture;
    }
  }
  CEREBRO_INTERNAL_UNTRACED static void TearDown(void* fixture) {
    if constexpr (kIsOfGoogleTest) {
      FixtureAccess::End<Fixture>(fixture);
    } else {
      std::default_delete<Fixture>()(static_cast<Fixture*>(fixture));
    }
  }

  // Where a function has made the tuple, it is the only part of another.
  static cerebro::internal::Arguments Prepare(const FuzzTest& test) {
    const auto& self = static_cast<const Property&>(test);
    if (!self.domain) self.domain = self.make_domain();
    self.only_part = &self.domain->source().shape;
    self.is_wrapped = self.only_part->style != Shape::kPlain;
    self.wrapper.parts = &self.only_part;
    self.wrapper.part_count = 1;
    return {self.is_wrapped ? &self.wrapper : self.only_part, &self, Run};
  }

  CEREBRO_INTERNAL_UNTRACED static void Run(const void* context, void* fixture,
                                            const Node& node) {
    const auto& self = *static_cast<const Property*>(context);
    std::optional<Values> values =
        self.domain->source().Read(self.is_wrapped ? node.parts[0] : node);
    if (!values) return cerebro::internal::cerebro_fuzz_test_v3_reject();
    self.template CallInside<fuzztest::FuzzTestRunnerFixture>(
        static_cast<Fixture*>(fixture), &node, *values);
  }

  // Inside the runners that the fixture has, from `Runner` inwards.
  template <typename Runner>
  CEREBRO_INTERNAL_UNTRACED void CallInside(Fixture* fixture, const Node* node,
                                            Values& values) const {
    constexpr bool kIsOuter =
        std::is_same_v<Runner, fuzztest::FuzzTestRunnerFixture>;
    const auto go_on = [&] {
      if constexpr (kIsOuter) {
        CallInside<fuzztest::IterationRunnerFixture>(fixture, node, values);
      } else {
        Call(fixture, node, values, Parameters(),
             std::make_index_sequence<std::tuple_size_v<Values>>());
      }
    };
    if constexpr (!std::is_base_of_v<Runner, Fixture>) {
      go_on();
    } else if (!cerebro::internal::cerebro_fuzz_test_v3_begin(node)) {
      return;
    } else if constexpr (kIsOuter) {
      static_cast<Runner*>(fixture)->FuzzTestRunner(go_on);
    } else {
      static_cast<Runner*>(fixture)->FuzzTestIterationRunner(go_on);
    }
  }

  template <typename... Declared, size_t... kIndex>
  CEREBRO_INTERNAL_UNTRACED void Call(
      [[maybe_unused]] Fixture* fixture, const Node* node,
      [[maybe_unused]] Values& values,
      cerebro::internal::List<Declared...> /*unused*/,
      std::index_sequence<kIndex...> /*unused*/) const {
    using cerebro::fuzztest_api::Hand;
    static_assert(sizeof...(Declared) == sizeof...(kIndex),
                  "WithDomains takes one domain for each parameter");
    if (!cerebro::internal::cerebro_fuzz_test_v3_begin(node)) return;
    if constexpr (kHasFixture) {
      static_cast<void>(
          (fixture->*function)(Hand<Declared>(std::get<kIndex>(values))...));
    } else {
      static_cast<void>(function(Hand<Declared>(std::get<kIndex>(values))...));
    }
  }

  // The views among the values point into the seed.
  template <typename Use>
  void ForEachSeed(void* fixture, Use use) const {
    for (const Seeds& give : seeds) {
      for (Seed& seed : give(fixture)) {
        Values values(std::move(seed));
        use(values);
      }
    }
  }
  static void WriteSeeds(const void* context, void* fixture, Draft* parent) {
    const auto& self = *static_cast<const Property*>(context);
    self.ForEachSeed(fixture, [&](const Values& values) {
      self.domain->source().Write(
          values, self.is_wrapped ? cerebro::internal::Add(parent) : parent);
    });
  }
  static void RunSeed(const void* context, void* fixture, size_t index) {
    const auto& self = *static_cast<const Property*>(context);
    self.ForEachSeed(fixture, [&](Values& values) {
      if (index-- != 0) return;
      self.template CallInside<fuzztest::FuzzTestRunnerFixture>(
          static_cast<Fixture*>(fixture), nullptr, values);
    });
  }
  static constexpr cerebro::internal::ExampleList kExamples = {
      WriteSeeds, RunSeed, nullptr};

  std::string names[3];  // Of the suite, the test and the file.
  const Function function;
  std::vector<Seeds> seeds;
  cerebro::Domain<Values> (*make_domain)() = nullptr;  // If none is given.
  mutable std::optional<cerebro::Domain<Values>> domain;
  mutable bool is_wrapped = false;
  mutable const Shape* only_part = nullptr;
  mutable Shape wrapper;
};

}  // namespace fuzzer

namespace cerebro::fuzztest_api {

// Or LeakSanitizer would miss them once GoogleTest is gone.
inline void Keep(const internal::FuzzTest* test) {
  static auto* const tests = new std::vector<const internal::FuzzTest*>;
  tests->push_back(test);
}

// What FUZZ_TEST says of a test.
struct Facts {
  std::string suite;
  std::string name;
  std::string file;
  int line;
  const char* data_directory;
  const char* dictionary;
};

template <typename Fixture, typename Function, typename Values,
          bool kHasDomains>
class Registration {
 public:
  using Seed = decltype(SeedOf(static_cast<Values*>(nullptr)));

  Registration(Facts facts, Function function,
               std::optional<Domain<Values>> domain = {})
      : facts_(std::move(facts)),
        function_(std::move(function)),
        domain_(std::move(domain)) {}

  template <typename... Types>
  auto WithDomains(const fuzztest::Domain<Types>&... domains) && {
    static_assert(!kHasDomains, "WithDomains comes once, and before WithSeeds");
    if constexpr (kIsSpread<decltype(ParametersOf(function_)), Types...>) {
      return Registration<Fixture, Function, Types..., true>(
          std::move(facts_), function_, domains.own()...);
    } else {
      return Registration<Fixture, Function, std::tuple<Types...>, true>(
          std::move(facts_), function_, cerebro::TupleOf(domains.own()...));
    }
  }

  auto WithSeeds(std::initializer_list<Seed> seeds) && {
    return std::move(*this).WithSeeds(std::vector<Seed>(seeds));
  }
  // A container, a function that returns one, or such a method of the fixture.
  template <typename Given>
  auto WithSeeds(Given&& given) && {
    if constexpr (!kHasDomains) {
      Registration<Fixture, Function, Values, true> next(std::move(facts_),
                                                         function_);
      next.make_domain_ = Any<Values>;
      return std::move(next).WithSeeds(std::forward<Given>(given));
    } else {
      seeds_.push_back(SeedsFrom(std::forward<Given>(given)));
      return std::move(*this);
    }
  }

  void Register() && {
    if constexpr (!kHasDomains) make_domain_ = Any<Values>;
    auto* test = new fuzzer::Property<Fixture, Function, Values>(
        {nullptr, nullptr, "", nullptr, facts_.line, facts_.data_directory,
         facts_.dictionary, __cplusplus, internal::FuzzTest::kNoFixture},
        function_);
    test->suite = (test->names[0] = facts_.suite).c_str();
    test->name = (test->names[1] = facts_.name).c_str();
    test->file = (test->names[2] = facts_.file).c_str();
    test->is_of_fuzztest = true;
    test->seeds = std::move(seeds_);
    test->domain = std::move(domain_);
    test->make_domain = make_domain_;
    test->Register();
    Keep(test);
  }

 private:
  template <typename, typename, typename, bool>
  friend class Registration;

  template <typename Range>
  static std::vector<Seed> Gather(Range&& range) {
    std::vector<Seed> seeds;
    for (auto& seed : range) {
      if constexpr (std::is_lvalue_reference_v<Range>) {
        seeds.emplace_back(seed);
      } else {
        seeds.emplace_back(std::move(seed));
      }
    }
    return seeds;
  }

  template <typename Given>
  static auto SeedsFrom(Given&& given) {
    using Own = std::decay_t<Given>;
    if constexpr (std::is_member_function_pointer_v<Own>) {
      return [given](void* fixture) {
        using Test = fuzzer::Property<Fixture, Function, Values>;
        void* own = fixture != nullptr ? fixture : Test::SetUp();
        std::vector<Seed> seeds =
            Gather((static_cast<Fixture*>(own)->*given)());
        if (own != fixture) Test::TearDown(own);
        return seeds;
      };
    } else if constexpr (std::is_invocable_v<Own&>) {
      return [give = std::make_shared<Own>(std::forward<Given>(given))](
                 void* /*fixture*/) { return Gather((*give)()); };
    } else {
      return [seeds = Gather(given)](void* /*fixture*/) { return seeds; };
    }
  }

  Facts facts_;
  Function function_;
  std::optional<Domain<Values>> domain_;
  Domain<Values> (*make_domain_)() = nullptr;
  std::vector<std::function<std::vector<Seed>(void* fixture)>> seeds_;
};

template <typename Fixture, typename Function>
auto Begin(Facts facts, Function function) {
  using Values = decltype(DefaultValues(ParametersOf(function)));
  return Registration<Fixture, Function, Values, false>(std::move(facts),
                                                        std::move(function));
}

// The entries of a dictionary's text.
struct Words {
  explicit Words(std::string_view text) {
    internal::cerebro_fuzz_test_v3_parse_dictionary(
        internal::TextOf(text), this,
        [](void* self, internal::Text entry) {
          static_cast<Words*>(self)->entries.emplace_back(entry.data,
                                                          entry.size);
        },
        [](void* self, internal::Text why) {
          std::string& first = static_cast<Words*>(self)->mistake;
          if (first.empty()) first.assign(why.data, why.size);
        });
  }

  std::vector<std::string> entries;
  std::string mistake;
};

// What the chain of calls behind FUZZ_TEST initialises.
struct Registered {
  template <typename Fixture, typename Function, typename Values,
            bool kHasDomains>
  // NOLINTNEXTLINE(google-explicit-constructor)
  Registered(
      Registration<Fixture, Function, Values, kHasDomains> registration) {
    std::move(registration).Register();
  }
};

}  // namespace cerebro::fuzztest_api

#endif  // CEREBRO_INTERNAL_FUZZTEST_REGISTRATION_H_
