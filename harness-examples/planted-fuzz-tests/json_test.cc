// A JSON string and back, on valid UTF-8.

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>

#include "cerebro/domains.h"

namespace {

// Writes only ASCII. The planted bug: the second half of a surrogate pair keeps
// nine bits, not ten.
std::string Quote(const std::string& text) {
  std::string json = "\"";
  const auto escape = [&json](unsigned unit) {
    char digits[16];
    snprintf(digits, sizeof(digits), "\\u%04x", unit);
    json += digits;
  };
  for (size_t i = 0; i < text.size();) {
    unsigned code = static_cast<unsigned char>(text[i++]);
    const int more = (code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
    if (more > 0) code &= 0x3FU >> more;
    for (int n = 0; n < more; ++n) code = code << 6 | (text[i++] & 0x3F);
    if (code > 0xFFFF) {
      escape(0xD800 + ((code - 0x10000) >> 10));
      escape(0xDC00 + (code & 0x1FF));
    } else if (code < ' ' || code > '~' || code == '"' || code == '\\') {
      escape(code);
    } else {
      json += static_cast<char>(code);
    }
  }
  return json + "\"";
}

CEREBRO_FUZZ_TEST(Json, RoundTrips, const std::string& text) {
  EXPECT_EQ(nlohmann::json::parse(Quote(text)).get<std::string>(), text);
}
CEREBRO_FUZZ_DOMAINS(Json, RoundTrips, cerebro::Utf8());

}  // namespace
