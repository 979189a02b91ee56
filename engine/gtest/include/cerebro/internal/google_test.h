#ifndef CEREBRO_INTERNAL_GOOGLE_TEST_H_
#define CEREBRO_INTERNAL_GOOGLE_TEST_H_

// Ties the library to GoogleTest, which it does not link itself.

#include <exception>

#include "cerebro/internal/abi.h"
#include "gtest/gtest-spi.h"
#include "gtest/gtest.h"

// IsSkipped() and HasFailure() read the result of the running test, and no
// public method writes to that without printing. An explicit instantiation may
// name a private one.
namespace cerebro::internal {

template <typename Method>
inline Method opened_method = nullptr;

using AddResult = void (testing::TestResult::*)(const testing::TestPartResult&);
using ClearResults = void (testing::TestResult::*)();
using CountDeathTests = int (testing::TestResult::*)() const;

namespace {  // NOLINT(google-build-namespaces): one for each source file.

template <auto kMethod>
struct Opener {
  static const bool kIsOpen;
};
template <auto kMethod>
const bool Opener<kMethod>::kIsOpen =
    (opened_method<decltype(kMethod)> = kMethod) != nullptr;
template struct Opener<&testing::TestResult::AddTestPartResult>;
template struct Opener<&testing::TestResult::ClearTestPartResults>;
template struct Opener<&testing::TestResult::death_test_count>;

}  // namespace

CEREBRO_INTERNAL_UNTRACED inline testing::TestResult& RunningResult() {
  return const_cast<testing::TestResult&>(
      *testing::UnitTest::GetInstance()->current_test_info()->result());
}

// The threadsafe style would run the whole fuzz test again in its child.
CEREBRO_INTERNAL_UNTRACED inline void ForkForDeathTests() {
#if GTEST_HAS_DEATH_TEST && defined(GTEST_FLAG_SET)
  if (GTEST_FLAG_GET(death_test_style)[0] == 't')
    GTEST_FLAG_SET(death_test_style, "fast");
#endif
}

}  // namespace cerebro::internal

// Tools that read a stack trace pass over the frames of this namespace.
namespace fuzzer {

class ResultInterceptor : public testing::ScopedFakeTestPartResultReporter {
 public:
  ResultInterceptor()
      : ScopedFakeTestPartResultReporter(INTERCEPT_ALL_THREADS, nullptr),
        running_(cerebro::internal::RunningResult()) {}

  CEREBRO_INTERNAL_UNTRACED void ReportTestPartResult(
      const testing::TestPartResult& result) override {
    using cerebro::internal::Result;
    if (result.passed()) return;
    cerebro::internal::cerebro_fuzz_test_v3_on_result(
        result.skipped()          ? Result::kSkip
        : result.fatally_failed() ? Result::kFatalFailure
                                  : Result::kFailure,
        result.file_name(), result.line_number(), result.message());
    (running_.*
     cerebro::internal::opened_method<
         cerebro::internal::AddResult>)({result.type(), nullptr, -1, ""});
  }

 private:
  testing::TestResult& running_;
};

}  // namespace fuzzer

