// A corpus and a run directory stay small, and lose nothing.

#include <cstdint>
#include <string>

#include "gmock/gmock.h"
#include "tests/e2e/findings/fixture.h"

namespace cerebro::test {
namespace {

TEST_F(FindingsTest, RestartsOnASaturatedTargetAddNoFiles) {
  // Its compares can be approached, but in practice not met.
  const std::string program = Program(R"(
    #define ONE(k) if (hash * (2u * (k) + 1) + data[(k) % 4] == 0x9e3779b9u * ((k) + 1)) sink = sink + (k);
    #define FOUR(k) ONE(k) ONE(k + 1) ONE(k + 2) ONE(k + 3))",
                                      R"(
    if (size < 8) return 0;
    uint32_t hash;
    memcpy(&hash, data + 4, 4);
    hash = (hash ^ hash >> 15) * 0x2c1b3c6du;
    hash ^= hash >> 13;
    FOUR(0) FOUR(4) FOUR(8) FOUR(12))");
  int64_t edges = 0;
  for (int seed = 1; seed <= 8; ++seed) {
    edges = LastNumber(Run(program, {"-runs=200000",
                                     "-seed=" + std::to_string(seed), "corpus"})
                           .log,
                       "DONE +cov: ([0-9]+)");
  }
  EXPECT_LE(static_cast<int64_t>(List("corpus").size()), edges);
}

TEST_F(FindingsTest, GivenTimeASeedShrinksToItsLeastForm) {
  Fill("seeds", {std::string(64, 'x')});
  Run(Program("", "if (size >= 60) sink = 1;"),
      {"-runs=200000", "corpus", "seeds"});
  EXPECT_THAT(Contents("corpus"), testing::Contains(SizeIs(60)));
}

TEST_F(FindingsTest, ShrinkingLeavesEveryEdgeOnDisk) {
  const std::string program = Program("", R"(
    if (memchr(data, 'a', size)) sink = 1;
    if (memchr(data, 'b', size)) sink = 2;
    if (memchr(data, 'c', size)) sink = 3;)",
                                      {"-O0"});
  for (int seed = 1; seed <= 20; ++seed) {
    const std::string folder = MakeDir("corpus" + std::to_string(seed));
    const int64_t found = LastNumber(
        Run(program, {"-runs=30000", "-seed=" + std::to_string(seed), folder})
            .log,
        "DONE +cov: ([0-9]+)");
    EXPECT_EQ(LastNumber(Run(program, {"-runs=0", folder}).log,
                         "DONE +cov: ([0-9]+)"),
              found)
        << seed;
  }
}

TEST_F(FindingsTest, PruningDropsFixedFindingsAndSeedsThatAddNothing) {
  Fill("corpus", {"a", "BUG"});
  RunSeeds(Target(), {"-run_dir=run"}, {"ON_BUG=abort"});
  const std::string spare = "run/seeds/" + Sha1Of("a...");
  Write(spare, "a...");
  const Words flags = {"-run_dir=run", "-runs=0"};
  EXPECT_TRUE(Ends(Run(Target(kBare), flags), 0, {"no longer fails"}));
  EXPECT_TRUE(Has(spare));
  EXPECT_THAT(List("run/findings"), SizeIs(1));
  EXPECT_TRUE(Ends(Run(Target(kBare), Join(flags, {"-prune_run_dir=1"})), 0,
                   {"and 1 fixed findings"}));
  EXPECT_FALSE(Has(spare));
  EXPECT_THAT(Contents("run/seeds"), testing::Contains("a"));
  EXPECT_THAT(List("run/findings"), IsEmpty());
}

}  // namespace
}  // namespace cerebro::test
