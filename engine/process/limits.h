#ifndef CEREBRO_ENGINE_PROCESS_LIMITS_H_
#define CEREBRO_ENGINE_PROCESS_LIMITS_H_

#include <cstdint>

namespace cerebro {

// 0 turns a limit off.
struct Limits {
  int64_t timeout_seconds = 0;
  int64_t slow_unit_seconds = 0;
  int64_t rss_mb = 0;
  int64_t malloc_mb = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_PROCESS_LIMITS_H_
