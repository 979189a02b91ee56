#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <vector>

#include "analyzer/model/program_model.h"
#include "engine/base/random.h"
#include "engine/schedule/pareto_sorter.h"
#include "engine/schedule/potential_table.h"
#include "engine/schedule/power_schedule.h"
#include "engine/schedule/scheduler.h"
#include "engine/schedule/stride_scheduler.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;

TEST(ComplexityTest, AveragesTheTwoNormalizedMetrics) {
  // CC 1, 3, 5 scales to 0, 0.5, 1, and B 4, 0, 1 to 1, 0, 0.25.
  EXPECT_THAT(
      ComplexityScores({{1, 4}, {3, 0}, {5, 1}}, ComplexityScale::kLinear),
      ElementsAre(DoubleEq(50), DoubleEq(25), DoubleEq(62.5)));
}

TEST(ComplexityTest, IsZeroWhenAllFunctionsAreEqual) {
  EXPECT_THAT(ComplexityScores({{7, 1}, {7, 1}}, ComplexityScale::kLinear),
              ElementsAre(0, 0));
}

TEST(ComplexityTest, OnTheLogScaleOneGiantDoesNotFlattenTheRest) {
  const std::vector<Metrics> metrics = {{1, 0}, {15, 0}, {2047, 0}};
  EXPECT_LT(ComplexityScores(metrics, ComplexityScale::kLinear)[1], 1);
  // (4 - 1) / (11 - 1) doublings, and half of that.
  EXPECT_NEAR(ComplexityScores(metrics, ComplexityScale::kLogarithmic)[1], 15,
              1e-9);
}

// The paper's example. It gives c for A, B, E and F; the rest fit its sums.
TEST(PotentialTableTest, FollowsThePapersWorkedExample) {
  enum : FunctionId { A, B, C, D, E, F, G };
  CallGraph graph;
  for (double complexity : {2, 4, 3, 5, 3, 9, 4}) graph.AddFunction(complexity);
  for (auto [caller, callee] :
       {std::pair(A, B), {A, C}, {B, D}, {B, E}, {D, F}, {D, G}}) {
    graph.AddCall(caller, callee);
  }
  PotentialTable table(graph, {});
  const auto cover = [&](std::initializer_list<FunctionId> trace) {
    for (FunctionId function : trace) table.AddHolder(function);
  };
  // p(A), p(B), p(D), then the potential and the combined score of seed ABE.
  const auto row = [&] {
    return std::vector{
        table.Potential(A), table.Potential(B), table.Potential(D),
        table.Potential(A) + table.Potential(B) + table.Potential(E),
        table.Combined(A) + table.Combined(B) + table.Combined(E)};
  };
  EXPECT_THAT(row(), ElementsAre(5, 6, 6, 11, 20));
  cover({A, B, E});
  EXPECT_THAT(row(), ElementsAre(3, 5, 6, 8, 17));
  cover({A, C});
  cover({A, B, D, F});
  EXPECT_THAT(row(), ElementsAre(0, 1, 2, 1, 10));
  cover({G});
  EXPECT_THAT(row(), ElementsAre(0, 0, 0, 0, 9));
}

// Eq. 4 and 5 as written, with all distances from Floyd and Warshall.
std::vector<double> BruteForcePotentials(const CallGraph& graph,
                                         const std::vector<int>& holders) {
  const size_t size = graph.size();
  std::vector distance(size, std::vector<int>(size, 1000));
  for (FunctionId g = 0; g < size; ++g) {
    for (FunctionId f : graph.Callees(g)) distance[g][f] = 1;
  }
  for (size_t via = 0; via < size; ++via) {
    for (auto& from : distance) {
      for (size_t to = 0; to < size; ++to) {
        from[to] = std::min(from[to], from[via] + distance[via][to]);
      }
    }
  }
  std::vector<double> potentials(size);
  for (size_t g = 0; g < size; ++g) {
    for (size_t f = 0; f < size; ++f) {
      if (f != g && holders[f] == 0) {
        potentials[g] +=
            std::floor(graph.Complexity(f) / std::pow(2, distance[g][f]));
      }
    }
  }
  return potentials;
}

