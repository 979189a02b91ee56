#ifndef CEREBRO_INTERNAL_TEST_PARTS_H_
#define CEREBRO_INTERNAL_TEST_PARTS_H_

// What the macros of <cerebro/fuzz_test.h> put together. `Test` is always the
// class that one of them has defined.

#include <initializer_list>

#include "cerebro/internal/google_test.h"
#include "cerebro/internal/row.h"

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

template <typename Test, typename... Declared>
struct BodyCaller {
  template <typename... Values>
  CEREBRO_INTERNAL_UNTRACED void operator()(Values&... values) const {
    if (!(cerebro::internal::Fits<Declared>(values) && ...))
      return cerebro::internal::cerebro_fuzz_test_v3_reject();
    if (cerebro::internal::cerebro_fuzz_test_v3_begin(node)) {
      static_cast<Test*>(fixture)->Body(
          cerebro::internal::Pass<Declared>(values)...);
    }
  }

  template <typename Tuple, size_t... kIndex>
  CEREBRO_INTERNAL_UNTRACED void Spread(
      [[maybe_unused]] Tuple& values,
      std::index_sequence<kIndex...> /*unused*/) const {
    (*this)(std::get<kIndex>(values)...);
  }

  CEREBRO_INTERNAL_UNTRACED static void Run(
      const void* /*context*/, void* fixture,
      const cerebro::internal::Node& node) {
    auto values =
        cerebro::internal::Read<std::tuple<std::decay_t<Declared>...>>(node);
    BodyCaller{fixture, &node}.Spread(values,
                                      std::index_sequence_for<Declared...>());
  }

  template <typename Row>
  CEREBRO_INTERNAL_UNTRACED static void RunRow(
      const void* row, void* fixture, const cerebro::internal::Node& node) {
    if (!static_cast<const Row*>(row)->Read(node, BodyCaller{fixture, &node}))
      cerebro::internal::cerebro_fuzz_test_v3_reject();
  }

  void* fixture;
  const cerebro::internal::Node* node;
};

// SetUp() and TearDown() may be private in a fixture, but not in its base.
struct FixtureAccess : testing::Test {
  template <typename Test>
  CEREBRO_INTERNAL_UNTRACED static void* Begin() {
    auto* fixture = new Test;
    if (cerebro::internal::cerebro_fuzz_test_v3_begin(nullptr))
      (static_cast<testing::Test*>(fixture)->*&FixtureAccess::SetUp)();
    cerebro::internal::ForkForDeathTests();
    return fixture;
  }
  template <typename Test>
  CEREBRO_INTERNAL_UNTRACED static void End(void* fixture) {
    testing::Test* base = static_cast<Test*>(fixture);
    (base->*&FixtureAccess::TearDown)();
    delete base;
  }
};

}  // namespace fuzzer

namespace cerebro::internal {

template <typename Test>
inline FuzzTest test_of = {};

// One braced list of CEREBRO_FUZZ_EXAMPLES. It takes what a call of the body
// would, and what a tuple of the parameters would.
template <typename... Types>
struct Example {
  // NOLINTBEGIN(google-explicit-constructor)
  Example(Types... given) : values(std::move(given)...) {}
  template <
      typename... Given,
      std::enable_if_t<sizeof...(Given) == sizeof...(Types), int> = 0,
      std::enable_if_t<(std::is_convertible_v<Given, Types> && ...), int> = 0>
  Example(Given&&... given) : values(std::forward<Given>(given)...) {}
  template <
      typename Tuple,
      std::enable_if_t<std::is_convertible_v<Tuple, std::tuple<Types...>> &&
                           (sizeof...(Types) != 1 ||
                            !(std::is_convertible_v<Tuple, Types> && ...)),
                       long> = 0>
  Example(Tuple&& given) : values(std::forward<Tuple>(given)) {}
  template <bool kHasTypes = (sizeof...(Types) > 0),
            std::enable_if_t<kHasTypes, char> = 0>
  Example() : values() {}
  // NOLINTEND(google-explicit-constructor)

  mutable std::tuple<Types...> values;
};

// CEREBRO_FUZZ_DOMAINS declares a better match. It is found although it stands
// below the test, as function templates are instantiated at the file's end.
std::false_type CerebroHasDomains(const void*);

template <typename Test, typename Function = typename Test::CerebroSignature>
struct Parameters;
template <typename Test, typename... Declared>
struct Parameters<Test, void(Declared...)> {
  using Caller = fuzzer::BodyCaller<Test, Declared...>;
  using Values = std::tuple<std::decay_t<Declared>...>;
  using Examples = std::initializer_list<Example<std::decay_t<Declared>...>>;

