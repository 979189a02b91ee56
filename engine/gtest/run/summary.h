#ifndef CEREBRO_ENGINE_GTEST_RUN_SUMMARY_H_
#define CEREBRO_ENGINE_GTEST_RUN_SUMMARY_H_

// What a test has tested.

#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Prints the samples, and warns of calls that never ran and of values that were
// lost. A label that is rarer than the settings allow fails the test if it
// `is_strict`, and is else a warning.
void Review(Subject& subject, bool is_strict);

// Prints the counts and shares, and gives them to GoogleTest.
void ReportCounts(const internal::Framework& framework,
                  const internal::FuzzTest& test, const Board& board);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_SUMMARY_H_
