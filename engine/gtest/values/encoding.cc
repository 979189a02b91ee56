#include "engine/gtest/values/encoding.h"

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
         arguments.parts[index]->is_text();
}

class Decoder {
 public:
  explicit Decoder(absl::string_view input) : rest_(input) {}

  Value ReadArguments(const Type& arguments) {
    Value value;
    value.parts.reserve(arguments.parts.size());
    for (size_t i = 0; i < arguments.parts.size(); ++i) {
      const Type& type = *arguments.parts[i];
      value.parts.push_back(TakesTheRest(arguments, i)
                                ? Value{.bytes = type.Fit(std::string{rest_})}
                                : Read(type, 0));
    }
    return value;
  }

  Value Read(const Type& type, int nesting) {
    if (type.is_number()) return {type.Allowed(ReadNumber(type.shape.width))};
    if (type.is_text()) return {.bytes = type.Fit(ReadString())};
    Value value;
    std::vector<Value>& parts = value.parts;
    if (type.is_choice()) {
      const size_t index = IndexOf(type, ReadNumber(type.shape.width));
      value.number = nesting < kMaxNesting ? index : 0;
      parts.push_back(Read(*type.parts[value.number], nesting + 1));
    } else if (type.is_list()) {
      const size_t most = nesting < kMaxNesting ? type.max_size() : 0;
      while (parts.size() < type.min_size() ||
             (parts.size() < type.max_size() && ReadNumber(1) != 0 &&
              parts.size() < most)) {
        parts.push_back(Read(*type.parts[0], nesting + 1));
      }
    } else {
      parts.reserve(type.parts.size());
      for (const Type* part : type.parts) parts.push_back(Read(*part, nesting));
    }
    return value;
  }

 private:
  static size_t IndexOf(const Type& choice, uint64_t tag) {
    for (size_t i = 0; i < choice.choices.size(); ++i) {
      if (choice.choices[i].bits == tag) return i;
    }
    return tag % choice.parts.size();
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
  if (type.is_number() || type.is_choice()) {
    const uint64_t bits = type.is_choice() && !type.choices.empty()
                              ? type.choices[value.number].bits
                              : value.number;
    for (size_t i = 0; i < type.shape.width; ++i) {
      out += static_cast<char>(bits >> (8 * i));
    }
  }
  if (type.is_text()) return WriteString(value.bytes, out);
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (type.is_list() && i >= type.min_size()) out += '\1';
    Write(type.part(value, i), value.parts[i], out);
  }
  if (type.is_list() && value.parts.size() < type.max_size()) out += '\0';
}

}  // namespace

Value Decode(const Type& arguments, absl::string_view input) {
  return Decoder(input).ReadArguments(arguments);
}

Value Least(const Type& type) { return Decoder("").Read(type, 0); }

std::string Encode(const Type& arguments, const Value& value) {
  std::string input;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (TakesTheRest(arguments, i)) {
      input += value.parts[i].bytes;
    } else {
      Write(*arguments.parts[i], value.parts[i], input);
    }
  }
  return input;
}

}  // namespace cerebro::gtest
