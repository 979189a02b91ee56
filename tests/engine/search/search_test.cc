#include "engine/search/aiming/byte_roles.h"
#include "engine/search/block_worth.h"
#include "engine/search/evaluator.h"
#include "engine/search/slow_edits.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/exec/fake_target.h"
#include "tests/support/temp_dir.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Change = SearchState::Change;

TEST(LengthLimitTest, GrowsByItsLogarithmAndNeverFalls) {
  LengthLimit limit(/*max=*/12, /*control=*/100);
  EXPECT_EQ(limit.Grow(299), 299U);
  EXPECT_EQ(limit.value(), 4U);
  EXPECT_EQ(limit.Grow(650), 50U);  // Two steps of 3, for 300 runs each.
  EXPECT_EQ(limit.value(), 10U);
  limit.RaiseTo(5);
  EXPECT_EQ(limit.value(), 10U);
  limit.RaiseTo(99);
  EXPECT_EQ(limit.value(), 12U);
  EXPECT_EQ(LengthLimit(12, 0).value(), 12U);
}

TEST(CallEstimateTest, FollowsTheEdgesUnlessTheTimeShowsFarMore) {
  CallEstimate estimate;
  int counts = 0;
  for (int i = 0; i < 3200; ++i) {
    estimate.NoteTime(5000, /*edge_cost=*/100);
    if (!estimate.WantsCount()) continue;
    estimate.NoteCount(299, /*edge_cost=*/100);
    ++counts;
  }
  EXPECT_GT(counts, 32);
  EXPECT_LT(counts, 3200 / 16);
  EXPECT_NEAR(estimate.Calls(50000, 1000), 3000, 1);
  EXPECT_NEAR(estimate.Calls(90000, 1000), 3000, 1);  // That much is noise.
  EXPECT_GT(estimate.Calls(5000000, 1000), 40 * 3000U);
}

SeedRecord Record(std::string input, std::vector<Feature> claims,
                  absl::string_view replaces = "") {
  SeedRecord record;
  record.trace.size = input.size();
  record.input = std::move(input);
  record.claims = std::move(claims);
  if (!replaces.empty()) record.details.replaces = ContentHash(replaces);
  return record;
}

TEST(SearchStateTest, ASeedClaimsOnlyWhatIsUncovered) {
  SearchState state(Options(), "");
  const Feature once = MakeFeature(1, 0), twice = MakeFeature(1, 1),
                other = MakeFeature(2, 0);
  EXPECT_THAT(state.Accept(Record("a", {once})).new_edges, ElementsAre(1));
  EXPECT_EQ(state.Accept(Record("b", {once})).kind, Change::kNone);
  const Change count = state.Accept(Record("c", {once, twice}));
  EXPECT_EQ(count.kind, Change::kAdded);
  EXPECT_THAT(count.new_edges, IsEmpty());
  EXPECT_THAT(state.corpus.seed(count.seed).claims, ElementsAre(twice));
  EXPECT_FALSE(state.coverage.IsCovered(other));
  EXPECT_EQ(state.scheduler.size(), 2U);
}

TEST(SearchStateTest, AReplacementIsSmallerAndHasEveryClaim) {
  SearchState state(Options(), "");
  state.Accept(Record("long", {8, 16}));
  EXPECT_EQ(state.Accept(Record("ab", {8}, "long")).kind, Change::kNone);
  EXPECT_EQ(state.Accept(Record("same", {8, 16}, "long")).kind, Change::kNone);
  EXPECT_EQ(state.Accept(Record("ab", {8, 16}, "other")).kind, Change::kNone);
  EXPECT_EQ(state.Accept(Record("ab", {8, 16}, "long")).kind,
            Change::kReplaced);
  EXPECT_THAT(state.corpus.inputs(), ElementsAre("ab"));
}