namespace cerebro::internal {

class ProgramListener : public testing::EmptyTestEventListener {
  void OnTestProgramStart(const testing::UnitTest& /*unused*/) override {
#ifdef GTEST_FLAG_GET
    cerebro_fuzz_test_v3_on_program_start(GTEST_FLAG_GET(output).c_str());
#else
    cerebro_fuzz_test_v3_on_program_start(testing::GTEST_FLAG(output).c_str());
#endif
  }
  void OnTestProgramEnd(const testing::UnitTest& /*unused*/) override {
    cerebro_fuzz_test_v3_on_program_end();
  }
};

// GoogleMock's flag, if that is linked.
extern bool catches_leaked_mocks __asm__(
    "_ZN7testing30FLAGS_gmock_catch_leaked_mocksE") __attribute__((weak));

struct GoogleTest {
  static void* Intercept() { return new fuzzer::ResultInterceptor; }
  static void Release(void* interception) {
    delete static_cast<fuzzer::ResultInterceptor*>(interception);
    Forget();
  }
  CEREBRO_INTERNAL_UNTRACED static void Forget() {
    (RunningResult().*opened_method<ClearResults>)();
  }
  static void Guard(void (*work)(void*), void* context) {
#if GTEST_HAS_EXCEPTIONS
    try {
      work(context);
    } catch (const std::exception& exception) {
      GTEST_MESSAGE_AT_(nullptr, -1, "Uncaught exception:",
                        testing::TestPartResult::kFatalFailure)
          << exception.what();
    } catch (...) {
      Report(Result::kFatalFailure, nullptr, -1, "Uncaught exception");
    }
#else
    work(context);
#endif
  }
  static void Report(Result result, const char* file, int line,
                     const char* message) {
    GTEST_MESSAGE_AT_(file, line, message,
                      result == Result::kSkip ? testing::TestPartResult::kSkip
                      : result == Result::kFailure
                          ? testing::TestPartResult::kNonFatalFailure
                          : testing::TestPartResult::kFatalFailure);
  }
  static void Record(const char* property, const char* value) {
    testing::Test::RecordProperty(property, value);
  }
  static bool HasEnded() {
    return testing::Test::HasFatalFailure() || testing::Test::IsSkipped();
  }
  CEREBRO_INTERNAL_UNTRACED static int CountDeaths() {
    return (RunningResult().*opened_method<CountDeathTests>)();
  }
  static void AllowLeakedMocks() {
    if (&catches_leaked_mocks != nullptr) catches_leaked_mocks = false;
  }
};

// What GoogleTest runs in the place of the fixture, which the library makes
// when and where it is needed.
class Runner : public testing::Test {
 public:
  class Factory : public testing::internal::TestFactoryBase {
   public:
    explicit Factory(const FuzzTest& test) : test_(test) {}
    testing::Test* CreateTest() override { return new Runner(test_); }

   private:
    const FuzzTest& test_;
  };

 private:
  explicit Runner(const FuzzTest& test) : test_(test) {}
  void TestBody() override { cerebro_fuzz_test_v3_run(&test_); }

  const FuzzTest& test_;
};

// The suite, as the tests of one fixture must agree on it.
struct Suite {
  testing::internal::TypeId id;
  void (*set_up)();
  void (*tear_down)();
  const char* type_name;  // Null unless it is typed.
};

template <typename Fixture>
Suite SuiteOf(const char* file, int line) {
  using Resolver = testing::internal::SuiteApiResolver<Fixture>;
  return {std::is_same_v<Fixture, testing::Test>
              ? testing::internal::GetTestTypeId()
              : testing::internal::GetTypeId<Fixture>(),
          Resolver::GetSetUpCaseOrSuite(file, line),
          Resolver::GetTearDownCaseOrSuite(file, line), nullptr};
}

inline void Register(FuzzTest& test, const Suite& suite) {
  static constexpr Framework kFramework = {
      GoogleTest::Intercept,       GoogleTest::Release,
      GoogleTest::Guard,           GoogleTest::Report,
      GoogleTest::Record,          GoogleTest::HasEnded,
      GoogleTest::Forget,          GoogleTest::CountDeaths,
      GoogleTest::AllowLeakedMocks};
  static bool is_listening = false;
  if (!is_listening) {
    testing::UnitTest::GetInstance()->listeners().Append(new ProgramListener);
    is_listening = true;
  }
  test.tear_down_suite = suite.tear_down;
  test.suite =
      testing::internal::MakeAndRegisterTestInfo(
          test.suite, test.name, suite.type_name, nullptr,
          testing::internal::CodeLocation(test.file, test.line), suite.id,
          suite.set_up, suite.tear_down, new Runner::Factory(test))
          ->test_suite_name();
  cerebro_fuzz_test_v3_register(&test, &kFramework);
}

}  // namespace cerebro::internal

#endif  // CEREBRO_INTERNAL_GOOGLE_TEST_H_
