#ifndef CEREBRO_FUZZ_TEST_H_
#define CEREBRO_FUZZ_TEST_H_

// Fuzz tests for GoogleTest. Link with libcerebro_fuzz_test.a.
//
//   CEREBRO_FUZZ_TEST(Url, RoundTrips, std::string host, int port) {
//     EXPECT_EQ(Parse(Format(host, port)).port, port);
//   }
//   CEREBRO_FUZZ_EXAMPLES(Url, RoundTrips, {"example.com", 80}, {"", -1});
//
// Run as any other test, it replays its saved inputs and fuzzes briefly. With
// --fuzz=Url.RoundTrips the program is a fuzzer, and takes the engine's flags.

#if __cplusplus < 201703L
#error "<cerebro/fuzz_test.h> needs -std=c++17 or later"
#endif

#include "cerebro/arguments.h"
#include "cerebro/internal/sequence.h"
#include "cerebro/internal/settings.h"
#include "gtest/gtest.h"

// The folder that holds a folder of saved inputs for each test. By default it
// is fuzz-data, beside the test's source file.
#ifndef CEREBRO_FUZZ_DATA_DIR
#define CEREBRO_FUZZ_DATA_DIR ""
#endif

// The path of a dictionary for the engine.
#ifndef CEREBRO_FUZZ_DICTIONARY
#define CEREBRO_FUZZ_DICTIONARY ""
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.

