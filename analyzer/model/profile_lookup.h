#ifndef CEREBRO_ANALYZER_MODEL_PROFILE_LOOKUP_H_
#define CEREBRO_ANALYZER_MODEL_PROFILE_LOOKUP_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "analyzer/model/profile.h"
#include "analyzer/model/program_model.h"

namespace cerebro {

inline constexpr uint32_t kNoEntry = UINT32_MAX;

// Returns, for each function of `model`, the index of its entry in `profile`
// or kNoEntry. Copies and instances of one function share an entry.
std::vector<uint32_t> LookUpEntries(const Profile& profile,
                                    const ProgramModel& model);

// Returns the base names of the source files that `profile` describes.
absl::flat_hash_set<std::string> ProfileUnits(const Profile& profile);

// Returns the translation unit of a local symbol as a profile spells it.
std::string UnitOf(const ProgramFunction& function);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROFILE_LOOKUP_H_
