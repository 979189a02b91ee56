#include "engine/fleet/seed_exchange.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;

TEST(SeedExchangeTest, TheSupervisorGetsEveryRecordThoughTheRingWraps) {
  SeedExchange exchange = *SeedExchange::Create(2, /*survives_exec=*/false);
  uint32_t received = 0;
  const auto input = [](uint32_t number) {
    return std::string(300001, static_cast<char>(number));
  };
  const auto receive = [&] {
    exchange.ReceiveAsSupervisor([&](SeedRecord& record) {
      EXPECT_TRUE(record.input == input(received));
      EXPECT_THAT(record.unique_features, ElementsAre(received));
      EXPECT_THAT(record.trace.functions, ElementsAre(1, 2));
      ++received;
    });
  };
  const uint32_t count = 3 * SeedExchange::kRingSize / input(0).size();
  for (uint32_t number = 0; number < count; ++number) {
    SeedRecord record;
    record.input = input(number);
    record.unique_features = {number};
    record.trace.functions = {1, 2};
    exchange.Publish(1, record, receive);
  }
  receive();
  EXPECT_EQ(received, count);
}

TEST(SeedExchangeTest, AnUpdateArrivesWhole) {
  SeedExchange exchange = *SeedExchange::Create(2, /*survives_exec=*/false);
  SeedRecord update;
  update.details.describes = 7;
  update.metadata.done_stages = 5;
  update.metadata.layout.streams = {{9, Stream::kGzip}};
  update.checks = {{42, 1, {NumberForm::kBigEndian, 4}, false}};
  update.tokens = {{"IHDR", Dictionary::kCompared}, {"", Dictionary::kCode}};
  exchange.Publish(1, update, [] {});
  std::vector<SeedRecord> received;
  exchange.ReceiveAsWorker(0, [&](SeedRecord& it) { received.push_back(it); });
  ASSERT_EQ(received.size(), 1U);
  EXPECT_EQ(received[0].metadata.done_stages, 5U);
  EXPECT_EQ(received[0].metadata.layout.streams.at(0).begin, 9U);
  EXPECT_EQ(received[0].checks, update.checks);
  EXPECT_EQ(received[0].tokens.at(0).bytes, "IHDR");
  EXPECT_EQ(received[0].tokens.at(1).source, Dictionary::kCode);
}

}  // namespace
}  // namespace cerebro
