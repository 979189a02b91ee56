#include "url.h"

#include <charconv>

std::string Format(const std::string& host, int port) {
  return host + ":" + std::to_string(port);
}

Url Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  Url url = {std::string(text.substr(0, colon))};
  if (colon != std::string_view::npos) {
    std::from_chars(text.data() + colon + 1, text.data() + text.size(),
                    url.port);
  }
  return url;
}
