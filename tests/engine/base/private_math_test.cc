#include <cmath>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

// The build gives private_math.cc's functions these names, beside libm's.
extern "C" {
double own_log(double), own_log2(double), own_log1p(double), own_exp(double);
double own_pow(double, double), own_floor(double), own_round(double);
long own_lround(double);
}

namespace cerebro {
namespace {

TEST(PrivateMathTest, AgreesWithLibmOverTheSchedulersRange) {
  for (int step = -200; step <= 200; ++step) {
    const double x = std::pow(1.13, step);
    EXPECT_NEAR(own_log(x), std::log(x), 1e-12) << x;
    EXPECT_NEAR(own_log2(x), std::log2(x), 1e-12) << x;
    EXPECT_NEAR(own_log1p(x), std::log1p(x), 1e-12) << x;
    EXPECT_NEAR(own_pow(x, -0.8) / std::pow(x, -0.8), 1, 1e-12) << x;
    EXPECT_NEAR(own_exp(step / 3.0) / std::exp(step / 3.0), 1, 1e-12) << step;
  }
}

TEST(PrivateMathTest, HandlesZeroAndNegativeNumbers) {
  EXPECT_EQ(own_log(1), 0);
  EXPECT_EQ(own_exp(-1000), 0);
  EXPECT_EQ(own_pow(0, 2), 0);
  EXPECT_EQ(own_floor(-1.5), -2);
  EXPECT_EQ(own_floor(3), 3);
  EXPECT_EQ(own_floor(0x1p63), 0x1p63);
  EXPECT_EQ(own_floor(-1e300), -1e300);
  EXPECT_EQ(own_round(-1.6), -2);
  EXPECT_EQ(own_round(1e300), 1e300);
  EXPECT_EQ(own_lround(2.5), 3);
  EXPECT_EQ(own_lround(-2.5), -3);
}

}  // namespace
}  // namespace cerebro
