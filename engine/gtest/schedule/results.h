#ifndef CEREBRO_ENGINE_GTEST_SCHEDULE_RESULTS_H_
#define CEREBRO_ENGINE_GTEST_SCHEDULE_RESULTS_H_

#include <string>
#include <vector>

#include "engine/gtest/run/board.h"

namespace cerebro::gtest {

// What all slices of one test have come to.
struct TestResult {
  const internal::FuzzTest* test;
  double seconds = 0;
  uint64_t runs = 0;
  uint64_t skips = 0;
  uint64_t edges = 0;
  uint64_t new_edges = 0;
  std::vector<Message> failures = {};

  // It was not started, its fixture skipped, or its body did for every input.
  bool is_skipped() const {
    return failures.empty() && runs == skips && (runs > 0 || edges == 0);
  }
};

std::string FormatTable(const std::vector<TestResult>& results);

// In the JUnit dialect of GoogleTest.
std::string FormatXml(const std::vector<TestResult>& results);

// What the status lines of one run of the engine say.
struct Progress {
  uint64_t edges = 0;
  uint64_t new_edges = 0;
  // Whether coverage grew behind the first runs, in which anything is new.
  bool still_grows = false;
};
Progress ReadProgress(absl::string_view log);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SCHEDULE_RESULTS_H_
