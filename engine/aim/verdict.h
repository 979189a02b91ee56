#ifndef CEREBRO_ENGINE_AIM_VERDICT_H_
#define CEREBRO_ENGINE_AIM_VERDICT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "analyzer/lines/condition.h"
#include "engine/aim/aim.h"

namespace cerebro {

// What a run has made of one aimed line.
struct Verdict {
  enum Kind : uint8_t {
    kRan,
    kBlocked,
    kOutOfReach,
    kNotInBinary,
    kNoCounters
  };
  static constexpr const char* kNames[] = {"ran", "blocked", "out-of-reach",
                                           "not-in-binary", "no-counters"};

  Kind kind = kNotInBinary;
  uint64_t runs = 0;
  bool is_in_finding = false;
  std::string sentence = {};  // As in "ran 12 times".
  // For one that is blocked, if the condition is known.
  std::string condition_path = {};
  uint32_t condition_line = 0;
  std::string advice = {};
};

struct Evidence {
  const ProgramModel& model;
  BlockCoverage::IsCovered is_covered;
  const SeenCompares& compares;
  const std::vector<uint64_t>& runs;  // By line.
  std::vector<std::string> reports;   // Of the findings, with their stacks.
};

// One for each line of the aim.
std::vector<Verdict> Judge(Aim& aim, const Evidence& evidence);

void LogVerdicts(const Aim& aim, const std::vector<Verdict>& verdicts);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_VERDICT_H_
