#ifndef CEREBRO_ENGINE_SEARCH_AIMING_BYTE_ROLES_H_
#define CEREBRO_ENGINE_SEARCH_AIMING_BYTE_ROLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "engine/structure/patch.h"

namespace cerebro {

// What the bytes of one input do at a goal.
class ByteRoles {
 public:
  // What changing some bytes does, from the least telling to the most.
  enum Role : uint8_t {
    kInert,
    kMatters,  // The run takes another path, somewhere.
    kGuards,   // It does not get to the goal.
    kSteers,   // It does, and the compares there see other values.
  };

  // Finds out by halving. `probe` runs the input with a patch, and returns
  // nothing once there may be no more runs.
  void Learn(absl::string_view input,
             absl::FunctionRef<std::optional<Role>(const Patch&)> probe);

  bool is_known() const { return is_known_; }
  bool are_all_inert() const;

  // A position, most likely one that steers. Not if all are inert.
  uint32_t Pick(Random& random) const;

  // Whether `mutant` lacks a byte of `input` that is known to guard.
  bool LosesGuard(absl::string_view input, absl::string_view mutant) const;

 private:
  struct Stretch {
    uint32_t begin;
    uint32_t size;
  };

  bool is_known_ = false;
  std::vector<Stretch> stretches_[kSteers + 1];  // By role.
};

// Sets or moves a number at `position`, toward the values that bounds fail at.
Patch NumberEdit(absl::string_view input, uint32_t position, Random& random);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_AIMING_BYTE_ROLES_H_
