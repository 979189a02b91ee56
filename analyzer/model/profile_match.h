#ifndef CEREBRO_ANALYZER_MODEL_PROFILE_MATCH_H_
#define CEREBRO_ANALYZER_MODEL_PROFILE_MATCH_H_

#include <cstddef>
#include <string>
#include <vector>

#include "analyzer/model/profile.h"
#include "analyzer/model/program_model.h"

namespace cerebro {

// How well a profile fits a binary.
struct ProfileMatch {
  // The model's functions that have counters, and those of them in the profile.
  size_t matched = 0;
  size_t instrumented = 0;
  // Entries with no symbol that now count with their callers.
  size_t folded = 0;

  // The profile is of another program, or of another version of this one. Code
  // that it merely leaves out, such as the harness, does not make it stale.
  bool looks_stale = false;
  // Readable names of functions that the profile should have but lacks. May be
  // empty for a stale profile, and hold a few for a fresh one.
  std::vector<std::string> unexpected;
};

// Puts what `profile` measured into `model`, which comes from the binary.
//
// A matched function takes the profile's metrics, file and line, and gains its
// calls. A function that was inlined away adds its branches, volume and calls
// to its callers. The estimates of the others are brought to the profile's
// scale. No function is added, removed or moved.
ProfileMatch ApplyProfile(const Profile& profile, ProgramModel& model);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROFILE_MATCH_H_