// Like TEST(suite, name), but the body has these parameters.
#define CEREBRO_FUZZ_TEST(suite, name, ...)                       \
  CEREBRO_INTERNAL_TEST(suite, name, ::testing::Test, kNoFixture, \
                        #__VA_ARGS__, __VA_ARGS__)

// Like TEST_F(fixture, name). Each input gets a fixture of its own.
#define CEREBRO_FUZZ_TEST_FRESH(fixture, name, ...)                   \
  CEREBRO_INTERNAL_TEST(fixture, name, fixture, kFresh, #__VA_ARGS__, \
                        __VA_ARGS__)

// The same, but the fixture is set up once, for all inputs.
#define CEREBRO_FUZZ_TEST_F(fixture, name, ...)                        \
  CEREBRO_INTERNAL_TEST(fixture, name, fixture, kShared, #__VA_ARGS__, \
                        __VA_ARGS__)

// Like TYPED_TEST(fixture, name), below a TYPED_TEST_SUITE. The parameters may
// use TypeParam. Each input gets a fixture of its own.
#define CEREBRO_TYPED_FUZZ_TEST(fixture, name, ...)                         \
  struct fixture##_##name##_Fuzz;                                           \
  template <typename CerebroParam>                                          \
  class fixture##_##name##_TypedFuzz : public fixture<CerebroParam> {       \
   public:                                                                  \
    using TestFixture = fixture<CerebroParam>;                              \
    using TypeParam = CerebroParam;                                         \
    using CerebroType = CerebroParam;                                       \
    using CerebroName = fixture##_##name##_Fuzz;                            \
    using CerebroSignature = void(__VA_ARGS__);                             \
    __attribute__((noinline)) void Body(__VA_ARGS__);                       \
                                                                            \
   private:                                                                 \
    void TestBody() override {}                                             \
  };                                                                        \
  struct fixture##_##name##_Fuzz {                                          \
    template <typename Visitor>                                             \
    static bool CerebroForEach(Visitor visit) {                             \
      return ::cerebro::internal::ForEachType<fixture##_##name##_TypedFuzz, \
                                              GTEST_TYPE_PARAMS_(fixture)>( \
          visit);                                                           \
    }                                                                       \
  };                                                                        \
  CEREBRO_INTERNAL_AT_START(fixture##_##name##_test_)                       \
  fixture##_##name##_Fuzz::CerebroForEach(                                  \
      ::cerebro::internal::TypedDefiner<GTEST_NAME_GENERATOR_(fixture)>{    \
          CEREBRO_INTERNAL_FACTS(fixture, name, kFresh, #__VA_ARGS__)});    \
  template <typename CerebroParam>                                          \
  void fixture##_##name##_TypedFuzz<CerebroParam>::Body(__VA_ARGS__)

// Calls methods of a fresh fixture, in any order and with any arguments:
//
//   CEREBRO_FUZZ_SEQUENCE(Stack, MatchesItsModel) {
//     CEREBRO_CALL(Push).With(cerebro::Between(0, 9));
//     CEREBRO_CALL(Pop).If([](auto& test) { return !test.model.empty(); });
//     CEREBRO_INVARIANT(HasTheSameSize);
//   }
#define CEREBRO_FUZZ_SEQUENCE(fixture, name)                             \
  class fixture##_##name##_Fuzz : public fixture {                       \
   public:                                                               \
    CEREBRO_INTERNAL_MEMBERS(fixture##_##name##_Fuzz)                    \
    using Self [[maybe_unused]] = CerebroName;                           \
    static void CerebroDeclare(::fuzzer::Sequence<CerebroName>&);        \
  };                                                                     \
  CEREBRO_INTERNAL_AT_START(fixture##_##name##_test_)                    \
  ::cerebro::internal::DefineSequence<fixture##_##name##_Fuzz, fixture>( \
      CEREBRO_INTERNAL_FACTS(fixture, name, kFresh, nullptr));           \
  void fixture##_##name##_Fuzz::CerebroDeclare(                          \
      [[maybe_unused]] ::fuzzer::Sequence<CerebroName>& cerebro_sequence)

// A method that the sequence may call. With(), If() and First() may follow.
#define CEREBRO_CALL(method) CEREBRO_INTERNAL_OPERATION(method, kAnywhere)

// A method that is called at the start, and after each call. If it has a
// result, that must be true or ok().
#define CEREBRO_INVARIANT(method) CEREBRO_INTERNAL_OPERATION(method, kAfterEach)

// Calls to try first and to start fuzzing from:
//
//   auto& push = CEREBRO_CALL(Push);
//   auto& pop = CEREBRO_CALL(Pop);
//   CEREBRO_EXAMPLE(push(1), push(2), pop());
#define CEREBRO_EXAMPLE(...) cerebro_sequence.AddExample({__VA_ARGS__})

// In a body, or in what it calls: the test ends with the share of its inputs
// that have got each text.
#define CEREBRO_LABEL(text)                                                  \
  ::cerebro::internal::cerebro_fuzz_test_v3_count(                           \
      ::cerebro::internal::Tally::kLabel, ::cerebro::internal::TextOf(text), \
      0)

// The macros from here on stand below their test.

// Arguments to try first and to start fuzzing from: one braced list for each
// call.
#define CEREBRO_FUZZ_EXAMPLES(suite, name, ...)             \
  CEREBRO_INTERNAL_FOR_EACH(                                \
      suite, name, _examples_,                              \
      CerebroOwn::AddExamples(                              \
          [](typename CerebroOwn::ExampleUse cerebro_use) { \
            cerebro_use({__VA_ARGS__});                     \
          }))

// The same, from an expression that is evaluated when the test runs. It gives a
// container of tuples, or of the values of the only parameter.
#define CEREBRO_FUZZ_EXAMPLES_FROM(suite, name, ...)        \
  CEREBRO_INTERNAL_FOR_EACH(                                \
      suite, name, _examples_,                              \
      CerebroOwn::AddExamples(                              \
          [](typename CerebroOwn::ExampleUse cerebro_use) { \
            cerebro_use.TakeAll(__VA_ARGS__);               \
          }))

// One domain of <cerebro/domains.h> for each parameter. They are made when the
// test begins.
#define CEREBRO_FUZZ_DOMAINS(suite, name, ...)                          \
  [[maybe_unused]] inline ::std::true_type CerebroHasDomains(           \
      suite##_##name##_Fuzz*) {                                         \
    return {};                                                          \
  }                                                                     \
  CEREBRO_INTERNAL_FOR_EACH(                                            \
      suite, name, _domains_,                                           \
      CerebroOwn::SetDomains([](const ::cerebro::internal::FuzzTest&) { \
        return CerebroOwn::PrepareRow(__VA_ARGS__);                     \
      }))

// Calls of the methods of Settings follow it, as in
// .Runs(100).Seeds("samples").
#define CEREBRO_FUZZ_SETTINGS(suite, name)              \
  CEREBRO_INTERNAL_AT_START(suite##_##name##_settings_) \
  ::cerebro::internal::Settings::Of<suite##_##name##_Fuzz>()

// NOLINTBEGIN(bugprone-throwing-static-initialization): as with TEST.
#define CEREBRO_INTERNAL_AT_START(word) \
  [[maybe_unused]] static const auto GTEST_CONCAT_TOKEN_(word, __LINE__) =
// NOLINTEND(bugprone-throwing-static-initialization)

#define CEREBRO_INTERNAL_FACTS(suite, name, lifetime, text)         \
  ::cerebro::internal::FuzzTest {                                   \
#suite, #name, text, __FILE__, __LINE__, CEREBRO_FUZZ_DATA_DIR, \
        CEREBRO_FUZZ_DICTIONARY, __cplusplus,                       \
        ::cerebro::internal::FuzzTest::lifetime                     \
  }

#define CEREBRO_INTERNAL_MEMBERS(test)        \
  using CerebroName = test;                   \
  using CerebroType = void;                   \
  template <typename Visitor>                 \
  static bool CerebroForEach(Visitor visit) { \
    visit(static_cast<test*>(nullptr), 0);    \
    return true;                              \
  }                                           \
  void TestBody() override {}

#define CEREBRO_INTERNAL_TEST(suite, name, base, lifetime, text, ...) \
  class suite##_##name##_Fuzz : public base {                         \
   public:                                                            \
    CEREBRO_INTERNAL_MEMBERS(suite##_##name##_Fuzz)                   \
    using CerebroSignature = void(__VA_ARGS__);                       \
    __attribute__((noinline)) void Body(__VA_ARGS__);                 \
  };                                                                  \
  CEREBRO_INTERNAL_AT_START(suite##_##name##_test_)                   \
  ::cerebro::internal::DefinePlain<suite##_##name##_Fuzz, base>(      \
      CEREBRO_INTERNAL_FACTS(suite, name, lifetime, text));           \
  void suite##_##name##_Fuzz::Body(__VA_ARGS__)

#define CEREBRO_INTERNAL_FOR_EACH(suite, name, word, ...)                 \
  CEREBRO_INTERNAL_AT_START(suite##_##name##word)                         \
  suite##_##name##_Fuzz::CerebroForEach([](auto* cerebro_test, int) {     \
    using CerebroTest = ::std::remove_pointer_t<decltype(cerebro_test)>;  \
    using CerebroOwn = ::cerebro::internal::Parameters<CerebroTest>;      \
    using TypeParam [[maybe_unused]] = typename CerebroTest::CerebroType; \
    __VA_ARGS__;                                                          \
  })

#define CEREBRO_INTERNAL_OPERATION(method, place)                \
  cerebro_sequence.Add<::fuzzer::Operation<CerebroName>::place>( \
      {#method, __FILE__, __LINE__}, &CerebroName::method)

// NOLINTEND(bugprone-macro-parentheses)

#endif  // CEREBRO_FUZZ_TEST_H_
