#include "engine/search/aiming/byte_roles.h"
#include "engine/search/havoc.h"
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

SeedRecord Record(std::string input, std::vector<Feature> unique_features,
                  absl::string_view replaces = "") {
  SeedRecord record;
  record.trace.size = input.size();
  record.input = std::move(input);
  record.unique_features = std::move(unique_features);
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
  EXPECT_THAT(state.corpus.seed(count.seed).unique_features,
              ElementsAre(twice));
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

TEST(SearchStateTest,
     AnUpdateAddsToTheNotesAndANewCheckReopensStructureInference) {
  SearchState state(Options(), "");
  state.Accept(Record("a", {8}));
  SeedRecord update;
  update.details.describes = ContentHash("a");
  update.metadata.done_stages =
      BitOf(StageId::structure) | BitOf(StageId::trim);
  update.metadata.layout.streams = {{3, Stream::kRaw}};
  EXPECT_EQ(state.Accept(update).kind, Change::kNone);
  const Metadata& metadata = state.corpus.seed(0).metadata;
  EXPECT_EQ(metadata.done_stages, update.metadata.done_stages);
  EXPECT_EQ(metadata.layout.streams.size(), 1U);
  state.Learn(KnownCheck{});
  EXPECT_EQ(metadata.done_stages, BitOf(StageId::trim));
}

class RecordingPeers : public Peers {
 public:
  using Peers::Peers;
  void OnSeed(const SeedRecord& record) override {
    seeds.push_back(record.input);
  }

  std::vector<std::string> seeds;
};

class SliceTest : public ::testing::Test {
 protected:
  SliceTest() { state_.length_limit = LengthLimit(100, 0); }

  static Options Counted() {
    Options options;
    options.runs = 1;
    return options;
  }

  // Returns whether it was run.
  bool Try(const std::string& mutant, uint32_t focus = 0) {
    const auto size = static_cast<uint32_t>(subject_.input.bytes.size());
    const Trace* const trace =
        slice_.Try(subject_, {{0, size, mutant}}, "1 Test-", focus);
    if (trace) reducer_->Offer(*trace);
    return trace != nullptr;
  }

  void Open(SeedId seed) {
    slice_.Begin(1000);
    subject_ = slice_.OpenAny(seed);
    reducer_.emplace(
        Search{options_, state_, slice_, mutants_, peers_, random_}, subject_);
  }

  void BeginOn(const std::string& seed) {
    ASSERT_TRUE(keeper_.TrySeed(seed, ""));
    Open(0);
  }

  const test::TempDir dir_;
  Executor& executor_ = FakeExecutor();
  const Options options_ = Counted();
  SearchState state_{options_, dir_.path()};
  RecordingPeers peers_{
      {.random_seed = 1,
       .max_runs = static_cast<int64_t>(executor_.runs() + 20),
       .writes_log = false}};
  Random random_{1};
  Runner runner_{options_, executor_, state_.coverage, /*is_fuzzing=*/true};
  Keeper keeper_{options_, state_, executor_, runner_, peers_, nullptr};
  MutantSource mutants_{options_,  random_,         state_.sources,
                        executor_, state_.coverage, nullptr};
  Slice slice_{options_, random_, state_, runner_, keeper_, mutants_, peers_};
  Subject subject_ = {};
  std::optional<Reducer> reducer_;
};

TEST_F(SliceTest, KeepsANewInputInTheStateOnDiskAndAmongThePeers) {
  BeginOn("a");
  Try("aa");
  Try("ab", 1);
  Try("ba");
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("a", "ab"));
  EXPECT_EQ(state_.corpus.seed(1).depth, 1U);
  EXPECT_EQ(state_.corpus.seed(1).focus, 1U);
  EXPECT_THAT(dir_.Contents("."), ElementsAre("ab"));
  EXPECT_THAT(peers_.seeds, ElementsAre("a", "ab"));
}

TEST_F(SliceTest, TellsANewCountFromANewEdge) {
  BeginOn("a");
  fake_target = [](absl::string_view input) {
    return fake_counters['a'] = input.size(), 0;
  };
  for (const char* mutant : {"x", "xx", "yy"}) Try(mutant);
  EXPECT_EQ(keeper_.finds(), 1U);
  EXPECT_EQ(keeper_.edges(), 0U);
}

TEST_F(SliceTest, ARejectedInputCoversNothing) {
  BeginOn("a");
  fake_target = [](absl::string_view) { return fake_counters['z'] = 1, -1; };
  EXPECT_TRUE(Try("z"));
  EXPECT_FALSE(state_.coverage.IsEdgeCovered('z'));
}

TEST_F(SliceTest, StopsAtItsShareOfTheRuns) {
  BeginOn("a");
  int tries = 0;
  while (Try("a")) ++tries;
  EXPECT_EQ(tries, 19);
}

TEST_F(SliceTest, EndsAfterItsRunsOrWithTheRunThatPassesItsDeadline) {
  BeginOn("a");
  slice_.Begin(2);
  EXPECT_THAT((std::array{Try("a"), Try("a"), Try("a")}),
              ElementsAre(true, true, false));
  slice_.Begin(10);
  runner_.Count(1000000);
  EXPECT_THAT((std::array{Try("a"), Try("ab")}), ElementsAre(true, false));
  EXPECT_EQ(slice_.Record(subject_), nullptr);
  EXPECT_FALSE(slice_.Probe("a"));
}

using ReducerTest = SliceTest;

TEST_F(ReducerTest, OnlyTheLastEqualReplacesTheSeed) {
  BeginOn("aaaabbbb");
  // The first has lost a unique feature.
  for (const auto& [mutant, parent] : {std::pair("aaaa", "aaaabbbb"),
                                       {"aabb", "aabb"},
                                       {"aabbb", "aabb"},
                                       {"ab", "ab"}}) {
    Try(mutant);
    EXPECT_EQ(subject_.input.bytes, parent);
  }
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("aaaabbbb"));
  reducer_->Finish();
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("ab"));
  EXPECT_THAT(dir_.Contents("."), ElementsAre("ab"));
}

TEST_F(ReducerTest, AGivenSeedKeepsEveryEdge) {
  ASSERT_TRUE(keeper_.TrySeed("a", ""));
  ASSERT_TRUE(keeper_.TrySeed("aabcdefghijkl", dir_.path() + "/given"));
  Open(1);
  Try("bcdefghijkl");
  EXPECT_EQ(subject_.input.bytes, "aabcdefghijkl");
  Try("abcdefghijkl");
  EXPECT_EQ(subject_.input.bytes, "abcdefghijkl");
}

TEST_F(ReducerTest, TheFocusStaysOnItsByte) {
  BeginOn("a");
  Try("aaaaaaaab", 8);
  Open(1);
  Try("aab");
  reducer_->Finish();
  EXPECT_EQ(state_.corpus.seed(1).focus, 2U);
  EXPECT_THAT(dir_.Contents("."), ElementsAre("aab"));
}

TEST_F(ReducerTest, AnEqualThatDoesNotRepeatItselfIsDropped) {
  BeginOn("aaaabbbb");
  Try("ab");
  ASSERT_EQ(subject_.input.bytes, "ab");
  fake_target = [](absl::string_view) { return fake_counters['a'] = 1, 0; };
  reducer_->Finish();
  EXPECT_THAT(state_.corpus.inputs(), ElementsAre("aaaabbbb"));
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
