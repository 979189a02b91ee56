#ifndef CEREBRO_BENCH_HARNESS_TYPED_PROPERTIES_H_
#define CEREBRO_BENCH_HARNESS_TYPED_PROPERTIES_H_

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

// Small and true properties, for bench/typed.

inline bool RunLengthsRoundTrip(const std::string& text) {
  std::string packed;
  for (size_t at = 0, run = 0; at < text.size(); at += run) {
    run = 1;
    while (at + run < text.size() && text[at + run] == text[at] && run < 255)
      ++run;
    packed += {static_cast<char>(run), text[at]};
  }
  std::string plain;
  for (size_t at = 0; at < packed.size(); at += 2)
    plain.append(static_cast<uint8_t>(packed[at]), packed[at + 1]);
  return plain == text;
}

inline bool PortRoundTrips(const std::string& host, int port) {
  const std::string address = host + ":" + std::to_string(port);
  return strtol(&address[address.rfind(':') + 1], nullptr, 10) == port;
}

inline bool Sorts(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return std::is_sorted(numbers.begin(), numbers.end());
}

#endif  // CEREBRO_BENCH_HARNESS_TYPED_PROPERTIES_H_
