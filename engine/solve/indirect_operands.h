#ifndef CEREBRO_ENGINE_SOLVE_INDIRECT_OPERANDS_H_
#define CEREBRO_ENGINE_SOLVE_INDIRECT_OPERANDS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/structure/patch.h"

namespace cerebro {

// Traces operands that the target changed between reading and comparing them.
// Each call returns the patches that may make the operand into `wanted`.
class IndirectOperands {
 public:
  // Both must outlive the object. They have the same size.
  IndirectOperands(absl::string_view original, absl::string_view coloured)
      : original_(original), coloured_(coloured) {}

  // For an operand that is a field plus, minus or XOR anything that colouring
  // left alone: it went from `before` to `after` in step with the field.
  std::vector<Patch> Shifted(uint64_t before, uint64_t after, uint64_t wanted,
                             size_t width);
  // The same for each byte of a string.
  std::vector<Patch> Shifted(absl::string_view before, absl::string_view after,
                             absl::string_view wanted);

  // For text that the input has in characters of another width.
  std::vector<Patch> Widened(absl::string_view found,
                             absl::string_view wanted) const;

 private:
  enum Step : uint8_t { kPlus, kMinus, kXor };

  const std::string& Changes(Step step);
  void AddShifted(Step step, uint32_t low, uint64_t change, uint64_t needed,
                  size_t width, std::vector<Patch>& patches) const;

  const absl::string_view original_;
  const absl::string_view coloured_;
  std::array<std::string, 3> changes_;  // By step, of each byte. Made on use.
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_INDIRECT_OPERANDS_H_
