#ifndef CEREBRO_ENGINE_SOLVE_OPERAND_MATCHES_H_
#define CEREBRO_ENGINE_SOLVE_OPERAND_MATCHES_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "engine/base/random.h"
#include "sancov-hooks/compare_log.h"

namespace cerebro {

inline absl::string_view View(const hooks::StringCompare::Operand& operand) {
  return {reinterpret_cast<const char*>(operand.bytes),
          std::min<size_t>(operand.size, hooks::StringCompare::kMaxLength)};
}

// A place in an input that holds one operand of a compare, and how.
struct OperandMatch {
  enum Encoding : uint8_t {
    kLittleEndian,
    kBigEndian,
    kVarint,
    kDecimal,
    kHex,
    kBytes
  };

  uint32_t position;
  uint32_t size;
  Encoding encoding;

  // Whether `value`, an integer of `width` bytes, can be written here.
  bool CanHold(uint64_t value, size_t width) const;
  // Returns `value` as it would be written here.
  std::string Encode(uint64_t value, size_t width) const;
};

// Finds the operands of compares in a coloured input.
class OperandFinder {
 public:
  static constexpr size_t kMaxMatches = 3;

  // All must outlive the finder. The two inputs have the same size.
  OperandFinder(absl::string_view original, absl::string_view coloured,
                Random& random);

  // Returns the likeliest places, at most kMaxMatches for each encoding. An
  // integer may have been widened since it was read.
  std::vector<OperandMatch> FindInteger(uint64_t value, size_t width);
  std::vector<OperandMatch> FindBytes(absl::string_view bytes);

  // Whether colouring changed the match, which makes chance unlikely.
  bool IsColoured(const OperandMatch& match) const;

 private:
  void Find(absl::string_view bytes, OperandMatch::Encoding encoding,
            std::vector<OperandMatch>& matches);

  const absl::string_view original_;
  const absl::string_view coloured_;
  Random& random_;
  const bool is_binary_;
  // Two bytes of the input, then their position; sorted.
  std::vector<uint64_t> index_;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SOLVE_OPERAND_MATCHES_H_
