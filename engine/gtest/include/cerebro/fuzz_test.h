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

#include <initializer_list>

#include "cerebro/arguments.h"
#include "cerebro/internal/abi.h"
#include "cerebro/internal/codec.h"
#include "gtest/gtest-spi.h"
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

// Like TEST(suite, name), but the body has these parameters.
#define CEREBRO_FUZZ_TEST(suite, name, ...)                                 \
  CEREBRO_INTERNAL_TEST(suite, name, ::testing::Test,                       \
                        ::testing::internal::GetTestTypeId(), #__VA_ARGS__, \
                        __VA_ARGS__)

// Like TEST_F(fixture, name). The fixture is set up once, for all inputs.
#define CEREBRO_FUZZ_TEST_F(fixture, name, ...)                    \
  CEREBRO_INTERNAL_TEST(fixture, name, fixture,                    \
                        ::testing::internal::GetTypeId<fixture>(), \
                        #__VA_ARGS__, __VA_ARGS__)

// Gives the test above it arguments to try first and to start fuzzing from:
// one braced list for each call.
#define CEREBRO_FUZZ_EXAMPLES(suite, name, ...)                             \
  [[maybe_unused]] static const bool GTEST_CONCAT_TOKEN_(cerebro_examples_, \
                                                         __LINE__) =        \
      ::cerebro::internal::AddExamples(                                     \
          suite##_##name##_Fuzz::cerebro_test,                              \
          [](::cerebro::internal::TokenSink cerebro_sink) {                 \
            ::cerebro::internal::WriteExamples<                             \
                suite##_##name##_Fuzz::CerebroParameters::Values>(          \
                cerebro_sink, {__VA_ARGS__});                               \
          })

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define CEREBRO_INTERNAL_TEST(suite, name, base, base_id, text, ...)         \
  class suite##_##name##_Fuzz : public base {                                \
   public:                                                                   \
    using CerebroParameters =                                                \
        ::cerebro::internal::Parameters<void(__VA_ARGS__)>;                  \
    __attribute__((noinline)) void Body(__VA_ARGS__);                        \
    static ::cerebro::internal::FuzzTest cerebro_test;                       \
    static const bool cerebro_is_registered;                                 \
  };                                                                         \
  ::cerebro::internal::FuzzTest suite##_##name##_Fuzz::cerebro_test = {      \
      #suite "." #name,                                                      \
      text,                                                                  \
      __FILE__,                                                              \
      __LINE__,                                                              \
      CEREBRO_FUZZ_DATA_DIR,                                                 \
      CEREBRO_FUZZ_DICTIONARY,                                               \
      ::cerebro::internal::ShapeOf<CerebroParameters::Values>,               \
      ::fuzzer::RunBody<suite##_##name##_Fuzz>,                              \
      nullptr,                                                               \
      nullptr};                                                              \
  const bool suite##_##name##_Fuzz::cerebro_is_registered =                  \
      ::cerebro::internal::Register(cerebro_test);                           \
  GTEST_TEST_(suite, name, suite##_##name##_Fuzz, base_id) {                 \
    ::cerebro::internal::RunTest(cerebro_test,                               \
                                 static_cast<suite##_##name##_Fuzz*>(this)); \
  }                                                                          \
  void suite##_##name##_Fuzz::Body(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

template <typename Test>
struct BodyCaller {
  template <typename... Arguments>
  CEREBRO_INTERNAL_UNTRACED void operator()(Arguments&&... arguments) const {
    test->Body(static_cast<Arguments&&>(arguments)...);
  }

  Test* test;
};

template <typename Test>
CEREBRO_INTERNAL_UNTRACED void RunBody(
    void* fixture, const cerebro::internal::Token* arguments) {
  Test::CerebroParameters::Call(BodyCaller<Test>{static_cast<Test*>(fixture)},
                                arguments);
}

class ResultInterceptor : public testing::ScopedFakeTestPartResultReporter {
 public:
  ResultInterceptor()
      : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr) {}

  CEREBRO_INTERNAL_UNTRACED void ReportTestPartResult(
      const testing::TestPartResult& result) override {
    if (result.skipped()) cerebro::internal::cerebro_fuzz_test_v1_on_skip();
    if (!result.failed()) return;
    cerebro::internal::cerebro_fuzz_test_v1_on_failure(
        result.file_name(), result.line_number(), result.message());
  }
};

}  // namespace fuzzer

namespace cerebro::internal {

class ProgramListener : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest&) override {
    cerebro_fuzz_test_v1_on_program_start();
  }
  void OnTestProgramEnd(const testing::UnitTest&) override {
    cerebro_fuzz_test_v1_on_program_end();
  }
};

inline bool Register(FuzzTest& test) {
  static bool is_listening = false;
  if (!is_listening) {
    testing::UnitTest::GetInstance()->listeners().Append(new ProgramListener);
    is_listening = true;
  }
  cerebro_fuzz_test_v1_register(&test);
  return true;
}

// Only a process that exits inside the test comes here.
inline void InterceptResults() {
  [[maybe_unused]] static auto* volatile interceptor =
      new fuzzer::ResultInterceptor;
}

inline void AddFailure(const char* file, int line, const char* message) {
  GTEST_MESSAGE_AT_(file, line, message,
                    testing::TestPartResult::kNonFatalFailure);
}

inline bool RunHere(const FuzzTest* test, void* fixture,
                    const Token* arguments) {
  using Reporter = testing::ScopedFakeTestPartResultReporter;
  testing::TestPartResultArray results;
  {
    const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &results);
    test->run(fixture, arguments);
  }
  bool has_passed = true;
  for (int i = 0; i < results.size(); ++i) {
    const testing::TestPartResult& result = results.GetTestPartResult(i);
    if (!result.failed()) continue;
    AddFailure(result.file_name(), result.line_number(), result.message());
    has_passed = false;
  }
  return has_passed;
}

inline void RunTest(const FuzzTest& test, void* fixture) {
  static constexpr Framework kGoogleTest = {InterceptResults, RunHere,
                                            AddFailure};
  cerebro_fuzz_test_v1_run(&test, fixture, &kGoogleTest);
}

// Each lambda has a type, and so a list node, of its own.
template <typename Lambda>
bool AddExamples(FuzzTest& test, Lambda write) {
  static const ExampleList kNode = {write, test.examples};
  test.examples = &kNode;
  return true;
}

template <typename Values>
void WriteExamples(TokenSink sink, std::initializer_list<Values> examples) {
  for (const Values& example : examples) Codec<Values>::Write(example, sink);
}

}  // namespace cerebro::internal

#endif  // CEREBRO_FUZZ_TEST_H_
