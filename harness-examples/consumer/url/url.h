#ifndef URL_H_
#define URL_H_

#include <string>
#include <string_view>

struct Url {
  std::string host;
  int port = 0;
};

// Returns "host:port".
std::string Format(const std::string& host, int port);

// The port is 0 if the text has none.
Url Parse(std::string_view text);

#endif  // URL_H_
