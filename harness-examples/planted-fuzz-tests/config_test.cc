// A nested configuration, with no glue at all.

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cerebro/fuzz_test.h"

namespace {

enum class Protocol { kHttp = 80, kHttps = 443, kAdmin = 9443 };

struct Tls {
  std::string certificate;
  bool verifies_peers;
};

struct Listener {
  Protocol protocol;
  std::optional<Tls> tls;
};

struct Config {
  std::string name;
  std::vector<Listener> listeners;
  std::map<std::string, int> limits;
  std::chrono::milliseconds timeout;
  double sampling;
};

// The planted bug: with no limit on bodies, an admin listener loses its TLS.
Config Normalize(Config config) {
  const auto body = config.limits.find("body");
  for (Listener& listener : config.listeners) {
    if (listener.protocol == Protocol::kAdmin && body != config.limits.end() &&
        body->second < 0 && config.timeout > std::chrono::seconds(30))
      listener = {listener.protocol, std::nullopt};
  }
  return config;
}

CEREBRO_FUZZ_TEST(Config, KeepsTls, const Config& config) {
  const Config normal = Normalize(config);
  for (size_t i = 0; i < config.listeners.size(); ++i) {
    EXPECT_EQ(normal.listeners[i].tls.has_value(),
              config.listeners[i].tls.has_value());
  }
}

}  // namespace
