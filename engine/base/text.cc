#include "engine/base/text.h"

#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace cerebro {
namespace {

void AppendUtf8(uint32_t code, std::string& text) {
  constexpr uint8_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  text.push_back(kLeads[trailing] | code >> (6 * trailing));
  while (trailing-- > 0) text.push_back(0x80 | (code >> (6 * trailing) & 0x3F));
}

std::string FromUtf16(absl::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> uint32_t {
    return static_cast<uint8_t>(bytes[at + big_endian]) |
           static_cast<uint8_t>(bytes[at + !big_endian]) << 8;
  };
  std::string text;
  for (size_t at = 0; at + 2 <= bytes.size(); at += 2) {
    uint32_t code = unit(at);
    if (code >> 10 == 0xD800 >> 10 && at + 4 <= bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    AppendUtf8(code, text);
  }
  return text;
}

}  // namespace

std::string NormalizeText(absl::string_view content) {
  std::string converted;
  const bool big_endian = absl::StartsWith(content, "\xFE\xFF");
  if (big_endian || absl::StartsWith(content, "\xFF\xFE")) {
    content = converted = FromUtf16(content, big_endian);
  }
  absl::ConsumePrefix(&content, "\xEF\xBB\xBF");
  return absl::StrReplaceAll(content, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace cerebro