TEST(PotentialTableTest, MatchesBruteForceOnRandomGraphsWithCycles) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    CallGraph graph;
    const size_t size = random.Between(1, 20);
    for (size_t i = 0; i < size; ++i)
      graph.AddFunction(random.Below(1001) / 10.0);
    for (size_t i = random.Below(3 * size); i > 0; --i) {
      graph.AddCall(random.Below(size), random.Below(size));
    }
    PotentialTable table(graph, {});
    std::vector<int> holders(size);
    for (size_t step = 0; step < 2 * size; ++step) {
      const std::vector<double> expected = BruteForcePotentials(graph, holders);
      double total = 0;
      double over_holders = 0;
      for (FunctionId id = 0; id < size; ++id) {
        ASSERT_EQ(table.Potential(id), expected[id]) << "seed " << seed;
        total += expected[id];
        over_holders += holders[id] * (expected[id] + graph.Complexity(id));
      }
      ASSERT_EQ(table.TotalPotential(), total);
      ASSERT_NEAR(table.CombinedOverHolders(), over_holders, 1e-6);
      const FunctionId id = random.Below(size);
      if (holders[id] > 1) {
        table.RemoveHolder(id);
        --holders[id];
      } else {
        table.AddHolder(id);
        ++holders[id];
      }
    }
  }
}

bool Dominates(const Objectives& a, const Objectives& b) {
  const auto no_worse = [](const Objectives& x, const Objectives& y) {
    return x.size <= y.size && x.cost <= y.cost && x.edges >= y.edges &&
           x.brought_new_edge >= y.brought_new_edge &&
           x.complexity >= y.complexity;
  };
  return no_worse(a, b) && !no_worse(b, a);
}

Objectives RandomObjectives(Random& random, uint32_t spread) {
  const auto draw = [&] { return static_cast<uint32_t>(random.Below(spread)); };
  return {draw(), draw(), draw(), random.OneIn(2), draw()};
}

// The paper's algorithm 1 with plain sets, comparing all pairs at each cycle.
struct ReferenceSorter {
  std::vector<Objectives> seeds;
  std::deque<SeedId> frontier;
  std::set<SeedId> waiting, fresh, done;
  std::map<SeedId, int> ranks;
  int queue_rank = -1;

  SeedId Next() {
    if (frontier.empty()) {
      for (SeedId seed : fresh) ranks[seed] = queue_rank + 1;
      waiting.insert(fresh.begin(), fresh.end());
      if (waiting.empty()) {
        fresh = waiting = std::exchange(done, {});
        ranks.clear();
      }
      for (SeedId a : waiting) {
        for (SeedId b : waiting) {
          ranks[b] += (fresh.contains(a) || fresh.contains(b)) &&
                      Dominates(seeds[a], seeds[b]);
        }
      }
      fresh.clear();
      queue_rank = INT32_MAX;
      for (SeedId seed : waiting)
        queue_rank = std::min(queue_rank, ranks[seed]);
      std::copy_if(waiting.begin(), waiting.end(), std::back_inserter(frontier),
                   [this](SeedId seed) { return ranks[seed] == queue_rank; });
      for (SeedId seed : frontier) waiting.erase(seed);
    }
    const SeedId seed = frontier.front();
    frontier.pop_front();
    done.insert(seed);
    return seed;
  }
};

TEST(ParetoSorterTest, MatchesBruteForceAsSeedsAreAddedAndReplaced) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const uint32_t spread = random.Between(2, 9);  // Small, so that ties occur.
    ParetoSorter sorter;
    ReferenceSorter reference;
    for (size_t step = 0; step < 300; ++step) {
      for (int adds = step == 0 ? random.Between(1, 12) : random.OneIn(8);
           adds > 0; --adds) {
        reference.seeds.push_back(RandomObjectives(random, spread));
        reference.fresh.insert(sorter.Add(reference.seeds.back()));
      }
      const SeedId picked = sorter.Next();
      ASSERT_EQ(picked, reference.Next())
          << "seed " << seed << " step " << step;
      ASSERT_EQ(sorter.queue_rank(), reference.queue_rank);
      for (SeedId id : reference.waiting)
        ASSERT_EQ(sorter.Rank(id), reference.ranks[id]);
      const ParetoSorter::QueueSizes queues = sorter.queue_sizes();
      ASSERT_THAT(
          (std::array{queues.frontier, queues.waiting, queues.fresh,
                      queues.done}),
          ElementsAre(reference.frontier.size(), reference.waiting.size(),
                      reference.fresh.size(), reference.done.size()));
      if (random.OneIn(10)) {
        sorter.Update(
            picked, reference.seeds[picked] = RandomObjectives(random, spread));
      }
    }
    EXPECT_GT(sorter.cycle(), 2U);
  }
}

