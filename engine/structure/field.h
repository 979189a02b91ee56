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
    kDer,     // A length of ASN.1's DER.
    // The head of a byte string in CBOR, and of a text string.
    kCborBytes,
    kCborText,
    kDecimal,
    kOctal,
    kLowerHex,
    kUpperHex,
  };

  Encoding encoding;
  // In bytes. For all but the first two it is the least: text gets leading
  // zeros.
  uint8_t size;

  bool is_text() const { return encoding >= kDecimal; }
  bool is_tagged() const { return encoding >= kDer && !is_text(); }
  // Returns nothing if `value` does not fit.
  std::string Encode(uint64_t value) const;

  bool operator==(const NumberForm&) const = default;
};

// A number in an input.
struct Field {
  uint32_t position;
  uint8_t size;
  NumberForm form;

  // Those of DER and CBOR say how long they are. Returns nothing if no such
  // field starts at `position`.
  static std::optional<Field> Tagged(absl::string_view input, uint32_t position,
                                     NumberForm::Encoding encoding);

  uint32_t end() const { return position + size; }
  // Returns nothing if the bytes there are not of its form.
  std::optional<uint64_t> Read(absl::string_view input) const;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_STRUCTURE_FIELD_H_
