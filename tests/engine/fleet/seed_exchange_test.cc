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
      EXPECT_THAT(record.claims, ElementsAre(received));
      EXPECT_THAT(record.trace.functions, ElementsAre(1, 2));
      ++received;
    });
  };
  const uint32_t count = 3 * SeedExchange::kRingSize / input(0).size();
  for (uint32_t number = 0; number < count; ++number) {
    SeedRecord record;
    record.input = input(number);
    record.claims = {number};
    record.trace.functions = {1, 2};
    exchange.Publish(1, record, receive);
  }
  receive();
  EXPECT_EQ(received, count);
}

TEST(SeedExchangeTest, ALessonArrivesWhole) {
  SeedExchange exchange = *SeedExchange::Create(2, /*survives_exec=*/false);
  SeedRecord lesson;
  lesson.details.teaches = 7;
  lesson.notes.studied_by = 5;
  lesson.notes.layout.streams = {{9, Stream::kGzip}};
  lesson.checks = {{42, 1, {NumberForm::kBigEndian, 4}, false}};
  lesson.tokens = {{"IHDR", Vocabulary::kCompared}, {"", Vocabulary::kCode}};
  exchange.Publish(1, lesson, [] {});
  std::vector<SeedRecord> received;
  exchange.ReceiveAsWorker(0, [&](SeedRecord& it) { received.push_back(it); });
  ASSERT_EQ(received.size(), 1U);
  EXPECT_EQ(received[0].notes.studied_by, 5U);
  EXPECT_EQ(received[0].notes.layout.streams.at(0).begin, 9U);
  EXPECT_EQ(received[0].checks, lesson.checks);
  EXPECT_EQ(received[0].tokens.at(0).bytes, "IHDR");
  EXPECT_EQ(received[0].tokens.at(1).source, Vocabulary::kCode);
}

}  // namespace
}  // namespace cerebro