TEST(ParetoSorterTest, RanksALargeCorpusAtFirstAndAfterManyReplacements) {
  for (uint32_t spread : {3, 1000}) {
    Random random(spread);
    ParetoSorter sorter;
    std::vector<Objectives> seeds(600);  // More than two batches of 256.
    for (Objectives& seed : seeds)
      sorter.Add(seed = RandomObjectives(random, spread));
    for (uint32_t cycle : {1, 2}) {
      sorter.Next();
      ASSERT_EQ(sorter.cycle(), cycle);
      for (SeedId id = 0; id < seeds.size(); ++id) {
        ASSERT_EQ(sorter.Rank(id), std::count_if(seeds.begin(), seeds.end(),
                                                 [&](const Objectives& other) {
                                                   return Dominates(other,
                                                                    seeds[id]);
                                                 }));
      }
      for (size_t i = 1; i < seeds.size(); ++i) {
        const SeedId id = sorter.Next();
        sorter.Update(id, seeds[id] = RandomObjectives(random, spread));
      }
    }
  }
}

TEST(PowerScheduleTest, MultipliesAflsFactorsUpToItsCap) {
  uint32_t handicap = 0;
  EXPECT_DOUBLE_EQ(AflScore({}, handicap), 100);
  EXPECT_DOUBLE_EQ(AflScore({11, 0.4, 0}, handicap), 100 * 0.1 * 0.5);
  EXPECT_DOUBLE_EQ(AflScore({0.3, 1.5, 8}, handicap), 100 * 2 * 1.5 * 3);
  EXPECT_DOUBLE_EQ(AflScore({0.1, 4, 26}, handicap), 1600);
}

TEST(PowerScheduleTest, PaysBackTheHandicapTurnByTurn) {
  uint32_t handicap = 6;
  for (double score : {400, 200, 200, 100})
    EXPECT_EQ(AflScore({}, handicap), score);
}

TEST(PowerScheduleTest, KeepsEnergyWithinBoundsAndTakesZeroOverZeroAsOne) {
  EXPECT_EQ(PotentialFactor(3, 0, 0), 3);
  EXPECT_EQ(PotentialFactor(2, 30, 20), 3);
  EXPECT_EQ(EnergyForScore(100), 256U);
  EXPECT_EQ(EnergyForScore(0), kMinEnergy);
  EXPECT_EQ(EnergyForScore(1e30), kMaxEnergy);
}

// 0 calls 1 and 2, and 2 calls 3. On the paper's scale c is 0, 20, 20, 100.
ProgramModel ForkedProgram() {
  ProgramModel program;
  for (double metric : {1, 3, 3, 11}) {
    ProgramFunction& function = program.functions.emplace_back();
    function.cyclomatic = function.halstead_bugs = metric;
    function.edge_count = 1;
  }
  program.functions[0].callees = {1, 2};
  program.functions[2].callees = {3};
  return program;
}

SeedId AddSeed(Scheduler& scheduler, FunctionId last, uint32_t size = 10) {
  return scheduler.Add({size, 100, 5, {0, last}}, {{last, last, true}}, 0);
}

// Two seeds that differ only in that the second is next to function 3.
std::array<uint32_t, 2> EnergiesOfTwins(const Scheduler::Options& options) {
  Scheduler scheduler(options);
  scheduler.SetProgram(ForkedProgram());
  AddSeed(scheduler, 1);
  AddSeed(scheduler, 2);
  return {scheduler.Next().energy, scheduler.Next().energy};
}

