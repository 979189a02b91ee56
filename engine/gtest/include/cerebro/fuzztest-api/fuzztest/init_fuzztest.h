#ifndef CEREBRO_FUZZTEST_API_INIT_FUZZTEST_H_
#define CEREBRO_FUZZTEST_API_INIT_FUZZTEST_H_

// For a main() that was written for FuzzTest.

#include <string>
#include <string_view>

#include "fuzztest/fuzztest.h"

#ifdef CEREBRO_INTERNAL_HAS_ABSEIL
#include "absl/flags/reflection.h"
#endif

namespace fuzztest {

// Cerebro has read its flags, and registered the tests, before main().
inline void InitFuzzTest(int* /*argc*/, char*** /*argv*/,
                         std::string_view /*binary_id*/ = {}) {}

// Sets the program's Abseil flags that are given as --name=value or --name.
inline void ParseAbslFlags([[maybe_unused]] int argc,
                           [[maybe_unused]] char** argv) {
#ifdef CEREBRO_INTERNAL_HAS_ABSEIL
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument.rfind("--", 0) != 0) continue;
    const size_t equals = argument.find('=');
    absl::CommandLineFlag* flag =
        absl::FindCommandLineFlag(argument.substr(2, equals - 2));
    std::string error;
    if (flag == nullptr ||
        flag->ParseFrom(
            equals == std::string::npos ? "true" : argument.substr(equals + 1),
            &error))
      continue;
    fprintf(stderr, "ERROR: %s\n", error.c_str());
    exit(1);
  }
#endif
}

}  // namespace fuzztest

#endif  // CEREBRO_FUZZTEST_API_INIT_FUZZTEST_H_
