#include "engine/fleet/member_mirror.h"

#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>

namespace cerebro {
namespace {

SeedId AcceptSeed(SearchState& state, std::string input) {
  SeedRecord record;
  record.input = std::move(input);
  record.details.is_pinned = true;
  return state.Accept(std::move(record)).seed;
}

void EndTurn(MemberNotes& notes, const std::string& input, uint32_t runs) {
  notes.turns[notes.turn_count++] = {ContentHash(input), runs, 0};
}

TEST(MemberMirrorTest, ATurnOnASeedThatIsYetToBeAcceptedIsNotLost) {
  SearchState state(Options(), "");
  const auto notes = std::make_unique<MemberNotes>();
  MemberMirror mirror(state, *notes);

  EndTurn(*notes, "early", 10);
  mirror.MarkTurns();
  const SeedId early = AcceptSeed(state, "early");
  EndTurn(*notes, "late", 20);
  mirror.ReadTurns();
  EXPECT_EQ(state.scheduler.Runs(early), 10);

  mirror.MarkTurns();
  const SeedId late = AcceptSeed(state, "late");
  mirror.ReadTurns();
  EXPECT_EQ(state.scheduler.Runs(early), 10);
  EXPECT_EQ(state.scheduler.Runs(late), 20);
}

}  // namespace
}  // namespace cerebro