TEST(SchedulerTest, GivesEnergyByEquation11) {
  // p(0) = 25 and p(2) = 50, so the scores are 45 and 95, with a mean of 70.
  for (Schedule schedule : {Schedule::kPotential, Schedule::kPaper}) {
    EXPECT_THAT(EnergiesOfTwins({schedule, 1}),
                ElementsAre(256 * 45 / 70, 256 * 95 / 70));
    EXPECT_THAT(EnergiesOfTwins({schedule, 2}),
                ElementsAre(512 * 45 / 70, 512 * 95 / 70));
  }
  for (Schedule schedule : {Schedule::kBase, Schedule::kMoo}) {
    EXPECT_THAT(EnergiesOfTwins({schedule, 2}), ElementsAre(256, 256));
  }
}

TEST(SchedulerTest, TheDefaultAlsoFavoursTheSeedNextToUncoveredCode) {
  const auto [far, near] = EnergiesOfTwins({});
  EXPECT_GT(near, far * 3 / 2);
}

TEST(SchedulerTest, TheDefaultDecaysAFrontierThatRunsKeepReaching) {
  Scheduler scheduler({});
  scheduler.SetProgram(ForkedProgram());
  AddSeed(scheduler, 1);
  AddSeed(scheduler, 2);
  for (int i = 0; i < 100000; ++i) scheduler.NoteSampledHit(2);
  const uint32_t far = scheduler.Next().energy;
  EXPECT_LT(scheduler.Next().energy, far);
}

TEST(SchedulerTest, TheDefaultGivesADominatedSeedAShorterTurn) {
  Scheduler scheduler({});
  scheduler.SetProgram(ForkedProgram());
  // They differ only in size, which has no other bearing on energy.
  for (uint32_t size = 1; size <= 20; ++size) AddSeed(scheduler, 1, size);
  std::array<uint32_t, 20> energies = {};
  for (int turn = 0; turn < 40; ++turn) {
    const Turn next = scheduler.Next();
    energies.at(next.seed) = next.energy;
  }
  EXPECT_GT(energies.front(), energies.back() * 3 / 2);
}

TEST(SchedulerTest, OnlyTheSortingSchedulesPutADominatedSeedLast) {
  for (Schedule schedule :
       {Schedule::kBase, Schedule::kMoo, Schedule::kPotential, Schedule::kPaper,
        Schedule::kCerebro}) {
    Scheduler scheduler({schedule, 1});
    scheduler.SetProgram(ForkedProgram());
    const SeedId large = AddSeed(scheduler, 1, /*size=*/99);
    const SeedId small = AddSeed(scheduler, 2, /*size=*/10);
    const bool sorts =
        schedule != Schedule::kBase && schedule != Schedule::kPotential;
    EXPECT_EQ(scheduler.Next().seed, sorts ? small : large);
  }
}

TEST(SchedulerTest, FuzzesEachSeedOnceACycle) {
  for (Schedule schedule :
       {Schedule::kBase, Schedule::kMoo, Schedule::kPotential, Schedule::kPaper,
        Schedule::kCerebro}) {
    Random random(7);
    Scheduler scheduler({schedule, 1});
    scheduler.SetProgram(ForkedProgram());
    std::vector<int> turns;
    uint32_t cycle = 1;
    for (int step = 0; step < 2000; ++step) {
      if (step == 0 || random.OneIn(20)) {
        const Objectives drawn = RandomObjectives(random, 50);
        // A costly seed would save up for its turn.
        scheduler.Add({drawn.size, 50 + drawn.cost, drawn.edges, {0}},
                      {{0, 0, false}}, 0);
        turns.push_back(0);
      }
      const SeedId seed = scheduler.Next().seed;
      if (scheduler.cycle() != cycle) {
        ASSERT_THAT(turns, ::testing::Each(1)) << "cycle " << cycle;
        turns.assign(turns.size(), 0);
        ++cycle;
      }
      ++turns[seed];
    }
    EXPECT_GT(cycle, 10U);
  }
}

TEST(SchedulerTest, TheDefaultFuzzesANewEdgeAtOnceAndAgainInItsCycle) {
  Scheduler scheduler({});
  scheduler.SetProgram(ForkedProgram());
  AddSeed(scheduler, 1);
  AddSeed(scheduler, 2);
  ASSERT_EQ(scheduler.Next().seed, 0U);
  AddSeed(scheduler, 3);
  for (SeedId expected : {2, 1, 2}) EXPECT_EQ(scheduler.Next().seed, expected);
  EXPECT_EQ(scheduler.cycle(), 1U);
}

