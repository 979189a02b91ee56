#include "engine/report/status_line.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

TEST(StatusLineTest, ShowsTheNearerLimitAndFitsTheWidth) {
  const LiveStatus status = {.micros = 75'000'000,
                             .max_seconds = 300,
                             .runs = 600,
                             .max_runs = 1000,
                             .edges = 812,
                             .seeds = 40,
                             .findings = 1};
  EXPECT_EQ(FormatStatus(status, 1'250'000, 9'000'000, 200),
            "[######....] 60% 1m15s | 1.2M runs/s | 812 edges | last find 9s "
            "ago | 1 finding | 40 seeds");
  EXPECT_EQ(
      FormatStatus(status, 52'000, 0, 70),
      "60% 1m15s | 52k runs/s | 812 edges | last find 0s ago | 1 finding");
  EXPECT_EQ(FormatStatus({}, 0, 0, 6), "0s | 0");
}

}  // namespace
}  // namespace cerebro
