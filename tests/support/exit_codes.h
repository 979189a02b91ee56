#ifndef CEREBRO_TESTS_SUPPORT_EXIT_CODES_H_
#define CEREBRO_TESTS_SUPPORT_EXIT_CODES_H_

namespace cerebro::test {

// What users rely on, so spelled out here and not taken from the engine.
inline constexpr int kCrashExit = 77;
inline constexpr int kTimeoutExit = 70;
inline constexpr int kOomExit = 71;
inline constexpr int kInterruptExit = 72;
inline constexpr int kEngineExit = 73;
inline constexpr int kSanitizerExit = 1;
inline constexpr int kMistakeExit = 1;

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_EXIT_CODES_H_
