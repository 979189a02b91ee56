#ifndef CEREBRO_FUZZTEST_API_FUZZTEST_MACROS_H_
#define CEREBRO_FUZZTEST_API_FUZZTEST_MACROS_H_

// FUZZ_TEST, and the functions that go with it.

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cerebro/internal/fuzztest/registration.h"
#include "fuzztest/domain_core.h"

#ifdef CEREBRO_INTERNAL_HAS_ABSEIL
#include "absl/status/statusor.h"
#if __has_include("absl/functional/any_invocable.h")
#include "absl/functional/any_invocable.h"
#define CEREBRO_INTERNAL_HAS_INVOCABLE 1
#endif
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define FUZZ_TEST(suite, function)           \
  CEREBRO_INTERNAL_FUZZTEST(suite, function, \
                            ::cerebro::fuzztest_api::NoFixture, function)

#define FUZZ_TEST_F(fixture, method) \
  CEREBRO_INTERNAL_FUZZTEST(fixture, method, fixture, &fixture::method)

// NOLINTBEGIN(bugprone-throwing-static-initialization): as with TEST.
#define CEREBRO_INTERNAL_FUZZTEST(suite, name, fixture, function)             \
  [[maybe_unused]] static const ::cerebro::fuzztest_api::Registered           \
      suite##_##name##_registered_ = ::cerebro::fuzztest_api::Begin<fixture>( \
          {#suite, #name, __FILE__, __LINE__, CEREBRO_FUZZ_DATA_DIR,          \
           CEREBRO_FUZZ_DICTIONARY},                                          \
          function)
// NOLINTEND(bugprone-throwing-static-initialization)
// NOLINTEND(bugprone-macro-parentheses)

namespace fuzztest {

// For tests that are made at run time, before RUN_ALL_TESTS().

template <typename Fixture, typename Function>
auto GetRegistrationWithFixture(std::string suite, std::string name,
                                std::string file, int line, Function function) {
  return cerebro_api::Begin<Fixture>(
      {std::move(suite), std::move(name), std::move(file), line,
       CEREBRO_FUZZ_DATA_DIR, CEREBRO_FUZZ_DICTIONARY},
      std::move(function));
}

template <typename Function>
auto GetRegistration(std::string suite, std::string name, std::string file,
                     int line, Function function) {
  return GetRegistrationWithFixture<cerebro_api::NoFixture>(
      std::move(suite), std::move(name), std::move(file), line,
      std::move(function));
}

inline void RegisterFuzzTest(cerebro_api::Registered /*registration*/) {}

#ifdef CEREBRO_INTERNAL_HAS_INVOCABLE
// Each input gets a fixture of its own, and so a call of the runner.
class FuzzTestRunnerFixture {
 public:
  virtual ~FuzzTestRunnerFixture() = default;
  virtual void FuzzTestRunner(absl::AnyInvocable<void() &&> run_test) = 0;
};

class IterationRunnerFixture {
 public:
  virtual ~IterationRunnerFixture() = default;
  virtual void FuzzTestIterationRunner(
      absl::AnyInvocable<void() &&> run_iteration) = 0;
};
#endif

// In the set-up of a shared fixture, this skips the test.
inline void SkipTestsOrCurrentInput() { GTEST_SKIP(); }

// The files below a folder, or those for whose path `filter` holds.
inline std::vector<std::tuple<std::string>> ReadFilesFromDirectory(
    std::string_view directory,
    std::function<bool(std::string_view)> filter = nullptr) {
  using cerebro::internal::Text;
  struct Reader {
    std::function<bool(std::string_view)> filter;
    std::vector<std::tuple<std::string>> files;
  } reader = {std::move(filter), {}};
  cerebro::internal::cerebro_fuzz_test_v3_read_files(
      cerebro::internal::TextOf(directory), &reader,
      [](void* context, Text path) {
        const Reader& self = *static_cast<Reader*>(context);
        return !self.filter || self.filter({path.data, path.size});
      },
      [](void* context, Text content) {
        static_cast<Reader*>(context)->files.emplace_back(
            std::string(content.data, content.size));
      });
  return std::move(reader.files);
}

inline std::vector<std::string> ReadDictionaryFromFile(std::string_view path) {
  using cerebro::internal::Text;
  std::string text;
  cerebro::internal::cerebro_fuzz_test_v3_read_files(
      cerebro::internal::TextOf(path), &text, nullptr,
      [](void* context, Text content) {
        static_cast<std::string*>(context)->assign(content.data, content.size);
      });
  cerebro_api::Words words(text);
  if (words.mistake.empty()) return std::move(words.entries);
  fprintf(stderr, "ERROR: in the dictionary '%s', %s\n",
          std::string(path).c_str(), words.mistake.c_str());
  exit(1);
}

#ifdef CEREBRO_INTERNAL_HAS_ABSEIL
inline absl::StatusOr<std::vector<std::string>> ParseDictionary(
    std::string_view text) {
  cerebro_api::Words words(text);
  if (words.mistake.empty()) return std::move(words.entries);
  return absl::InvalidArgumentError(words.mistake);
}
#endif

inline std::vector<uint8_t> ToByteArray(std::string_view text) {
  return {text.begin(), text.end()};
}

}  // namespace fuzztest

#endif  // CEREBRO_FUZZTEST_API_FUZZTEST_MACROS_H_
