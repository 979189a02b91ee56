// Takes the engine's place in a fuzzer for bench/analyzer: loads the profile
// named by its argument, applies it to the running program and prints figures.

#include <chrono>
#include <fstream>
#include <sstream>
#include <string>

#include "absl/strings/str_format.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/model/profile.h"
#include "analyzer/model/profile_match.h"
#include "analyzer/model/profile_symbol.h"

namespace {

using Clock = std::chrono::steady_clock;

double MillisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start)
      .count();
}

}  // namespace

__attribute__((visibility("default"))) int main(int argc, char** argv) {
  if (argc != 2) {
    absl::FPrintF(stderr, "usage: %s PROFILE\n", argv[0]);
    return 2;
  }
  cerebro::BinaryModel binary;
  binary.AddNewModules();
  cerebro::ProgramModel model = binary.program();

  const Clock::time_point start = Clock::now();
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const absl::StatusOr<cerebro::Profile> profile =
      cerebro::ParseProfile(text.str());
  if (!profile.ok()) {
    absl::FPrintF(stderr, "%s: %s\n", argv[1], profile.status().message());
    return 1;
  }
  const cerebro::ProfileMatch match = cerebro::ApplyProfile(*profile, model);
  absl::PrintF("milliseconds %.3f\n", MillisecondsSince(start));
  absl::PrintF("instrumented %d\nmatched %d\nfolded %d\nstale %d\n",
               match.instrumented, match.matched, match.folded,
               match.looks_stale);
  for (const std::string& name : match.unexpected) {
    absl::PrintF("unexpected %s\n", name);
  }
  for (const cerebro::ProgramFunction& function : model.functions) {
    if (function.edge_count == 0 || function.line != 0) continue;
    const std::string name = cerebro::DemangleSymbol(function.linkage_name);
    absl::PrintF("unmatched %s\n", cerebro::OutlineName(name).path);
  }
  return 0;
}
