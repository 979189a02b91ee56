#include "engine/driver/fleet_memory.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>

namespace cerebro {
namespace {

SeedId AcceptSeed(Campaign& campaign, std::string input) {
  SeedRecord record;
  record.input = std::move(input);
  record.details.is_pinned = true;
  return campaign.Accept(std::move(record)).seed;
}

void EndTurn(FleetNotes& notes, const std::string& input, uint32_t runs) {
  notes.turns[notes.turn_count++] = {ContentHash(input), runs, false};
}

TEST(WorkerMemoryTest, ATurnOnASeedThatIsYetToBeAcceptedIsNotLost) {
  const auto created = Campaign::Create(Options(), /*quiet=*/true);
  ASSERT_TRUE(created.ok()) << created.status();
  Campaign& campaign = **created;
  const auto mailbox = std::make_unique<Mailbox>();
  WorkerMemory memory(campaign, *mailbox);

  EndTurn(mailbox->notes, "early", 10);
  memory.MarkTurns();
  const SeedId early = AcceptSeed(campaign, "early");
  EndTurn(mailbox->notes, "late", 20);
  memory.ReadTurns();
  EXPECT_EQ(campaign.scheduler.Runs(early), 10);

  memory.MarkTurns();
  const SeedId late = AcceptSeed(campaign, "late");
  memory.ReadTurns();
  EXPECT_EQ(campaign.scheduler.Runs(early), 10);
  EXPECT_EQ(campaign.scheduler.Runs(late), 20);
}

}  // namespace
}  // namespace cerebro
