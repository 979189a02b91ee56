#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>

#include "engine/fleet/member_mirror.h"

namespace cerebro {
namespace {

SeedId AcceptSeed(SearchState& state, std::string input) {
  SeedRecord record;
  record.input = std::move(input);
  record.details.is_pinned = true;
  return state.Accept(std::move(record)).seed;
}

void EndTurn(MemberNotes& notes, const std::string& input, uint32_t runs) {
  notes.turns[notes.turn_count++] = {ContentHash(input), runs, false};
}

TEST(WorkerMemoryTest, ATurnOnASeedThatIsYetToBeAcceptedIsNotLost) {
  const auto created = SearchState::Create(Options(), /*quiet=*/true);
  ASSERT_TRUE(created.ok()) << created.status();
  SearchState& state = **created;
  const auto mailbox = std::make_unique<Mailbox>();
  MemberMirror memory(state, *mailbox);

  EndTurn(mailbox->notes, "early", 10);
  memory.MarkTurns();
  const SeedId early = AcceptSeed(state, "early");
  EndTurn(mailbox->notes, "late", 20);
  memory.ReadTurns();
  EXPECT_EQ(state.scheduler.Runs(early), 10);

  memory.MarkTurns();
  const SeedId late = AcceptSeed(state, "late");
  memory.ReadTurns();
  EXPECT_EQ(state.scheduler.Runs(early), 10);
  EXPECT_EQ(state.scheduler.Runs(late), 20);
}

}  // namespace
}  // namespace cerebro