// 0 and 1 are the covered sides of a branch whose third side is 2, which leads
// to 3 and to a call. 4 is covered, and has no branch left.
TEST(BlockWorthTest, CoveredSidesShareTheCodeBehindTheUncoveredOne) {
  BlockGraph graph;
  graph.nodes = {{0, {4}, {1, 2}, {}},
                 {1, {4}, {0, 2}, {}},
                 {2, {3, 4}, {0, 1}, {7}},
                 {3, {4}, {4}, {}},
                 {4, {}, {}, {}, /*sanitizer_checks=*/5}};
  const std::vector<bool> is_covered = {true, true, false, false, true};
  const auto below = [](FunctionId id) { return id == 7 ? 10.0 : 0.0; };
  EXPECT_THAT(BlockWorths(graph, is_covered, below, false),
              ElementsAre(6, 6, 0, 0, 0));
  EXPECT_FLOAT_EQ(BlockWorths(graph, is_covered, below, true)[4], 0.5);
}

class RecordingPeers : public Peers {
 public:
  using Peers::Peers;
  void OnSeed(const SeedRecord& record) override {
    seeds.push_back(record.input);
  }

  std::vector<std::string> seeds;
};

class EvaluatorTest : public ::testing::Test {
 protected:
  EvaluatorTest() { state_.length_limit = LengthLimit(100, 0); }

  Find Try(const std::string& mutant, uint32_t focus = 0) {
    return evaluator_.TryPatched(mutant, {{focus, 0, ""}}, "1 Test-");
  }
  void BeginTurnOn(const std::string& seed) {
    ASSERT_TRUE(evaluator_.TrySeed(seed, ""));
    evaluator_.BeginTurn(0);
  }

  const test::TempDir dir_;
  Executor& executor_ = FakeExecutor();
  const Options options_;
  SearchState state_{options_, dir_.path()};
  RecordingPeers peers_{
      {.random_seed = 1,
       .max_runs = static_cast<int64_t>(executor_.runs() + 20),
       .writes_log = false}};
  Evaluator evaluator_{options_, state_, executor_, peers_};
};

TEST_F(EvaluatorTest, KeepsANewInputInTheStateOnDiskAndAmongThePeers) {
  BeginTurnOn("a");
  EXPECT_EQ(Try("aa"), Find::kNothing);
  EXPECT_EQ(Try("ab", 1), Find::kNewEdge);
  EXPECT_EQ(Try("ba"), Find::kNothing);
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("a", "ab"));
  EXPECT_EQ(state_.corpus.seed(1).depth, 1U);
  EXPECT_EQ(state_.corpus.seed(1).focus, 1U);
  EXPECT_THAT(dir_.Contents("."), ElementsAre("ab"));
  EXPECT_THAT(peers_.seeds, ElementsAre("a", "ab"));
}

TEST_F(EvaluatorTest, DescribesOnlyFindsAndTellsANewCountFromANewEdge) {
  BeginTurnOn("a");
  fake_target = [](absl::string_view input) {
    return fake_counters['a'] = input.size(), 0;
  };
  std::vector<Find> described;
  for (const char* mutant : {"x", "xx", "yy"}) {
    evaluator_.Try({mutant, 0},
                   [&](Find find) { return described.push_back(find), ""; });
  }
  EXPECT_THAT(described, ElementsAre(Find::kNewCount));
}

TEST_F(EvaluatorTest,
       ARetiredSeedsEdgeIsClaimedAgainWithNoFileAndNoMoreCoverage) {
  BeginTurnOn("a");
  ASSERT_EQ(Try("ab"), Find::kNewEdge);
  state_.Retire(1);
  EXPECT_EQ(Try("ba"), Find::kNewCount);
  EXPECT_EQ(Try("bb"), Find::kNothing);
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("a", "ab", "ba"));
  EXPECT_THAT(dir_.Contents("."), ElementsAre("ab"));
  EXPECT_EQ(state_.coverage.covered_edges(), 2U);
  EXPECT_EQ(state_.coverage.covered_features(), 2U);
  for (int turn = 0; turn < 20; ++turn)
    EXPECT_NE(state_.scheduler.Next().seed, 1U);
}

TEST_F(EvaluatorTest, ARejectedInputCoversNothing) {
  BeginTurnOn("a");
  fake_target = [](absl::string_view) { return fake_counters['z'] = 1, -1; };
  EXPECT_EQ(Try("z"), Find::kNothing);
  EXPECT_FALSE(state_.coverage.IsEdgeCovered('z'));
}

