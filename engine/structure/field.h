#ifndef CEREBRO_ENGINE_STRUCTURE_FIELD_H_
#define CEREBRO_ENGINE_STRUCTURE_FIELD_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace cerebro {

// How an unsigned number is written.
struct NumberForm {
  enum Encoding : uint8_t {
    kLittleEndian,
    kBigEndian,
    kVarint,  // LEB128, as in Protocol Buffers.
    kDecimal,
    kOctal,
    kLowerHex,
    kUpperHex,
  };

  Encoding encoding;
  // In bytes. For a varint or text it is the least: text gets leading zeros.
  uint8_t size;

  bool is_text() const { return encoding >= kDecimal; }
  // Returns nothing if `value` does not fit.
  std::string Encode(uint64_t value) const;

  bool operator==(const NumberForm&) const = default;
};

// A number in an input.
struct Field {
  uint32_t position;
  uint8_t size;
  NumberForm form;

  uint32_t end() const { return position + size; }
  // Returns nothing if the bytes there are not of its form.
  std::optional<uint64_t> Read(absl::string_view input) const;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_FIELD_H_
