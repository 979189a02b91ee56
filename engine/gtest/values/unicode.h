#ifndef CEREBRO_ENGINE_GTEST_VALUES_UNICODE_H_
#define CEREBRO_ENGINE_GTEST_VALUES_UNICODE_H_

#include <utf8cpp/utf8/unchecked.h>

#include <iterator>
#include <string>

#include "absl/strings/string_view.h"

namespace cerebro::gtest {

inline constexpr char32_t kLastCharacter = 0x10FFFF;
inline constexpr char32_t kFirstSurrogate = 0xD800;
inline constexpr char32_t kLastSurrogate = 0xDFFF;

inline bool IsCharacter(uint64_t code) {
  return code <= kLastCharacter &&
         (code < kFirstSurrogate || code > kLastSurrogate);
}

inline bool IsUtf8(absl::string_view text) {
  return utf8::is_valid(text.begin(), text.end());
}

// These two take only what is valid.
inline std::u32string CharactersOf(absl::string_view text) {
  std::u32string characters;
  utf8::unchecked::utf8to32(text.begin(), text.end(),
                            std::back_inserter(characters));
  return characters;
}
inline std::string Utf8Of(const std::u32string& characters) {
  std::string text;
  utf8::unchecked::utf32to8(characters.begin(), characters.end(),
                            std::back_inserter(text));
  return text;
}

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_UNICODE_H_