  // Null unless the test has domains.
  static inline void (*write_with_domains)(const void* row, const Values&,
                                           Draft* parent);

  static Arguments Prepare(const FuzzTest& /*test*/) {
    using Name = typename Test::CerebroName;
    if constexpr (decltype(CerebroHasDomains(std::declval<Name*>()))::value) {
      return {};
    } else {
      return {&ShapeOf<Values>(), nullptr, Caller::Run};
    }
  }

  // The arguments last as long as the program.
  template <typename... Specs>
  static Arguments PrepareRow(Specs... specs) {
    static_assert(sizeof...(Specs) == sizeof...(Declared),
                  "CEREBRO_FUZZ_DOMAINS takes one domain for each parameter; "
                  "cerebro::Any<T>() leaves one as it is");
    static const auto* const row = new Row<Specs...>(std::move(specs)...);
    static const auto* const parts = new auto(row->Shapes());
    static Shape shape;
    shape.parts = parts->data();
    shape.part_count = parts->size();
    write_with_domains = [](const void* own, const Values& values,
                            Draft* parent) {
      std::apply(
          [&](const auto&... each) {
            static_cast<const Row<Specs...>*>(own)->Write(parent, each...);
          },
          values);
    };
    return {&shape, row, Caller::template RunRow<Row<Specs...>>};
  }

  // Writes the examples if there is a parent, and else runs one.
  struct ExampleUse {
    void operator()(Examples examples) {
      for (const auto& example : examples) Take(example.values);
    }
    // Of tuples, or of the values of the only parameter.
    template <typename Range>
    void TakeAll(Range examples) {
      for (auto&& example : examples) {
        Values values(std::move(example));
        Take(values);
      }
    }
    void Take(Values& values) {
      if (parent == nullptr) {
        if (index-- != 0) return;
        Caller{fixture, nullptr}.Spread(values,
                                        std::index_sequence_for<Declared...>());
      } else if (write_with_domains != nullptr) {
        write_with_domains(context, values, parent);
      } else {
        Codec<Values>::Write(values, parent);
      }
    }

    const void* context;
    Draft* parent;
    size_t index;
    void* fixture;
  };

  // Each lambda has a type, and so a list node, of its own.
  template <typename Lambda>
  static void AddExamples(Lambda lambda) {
    static const Lambda kGive = lambda;
    static const ExampleList kNode = {
        [](const void* context, void* /*fixture*/, Draft* parent) {
          kGive(ExampleUse{context, parent, 0, nullptr});
        },
        [](const void* /*context*/, void* fixture, size_t index) {
          kGive(ExampleUse{nullptr, nullptr, index, fixture});
        },
        test_of<Test>.examples};
    test_of<Test>.examples = &kNode;
  }

  template <typename Lambda>
  static void SetDomains(Lambda prepare) {
    test_of<Test>.prepare = prepare;
  }
};

template <typename Test>
void Define(const FuzzTest& like, const Suite& suite,
            Arguments (*prepare)(const FuzzTest&)) {
  FuzzTest& test = test_of<Test> = like;
  test.set_up = fuzzer::FixtureAccess::Begin<Test>;
  test.tear_down = fuzzer::FixtureAccess::End<Test>;
  test.prepare = prepare;
  Register(test, suite);
}

template <typename Test, typename Fixture>
bool DefinePlain(const FuzzTest& like) {
  Define<Test>(like, SuiteOf<Fixture>(like.file, like.line),
               Parameters<Test>::Prepare);
  return true;
}

// Calls `visit` with a null pointer to Test<T> for each type of GoogleTest's
// list, and its index.
template <template <typename> class Test, typename Types, typename Visitor>
bool ForEachType(Visitor visit, int index = 0) {
  if constexpr (!std::is_same_v<Types, testing::internal::None>) {
    visit(static_cast<Test<typename Types::Head>*>(nullptr), index);
    ForEachType<Test, typename Types::Tail>(visit, index + 1);
  }
  return true;
}

template <typename Namer>
struct TypedDefiner {
  template <typename Test>
  void operator()(Test* /*unused*/, int index) const {
    using Type = typename Test::TypeParam;
    const std::string name =
        std::string(like.suite) + "/" + Namer::template GetName<Type>(index);
    const std::string type_name = testing::internal::GetTypeName<Type>();
    FuzzTest own = like;
    own.suite = name.c_str();
    Suite suite = SuiteOf<typename Test::TestFixture>(like.file, like.line);
    suite.type_name = type_name.c_str();
    Define<Test>(own, suite, Parameters<Test>::Prepare);
  }

  FuzzTest like;
};

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_TEST_PARTS_H_
