#ifndef CEREBRO_ENGINE_GTEST_DATA_SETTINGS_H_
#define CEREBRO_ENGINE_GTEST_DATA_SETTINGS_H_

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cerebro/internal/abi.h"

namespace cerebro::gtest {

// "Suite.Name"
std::string FullName(const internal::FuzzTest& test);

// The absolute path of the test's source file. One that is relative to the
// build folder, as Meson gives it, is looked for from the program's folder up.
std::string SourceOf(const internal::FuzzTest& test);

// What CEREBRO_FUZZ_SETTINGS and the environment say.
struct TestSettings {
  uint32_t runs = 10000;
  uint32_t seed = 1;
  uint32_t seconds = 10;  // Ends the search early if the body is slow.
  uint32_t timeout = 20;  // For one input.
  uint32_t samples = 0;   // To print.
  bool has_own_timeout = false;
  std::vector<std::string> tokens;
  std::vector<std::string> seed_folders;
  std::vector<std::string> flags;
  std::map<std::string, double> least_shares;  // Of labels, in percent.

  // Before main().
  static void Note(const internal::FuzzTest& test, internal::Setting setting,
                   std::string text);
  static absl::StatusOr<TestSettings> Of(const internal::FuzzTest& test);
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_DATA_SETTINGS_H_
