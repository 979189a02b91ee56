#ifndef CEREBRO_TOOLS_CI_FUZZERS_H_
#define CEREBRO_TOOLS_CI_FUZZERS_H_

#include <string>
#include <vector>

#include "engine/process/launcher.h"
#include "tools/ci/request.h"

namespace cerebro::ci {

// A fuzzer, a program for cerebro-run, or one test of a program with fuzz
// tests.
struct Fuzzer {
  std::string name;  // Fit for a folder.
  std::string path;
  std::string test = {};
  std::vector<std::string> arguments =
      {};  // Its own flags, and folders of seeds.
  std::vector<std::string> environment = {};
  std::vector<std::string> program = {};  // Its command line.
};

// Those that the request names. Their seeds are unpacked into `scratch`.
absl::StatusOr<std::vector<Fuzzer>> FindFuzzers(const Request& request,
                                                const Launcher& launcher,
                                                const std::string& scratch);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_FUZZERS_H_
