// A fuzz test with a result, which depends on ROUNDING.

#include <cerebro/fuzz_test.h>
#include <cerebro/observe.h>

#include <string>

#ifndef ROUNDING
#define ROUNDING 0
#endif

CEREBRO_FUZZ_TEST(Observed, Half, short number) {
  const std::string half = "half " + std::to_string((number + ROUNDING) / 2);
  CerebroObserve(half.data(), half.size());
}
