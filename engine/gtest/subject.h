#ifndef CEREBRO_ENGINE_GTEST_SUBJECT_H_
#define CEREBRO_ENGINE_GTEST_SUBJECT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/gtest/type.h"

namespace cerebro::gtest {

// A failed EXPECT or ASSERT.
struct Assertion {
  std::string file;
  int line = 0;
  std::string message;
};

// The fuzz test that is running, as a target for the engine. There is one at a
// time.
class Subject {
 public:
  Subject(const internal::FuzzTest& test, void* fixture,
          const internal::Framework& framework);
  ~Subject();

  const internal::FuzzTest& test() const { return test_; }
  const internal::Framework& framework() const { return framework_; }
  const Type& arguments() const { return types_.root(); }

  // The examples, encoded. Fails for one that is outside its bounds.
  absl::StatusOr<std::vector<std::string>> Examples() const;

  // The arguments that `input` stands for, as lines of C++.
  std::string Describe(absl::string_view input) const;

  // Runs the body in this process, where GoogleTest records what fails.
  // Returns whether it has passed.
  bool RunHere(absl::string_view input) const;

  // Returns the assertion that has ended a child process, and forgets it.
  std::optional<Assertion> TakeAssertion() const;

  // The engine's target. In it a failed assertion is a crash, and a skipped
  // input stays out of the corpus.
  static int Target(const uint8_t* data, size_t size);

  // Hands this process over to the engine.
  [[noreturn]] static void RunEngine(std::vector<std::string> arguments);

 private:
  const internal::FuzzTest& test_;
  void* const fixture_;
  const internal::Framework& framework_;
  const TypeTree types_;
};

// What the intercepted results of GoogleTest lead to, on any thread.
void RecordAssertion(const char* file, int line, const char* message);
void RecordSkip();

// Whether the program has coverage instrumentation.
bool IsInstrumented();

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SUBJECT_H_
