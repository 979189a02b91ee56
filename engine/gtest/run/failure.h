#ifndef CEREBRO_ENGINE_GTEST_RUN_FAILURE_H_
#define CEREBRO_ENGINE_GTEST_RUN_FAILURE_H_

#include <string>

#include "engine/gtest/run/subject.h"
#include "engine/report/bug_signature.h"

namespace cerebro::gtest {

struct Failure {
  Input input;
  BugSignature signature = {};
  std::string artifact_kind = "crash";
  // The failed assertion; or else the test's own line, and what the crash said.
  Message cause = {};
  std::string stack = {};  // The rest of a crash's report.
};

// For an input that has failed after others, and passes by itself.
inline constexpr char kPassesAlone[] =
    "These arguments failed after others, but pass alone. Does the test keep "
    "state between calls? CEREBRO_FUZZ_TEST_FRESH gives each input a fixture "
    "of its own.";

// Makes `failure` a failure of the running test: its cause, its arguments,
// `note`, how to debug it, and last the stack. `path` is a file that holds the
// input, or empty.
void Report(Subject& subject, const Failure& failure, absl::string_view note,
            const std::string& path = "");

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_FAILURE_H_
