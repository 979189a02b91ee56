#include "engine/gtest/encoding.h"

#include <algorithm>

namespace cerebro::gtest {
namespace {

// Neither occurs in UTF-8, nor is a favourite of binary formats.
constexpr char kEndOfString = '\xF5';
constexpr char kEscape = '\xF6';

bool IsSpecial(char c) { return c == kEndOfString || c == kEscape; }

// A last parameter that is a string takes the rest of the input as it is, so
// ordinary files serve as the corpus of a test that takes only bytes.
bool TakesTheRest(const Type& arguments, size_t index) {
  return index + 1 == arguments.parts.size() &&
         arguments.part(index).is_bytes();
}

class Decoder {
 public:
  explicit Decoder(absl::string_view input) : rest_(input) {}

  Value ReadArguments(const Type& arguments) {
    Value value;
    value.parts.reserve(arguments.parts.size());
    for (size_t i = 0; i < arguments.parts.size(); ++i) {
      const Type& type = arguments.part(i);
      value.parts.push_back(TakesTheRest(arguments, i)
                                ? Fit(type, std::string{rest_})
                                : Read(type, 0));
    }
    return value;
  }

 private:
  static Value Fit(const Type& type, std::string bytes) {
    bytes.resize(std::clamp(bytes.size(), type.min_size(), type.max_size()));
    return {.bytes = std::move(bytes)};
  }

  // Bytes past the end are zero.
  uint64_t ReadNumber(size_t width) {
    uint64_t bits = 0;
    width = std::min(width, rest_.size());
    for (size_t i = 0; i < width; ++i) {
      bits |= uint64_t{static_cast<uint8_t>(rest_[i])} << (8 * i);
    }
    rest_.remove_prefix(width);
    return bits;
  }

  std::string ReadString() {
    std::string bytes;
    for (;;) {
      const size_t plain =
          std::find_if(rest_.begin(), rest_.end(), IsSpecial) - rest_.begin();
      bytes.append(rest_.data(), plain);
      rest_.remove_prefix(plain);
      if (static_cast<char>(ReadNumber(1)) != kEscape) return bytes;
      const bool escapes = !rest_.empty() && IsSpecial(rest_[0]);
      bytes += escapes ? static_cast<char>(ReadNumber(1)) : kEscape;
    }
  }

  Value Read(const Type& type, int nesting) {
    if (type.is_number()) return {type.Allowed(ReadNumber(type.shape.width))};
    if (type.is_bytes()) return Fit(type, ReadString());
    Value value;
    std::vector<Value>& parts = value.parts;
    if (!type.is_list()) {
      for (const Type* part : type.parts) parts.push_back(Read(*part, nesting));
      return value;
    }
    const size_t most = nesting < kMaxNesting ? type.max_size() : 0;
    while (parts.size() < type.min_size() ||
           (parts.size() < type.max_size() && ReadNumber(1) != 0 &&
            parts.size() < most)) {
      parts.push_back(Read(type.part(0), nesting + 1));
    }
    return value;
  }

  absl::string_view rest_;
};

void WriteString(absl::string_view bytes, std::string& out) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool precedes_special =
        i + 1 == bytes.size() || IsSpecial(bytes[i + 1]);
    if (bytes[i] == kEndOfString || (bytes[i] == kEscape && precedes_special)) {
      out += kEscape;
    }
    out += bytes[i];
  }
  out += kEndOfString;
}

void Write(const Type& type, const Value& value, std::string& out) {
  if (type.is_number()) {
    for (size_t i = 0; i < type.shape.width; ++i) {
      out += static_cast<char>(value.number >> (8 * i));
    }
    return;
  }
  if (type.is_bytes()) return WriteString(value.bytes, out);
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (type.is_list() && i >= type.min_size()) out += '\1';
    Write(type.part(i), value.parts[i], out);
  }
  if (type.is_list() && value.parts.size() < type.max_size()) out += '\0';
}

}  // namespace

Value Decode(const Type& arguments, absl::string_view input) {
  return Decoder(input).ReadArguments(arguments);
}

std::string Encode(const Type& arguments, const Value& value) {
  std::string input;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (TakesTheRest(arguments, i)) {
      input += value.parts[i].bytes;
    } else {
      Write(arguments.part(i), value.parts[i], input);
    }
  }
  return input;
}

}  // namespace cerebro::gtest