TEST(SchedulerTest, ScoresOldSeedsAgainWhenTheProgramGrows) {
  Scheduler scheduler({Schedule::kPaper, 1});
  const SeedId seed = AddSeed(scheduler, 2);
  EXPECT_EQ(scheduler.Report(seed).potential, 0);
  scheduler.SetProgram(ForkedProgram());
  EXPECT_EQ(scheduler.Report(seed).potential, 10 + 25 + 50);
}

TEST(FunctionSetTest, GivesBackWhatItWasGivenBelowTheLimit) {
  const std::vector<FunctionId> functions = {0,   1,     127,       128,
                                             300, 70000, 4000000000};
  std::vector<FunctionId> all;
  FunctionSet(functions).ForEach(kNoFunction,
                                 [&](FunctionId id) { all.push_back(id); });
  EXPECT_EQ(all, functions);
  all.clear();
  FunctionSet(functions).ForEach(300,
                                 [&](FunctionId id) { all.push_back(id); });
  EXPECT_THAT(all, ElementsAre(0, 1, 127, 128));
}

// The turns of eight equal seeds. `overdraft` is asked for those of the first.
std::array<int, 8> Turns(
    absl::FunctionRef<double(const Turn&, int)> overdraft) {
  Scheduler scheduler({});
  for (uint32_t edge = 0; edge < 8; ++edge)
    scheduler.Add({10, 100, 5, {}}, {{edge, kNoFunction, true}}, 0);
  std::array<int, 8> turns = {};
  for (int i = 0; i < 20000; ++i) {
    const Turn turn = scheduler.Next();
    if (turn.seed == 0) scheduler.Overdraw(0, overdraft(turn, turns[0]));
    ++turns[turn.seed];
  }
  return turns;
}

TEST(DebtTest, ASeedWhoseMutantsAreSlowGetsItsTimeInFewerTurns) {
  const auto turns = Turns([](const Turn&, int) { return 99 * 64 * 100.0; });
  EXPECT_NEAR(turns[0], turns[1] / 100.0, 5);
}

TEST(DebtTest, OnePauseCostsASeedAFewTurns) {
  const auto turns =
      Turns([](const Turn&, int done) { return done == 0 ? 1e9 : 0; });
  EXPECT_NEAR(turns[0], turns[1], 10);
}

// The part of the time that the first of two arms gets. Its slices are long.
double PartOfFirst(double floor, std::array<double, 2> priors,
                   std::array<double, 2> rates) {
  StrideScheduler shares(2);
  shares.arms[0].floor = floor;
  for (int i = 0; i < 20000; ++i) {
    const size_t arm = shares.Next([&](size_t it) { return priors[it]; }, 100);
    const double time = arm == 0 ? 30 : 1;
    shares.Charge(arm, time, rates[arm] * time);
  }
  return shares.arms[0].time / (shares.arms[0].time + shares.arms[1].time);
}

TEST(StrideSchedulerTest, TimeFollowsThePriorsAndWithinBoundsTheRewards) {
  EXPECT_NEAR(PartOfFirst(0.25, {1, 3}, {0, 0}), 0.25, 0.01);
  EXPECT_NEAR(PartOfFirst(0.25, {1, 3}, {1, 1}), 0.25, 0.01);
  EXPECT_NEAR(PartOfFirst(0.25, {1, 3}, {0, 1}), 0.25 / (0.25 + 3 * 1.07),
              0.01);
  EXPECT_NEAR(PartOfFirst(0.25, {1, 96}, {1, 0}), 0.04, 0.005);
  EXPECT_EQ(PartOfFirst(0.25, {0, 1}, {1, 0}), 0);
}

TEST(StrideSchedulerTest, AnIdleArmIsOwedOnlySoMuch) {
  StrideScheduler shares(2);
  const auto step = [&](bool has_work) {
    const size_t arm =
        shares.Next([&](size_t it) { return it == 1 || has_work; }, 100);
    shares.Charge(arm, 1);
    return arm;
  };
  step(true);
  for (int i = 0; i < 5000; ++i) step(false);
  int in_a_row = 0;
  while (step(true) == 0) ++in_a_row;
  EXPECT_NEAR(in_a_row, 100, 2);
}

}  // namespace
}  // namespace cerebro
