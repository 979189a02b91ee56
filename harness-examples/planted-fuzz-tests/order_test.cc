// A protobuf message.

#include <cstdint>

#include "cerebro/protobuf.h"
#include "order.pb.h"

namespace {

// The planted bug: the coupon takes its cents off an order that has fewer.
int64_t Total(const shop::Order& order) {
  int64_t cents = 0;
  for (const shop::Item& item : order.items())
    cents += int64_t{item.cents() % 100000} * (item.count() % 1000);
  if (order.coupon() == "WELCOME" && cents > 0 &&
      order.shipping() == shop::Order::EXPRESS)
    cents -= 500;
  return cents;
}

CEREBRO_FUZZ_TEST(Order, NeverPaysTheCustomer, const shop::Order& order) {
  EXPECT_GE(Total(order), 0);
}

}  // namespace
