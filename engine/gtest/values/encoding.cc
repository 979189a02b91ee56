#include "engine/gtest/values/encoding.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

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

// How many bytes come before the first special one.
size_t CountPlain(absl::string_view bytes) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto has = [](uint64_t word, char byte) {
    word ^= kOnes * static_cast<uint8_t>(byte);
    return (word - kOnes) & ~word & kOnes << 7;
  };
  size_t count = 0;
  for (uint64_t word = 0; count + sizeof(word) <= bytes.size();
       count += sizeof(word)) {
    std::memcpy(&word, &bytes[count], sizeof(word));
    if ((has(word, kEndOfString) | has(word, kEscape)) != 0) break;
  }
  while (count < bytes.size() && !IsSpecial(bytes[count])) ++count;
  return count;
}

// It writes over a value of the same type, or over an empty one.
class Decoder {
 public:
  explicit Decoder(absl::string_view input) : rest_(input) {}

  void ReadArguments(const Type& arguments, Value& value) {
    value.parts.resize(arguments.parts.size());
    for (size_t i = 0; i < arguments.parts.size(); ++i) {
      const Type& type = *arguments.parts[i];
      if (TakesTheRest(arguments, i)) {
        value.parts[i].bytes.assign(rest_.data(), rest_.size());
        Fit(type, value.parts[i].bytes);
      } else {
        Read(type, 0, value.parts[i]);
      }
    }
  }

  void Read(const Type& type, int nesting, Value& value) {
    if (!type.is_number()) return ReadOther(type, nesting, value);
    value.number = ReadNumber(type.shape.width);
    if (!type.allows_any_bits()) value.number = type.Allowed(value.number);
  }

 private:
  static void Fit(const Type& type, std::string& bytes) {
    if (type.language != nullptr || type.shape.is_bounded)
      bytes = type.Fit(std::move(bytes));
  }

  void ReadOther(const Type& type, int nesting, Value& value) {
    std::vector<Value>& parts = value.parts;
    if (type.is_text()) {
      ReadString(value.bytes);
      Fit(type, value.bytes);
    } else if (type.is_choice()) {
      size_t index = IndexOf(type, ReadNumber(type.shape.width));
      if (nesting >= kMaxNesting) index = 0;
      if (std::exchange(value.number, index) != index) parts.clear();
      parts.resize(1);
      Read(*type.parts[index], nesting + 1, parts[0]);
    } else if (type.is_list()) {
      const size_t least = type.min_size();
      const size_t most = type.max_size();
      size_t count = 0;
      for (; count < least ||
             (count < most && ReadNumber(1) != 0 && nesting < kMaxNesting);
           ++count) {
        if (count == parts.size()) parts.emplace_back();
        Read(*type.parts[0], nesting + 1, parts[count]);
      }
      parts.resize(count);
    } else {
      parts.resize(type.parts.size());
      for (size_t i = 0; i < parts.size(); ++i)
        Read(*type.parts[i], nesting, parts[i]);
    }
  }

  static size_t IndexOf(const Type& choice, uint64_t tag) {
    for (size_t i = 0; i < choice.choices.size(); ++i) {
      if (choice.choices[i].bits == tag) return i;
    }
    return tag % choice.parts.size();
  }

  // Bytes past the end are zero.
  uint64_t ReadNumber(size_t width) {
    static_assert(std::endian::native == std::endian::little);
    uint64_t bits = 0;
    if (rest_.size() >= sizeof(bits)) {
      std::memcpy(&bits, rest_.data(), sizeof(bits));
      bits &= ~uint64_t{0} >> (64 - 8 * width);
    } else {
      width = std::min(width, rest_.size());
      for (size_t i = 0; i < width; ++i)
        bits |= uint64_t{static_cast<uint8_t>(rest_[i])} << (8 * i);
    }
    rest_.remove_prefix(width);
    return bits;
  }

  void ReadString(std::string& bytes) {
    for (bytes.clear();;) {
      const size_t plain = CountPlain(rest_);
      bytes.append(rest_.data(), plain);
      rest_.remove_prefix(plain);
      if (static_cast<char>(ReadNumber(1)) != kEscape) return;
      const bool escapes = !rest_.empty() && IsSpecial(rest_[0]);
      bytes += escapes ? static_cast<char>(ReadNumber(1)) : kEscape;
    }
  }

  absl::string_view rest_;
};

void WriteString(absl::string_view bytes, std::string& out) {
  for (;;) {
    const size_t plain = CountPlain(bytes);
    out.append(bytes.data(), plain);
    if (plain == bytes.size()) break;
    const char special = bytes[plain];
    bytes.remove_prefix(plain + 1);
    if (special == kEndOfString || bytes.empty() || IsSpecial(bytes[0]))
      out += kEscape;
    out += special;
  }
  out += kEndOfString;
}

void Write(const Type& type, const Value& value, std::string& out) {
  if (type.is_number() || type.is_choice()) {
    const uint64_t bits = type.is_choice() && !type.choices.empty()
                              ? type.choices[value.number].bits
                              : value.number;
    out.append(reinterpret_cast<const char*>(&bits), type.shape.width);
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
  Value value;
  DecodeInto(arguments, input, value);
  return value;
}

void DecodeInto(const Type& arguments, absl::string_view input, Value& value) {
  Decoder(input).ReadArguments(arguments, value);
}

Value Least(const Type& type) {
  Value value;
  Decoder("").Read(type, 0, value);
  return value;
}

std::string Encode(const Type& arguments, const Value& value) {
  constexpr size_t kUsualSize = 240;
  std::string input;
  input.reserve(kUsualSize);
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
