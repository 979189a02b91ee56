#include "engine/base/text.h"

#include <utf8cpp/utf8/unchecked.h>

#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace cerebro {

std::string DecodeText(absl::string_view content) {
  std::string converted;
  const bool big_endian = absl::StartsWith(content, "\xFE\xFF");
  if (big_endian || absl::StartsWith(content, "\xFF\xFE")) {
    std::u16string units;
    for (size_t at = 0; at + 2 <= content.size(); at += 2) {
      units += static_cast<char16_t>(
          static_cast<uint8_t>(content[at + big_endian]) |
          static_cast<uint8_t>(content[at + !big_endian]) << 8);
    }
    // The library would read past half a pair at the end.
    while (utf8::internal::is_lead_surrogate(units.back())) units.pop_back();
    utf8::unchecked::utf16to8(units.begin(), units.end(),
                              std::back_inserter(converted));
    content = converted;
  }
  absl::ConsumePrefix(&content, "\xEF\xBB\xBF");
  return std::string(content);
}

std::string NormalizeText(absl::string_view content) {
  return absl::StrReplaceAll(DecodeText(content),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

std::string ReplaceStrayBytes(
    absl::string_view bytes,
    absl::FunctionRef<std::string(unsigned char)> replace) {
  std::string text;
  for (const char* at = bytes.begin();;) {
    const char* stray = utf8::find_invalid(at, bytes.end());
    text.append(at, stray);
    if (stray == bytes.end()) return text;
    text += replace(*stray);
    at = stray + 1;
  }
}

std::string ToUtf8(absl::string_view bytes) {
  return ReplaceStrayBytes(bytes, [](unsigned char byte) {
    std::string character;
    utf8::unchecked::append(byte, std::back_inserter(character));
    return character;
  });
}

std::vector<char*> AsArgv(std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string JsonString(absl::string_view bytes) {
  return nlohmann::json(ToUtf8(bytes)).dump();
}

bool NestsTooDeeply(absl::string_view json) {
  constexpr int kMaxDepth = 100;
  int depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < json.size() && depth <= kMaxDepth; ++i) {
    const char c = json[i];
    is_in_string ^= c == '"';
    i += c == '\\';
    if (!is_in_string) depth += (c == '[' || c == '{') - (c == ']' || c == '}');
  }
  return depth > kMaxDepth;
}

}  // namespace cerebro
