// How names are spelled in a profile file.

#ifndef CEREBRO_ANALYZER_MODEL_PROFILE_TEXT_H_
#define CEREBRO_ANALYZER_MODEL_PROFILE_TEXT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "analyzer/model/profile.h"

namespace cerebro {

// Translates between functions and the strings in a "calls" array.
//
// A plain name means the function of that name in the caller's file, else the
// first that is not local, else the first. "name@file:line" means any other.
class CallNames {
 public:
  // The names and files in `profile` must not change while this object lives.
  explicit CallNames(const Profile& profile);

  std::optional<uint32_t> Resolve(const ProfileFunction& caller,
                                  absl::string_view call) const;

  // Returns the shortest string that resolves to `callee`.
  std::string Spell(const ProfileFunction& caller, uint32_t callee) const;

 private:
  const Profile& profile_;
  absl::flat_hash_map<absl::string_view, uint32_t> by_name_;
  absl::flat_hash_map<std::pair<absl::string_view, absl::string_view>, uint32_t>
      by_name_and_file_;
  absl::flat_hash_map<std::string, uint32_t> by_full_name_;
};

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROFILE_TEXT_H_
