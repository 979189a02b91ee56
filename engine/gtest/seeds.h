#ifndef CEREBRO_ENGINE_GTEST_SEEDS_H_
#define CEREBRO_ENGINE_GTEST_SEEDS_H_

// What the engine starts from when it fuzzes a test.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "engine/gtest/subject.h"

namespace cerebro::gtest {

// The start of the engine's command line. Later flags override these.
std::vector<std::string> EngineDefaults(const Subject& subject);

// Writes the examples and a few generated inputs to `corpus`, always the same.
absl::Status SaveSeeds(const Subject& subject,
                       std::vector<std::string> examples,
                       const std::string& corpus);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SEEDS_H_