TEST_F(EvaluatorTest, StopsAtItsShareOfTheRuns) {
  BeginTurnOn("a");
  int tries = 0;
  for (; evaluator_.CanRun(); ++tries) Try("a");
  EXPECT_EQ(tries, 19);
}

TEST_F(EvaluatorTest, AnInnerDeadlineEndsNoLaterThanTheOuter) {
  BeginTurnOn("a");
  {
    const Evaluator::Deadline outer(evaluator_, 0);
    const Evaluator::Deadline inner(evaluator_, 1e12);
    EXPECT_FALSE(evaluator_.CanRun());
  }
  const Evaluator::Deadline far(evaluator_, 1e12);
  EXPECT_TRUE(evaluator_.CanRun());
}

using ReducerTest = EvaluatorTest;

TEST_F(ReducerTest, OnlyTheTurnsLastEqualReplacesTheSeed) {
  BeginTurnOn("aaaabbbb");
  EXPECT_EQ(Try("aaaa"), Find::kNothing);  // It has lost a claim.
  EXPECT_EQ(Try("aabb"), Find::kSmaller);
  EXPECT_EQ(Try("aabbb"), Find::kNothing);
  EXPECT_EQ(Try("ab"), Find::kSmaller);
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("aaaabbbb"));
  evaluator_.EndTurn();
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("ab"));
  EXPECT_THAT(dir_.Contents("."), ElementsAre("ab"));
}

TEST_F(ReducerTest, TheFocusStaysOnItsByte) {
  BeginTurnOn("a");
  ASSERT_EQ(Try("aaaaaaaab", 8), Find::kNewEdge);
  evaluator_.BeginTurn(1);
  ASSERT_EQ(Try("aab"), Find::kSmaller);
  evaluator_.EndTurn();
  EXPECT_EQ(state_.corpus.seed(1).focus, 2U);
  EXPECT_THAT(dir_.Contents("."), ElementsAre("aab"));
}

TEST_F(ReducerTest, AnEqualThatDoesNotRepeatItselfIsDropped) {
  BeginTurnOn("aaaabbbb");
  ASSERT_EQ(Try("ab"), Find::kSmaller);
  fake_target = [](absl::string_view) { return fake_counters['a'] = 1, 0; };
  evaluator_.EndTurn();
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("aaaabbbb"));
}

TEST(SlowEditsTest, OnlyTheByteThatMakesRunsSlowIsSpared) {
  const std::string parent =
      "IMG abcdefghijklmnopqrstuvwxyz 0123456789 ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const auto chances = [&](double slow_time) {
    SlowEdits edits;
    Random random(1);
    std::string mutant;
    for (int run = 0; run < 20000; ++run) {
      mutant = parent;
      mutant[random.Below(parent.size())] = '?';
      if (random.Below(1024) < 1024 * edits.ChanceOf(parent, mutant))
        edits.NoteTime(mutant[8] == '?' ? slow_time : 1);
    }
    std::vector<size_t> spared;
    for (size_t at = 0; at < parent.size(); ++at) {
      (mutant = parent)[at] = '!';
      if (edits.ChanceOf(parent, mutant) < 0.5) spared.push_back(at);
    }
    return spared;
  };
  EXPECT_THAT(chances(5000), ::testing::ElementsAre(8));
  EXPECT_THAT(chances(10), ::testing::IsEmpty());
}

TEST(ByteRolesTest, FindsTheBytesThatSteerAndThoseThatGuard) {
  const std::string input(300, 'a');
  ByteRoles roles;
  int runs = 0;
  roles.Learn(input, [&](const Patch& patch) {
    ++runs;
    return patch.Overlaps({2, 1, ""})     ? ByteRoles::kGuards
           : patch.Overlaps({200, 1, ""}) ? ByteRoles::kSteers
                                          : ByteRoles::kInert;
  });
  EXPECT_LT(runs, 40);
  Random random(1);
  int steering = 0;
  for (int i = 0; i < 100; ++i) steering += roles.Pick(random) == 200;
  EXPECT_GT(steering, 70);
  EXPECT_TRUE(roles.LosesGuard(input, "aab" + input.substr(3)));
  EXPECT_FALSE(roles.LosesGuard(input, "bbb" + input));
}

}  // namespace
}  // namespace cerebro
