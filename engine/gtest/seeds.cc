#include "engine/gtest/seeds.h"

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/generator.h"
#include "engine/gtest/saved_inputs.h"

namespace cerebro::gtest {
namespace {

constexpr int kGeneratedSeeds = 8;

}  // namespace

std::vector<std::string> EngineDefaults(const Subject& subject) {
  // A slowly rising length limit would hold back the later parameters.
  std::vector<std::string> arguments = {
      program_invocation_name, "-len_control=0", "-report_slow_units=0"};
  if (*subject.test().dictionary != '\0') {
    arguments.push_back(absl::StrCat("-dict=", subject.test().dictionary));
  }
  return arguments;
}

absl::Status SaveSeeds(const Subject& subject,
                       std::vector<std::string> examples,
                       const std::string& corpus) {
  const Type& type = subject.arguments();
  Random random(0);
  examples.push_back(Encode(type, Decode(type, "")));
  for (int i = 0; i < kGeneratedSeeds; ++i) {
    examples.push_back(Encode(type, Generate(type, random)));
  }
  for (const std::string& input : examples) {
    if (input.empty()) continue;  // The engine always runs that one.
    CEREBRO_RETURN_IF_ERROR(SaveInput(corpus, "", input).status());
  }
  return absl::OkStatus();
}

}  // namespace cerebro::gtest
