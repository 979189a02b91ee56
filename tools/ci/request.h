#ifndef CEREBRO_TOOLS_CI_REQUEST_H_
#define CEREBRO_TOOLS_CI_REQUEST_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace cerebro::ci {

inline constexpr char kRunTool[] = "cerebro-run";

// The command line of cerebro-ci.
struct Request {
  std::string base;
  int64_t seconds = 300;
  int64_t cores = 0;
  std::string state = ".cerebro-state";
  std::string out = "cerebro-out";
  std::string fuzzer;                // Either this,
  std::vector<std::string> program;  // or this, with its arguments,
  std::string fuzzers;               // or this.
  std::string base_fuzzers;
  std::vector<std::string> arguments;  // For each fuzzer.
  std::string reply;                   // To print in place of a job.

  bool is_project() const { return !fuzzers.empty(); }
};

absl::StatusOr<Request> ParseRequest(const std::vector<std::string>& words);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_REQUEST_H_
