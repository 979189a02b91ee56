#ifndef CEREBRO_TESTS_ENGINE_EXEC_FAKE_TARGET_H_
#define CEREBRO_TESTS_ENGINE_EXEC_FAKE_TARGET_H_

#include <cstdint>
#include <functional>

#include "absl/strings/string_view.h"
#include "engine/exec/executor.h"
#include "engine/process/launcher.h"

extern "C" void __sanitizer_cov_8bit_counters_init(uint8_t*, uint8_t*);

namespace cerebro {

inline uint8_t fake_counters[256];
// What the target does with an input. By default, each byte hits its counter.
inline std::function<int(absl::string_view)> fake_target;

// The executor of this process, with the default target.
inline Executor& FakeExecutor() {
  static Executor* const executor = [] {
    __sanitizer_cov_8bit_counters_init(std::begin(fake_counters),
                                       std::end(fake_counters));
    Channel& channel =
        (new ChannelMemory(*ChannelMemory::Create(false)))->channel();
    auto* made = new Executor(
        [](const uint8_t* data, size_t size) {
          return fake_target({reinterpret_cast<const char*>(data), size});
        },
        channel, {});
    // Ahead of the engine's handler, which would report the test's own exit.
    atexit([] { FakeExecutor().channel().phase = Phase::kFinished; });
    return made;
  }();
  fake_target = [](absl::string_view input) {
    for (uint8_t byte : input) fake_counters[byte] = 1;
    return 0;
  };
  return *executor;
}

}  // namespace cerebro

#endif  // CEREBRO_TESTS_ENGINE_EXEC_FAKE_TARGET_H_
