#ifndef CEREBRO_ENGINE_BASE_CHARACTERS_H_
#define CEREBRO_ENGINE_BASE_CHARACTERS_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace cerebro {

enum CharacterClass : uint8_t {
  kDigit = 1,
  kLower = 2,
  kUpper = 4,
  kUnderscore = 8,
  kSpace = 16,
  kPunctuation = 32,
};

// 0 for a byte that is not ASCII text.
inline constexpr auto kCharacterClasses = [] {
  std::array<uint8_t, 256> classes = {};
  for (int c = '!'; c <= '~'; ++c) classes[c] = kPunctuation;
  for (int c = '0'; c <= '9'; ++c) classes[c] = kDigit;
  for (int c = 'a'; c <= 'z'; ++c) classes[c] = kLower;
  for (int c = 'A'; c <= 'Z'; ++c) classes[c] = kUpper;
  for (uint8_t c : {' ', '\t', '\n', '\v', '\f', '\r'}) classes[c] = kSpace;
  classes['_'] = kUnderscore;
  return classes;
}();

inline bool IsTextByte(uint8_t byte) { return kCharacterClasses[byte] != 0; }
inline bool IsDigitByte(uint8_t byte) {
  return kCharacterClasses[byte] == kDigit;
}
inline bool IsSpaceByte(uint8_t byte) {
  return kCharacterClasses[byte] == kSpace;
}
inline bool IsOpening(char c) { return c == '(' || c == '[' || c == '{'; }
inline bool IsClosing(char c) { return c == ')' || c == ']' || c == '}'; }
inline bool IsWordByte(uint8_t byte) {
  return (kCharacterClasses[byte] & (kDigit | kLower | kUpper | kUnderscore)) !=
         0;
}
inline bool IsName(absl::string_view text) {
  return !text.empty() && !IsDigitByte(text[0]) &&
         std::all_of(text.begin(), text.end(), IsWordByte);
}

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_BASE_CHARACTERS_H_
