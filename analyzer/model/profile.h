// The profile: what cerebro-analyze measured in a program's source.
// docs/analyzer.md describes the file.

#ifndef CEREBRO_ANALYZER_MODEL_PROFILE_H_
#define CEREBRO_ANALYZER_MODEL_PROFILE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace cerebro {

inline constexpr char kProfileFormat[] = "cerebro-profile";
// Goes up only when an older reader would misread the file: readers skip
// fields that they do not know.
inline constexpr int kProfileVersion = 1;

// One function definition. A template is one entry for all its instances.
struct ProfileFunction {
  // Qualified, and with the parameter types if the name is overloaded.
  std::string name;
  // Its symbol. Empty for a template of which no instance was seen.
  std::string linkage_name;
  // The other instances of a template that `name` cannot tell from an overload.
  std::vector<std::string> other_linkage_names;
  std::string file;
  uint32_t line = 0;

  // Static, or otherwise private to a translation unit.
  bool is_local = false;
  // Inline or a template, so the compiler need not emit it.
  bool is_inline = false;
  // Base names of the translation units that define a local function, other
  // than `file` itself.
  std::vector<std::string> units;

  double cyclomatic = 1;
  double halstead_bugs = 0;

  // Sorted indices into Profile::functions; the two lists are disjoint.
  std::vector<uint32_t> direct_calls;
  std::vector<uint32_t> indirect_calls;  // Virtual, or through a pointer.
  // Sorted names of the callees that the profile does not define.
  std::vector<std::string> external_calls;

  bool operator==(const ProfileFunction&) const = default;
};

struct Profile {
  std::vector<ProfileFunction> functions;

  bool operator==(const Profile&) const = default;
};

// Reads a profile file's contents. Safe on any bytes. An error says what is
// wrong and where; the caller adds the file's name.
absl::StatusOr<Profile> ParseProfile(absl::string_view text);

// Returns the file's contents, one function a line, in valid UTF-8.
std::string FormatProfile(const Profile& profile);

// Returns the paper's c(f), eq. 3, for each function.
std::vector<double> ProfileComplexities(const Profile& profile);

}  // namespace cerebro

#endif  // CEREBRO_ANALYZER_MODEL_PROFILE_H_
