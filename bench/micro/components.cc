// The scan, the sorter and the mutators, each by itself.

#include <string>
#include <vector>

#include "benchmark/benchmark.h"
#include "engine/base/random.h"
#include "engine/feedback/counter_scan.h"
#include "engine/mutate/mutator.h"
#include "engine/schedule/pareto_sorter.h"

namespace cerebro {
namespace {

// A run sets 1,000 counters, in clusters as functions do.
void Scan(benchmark::State& state, ScanFunction scan) {
  const size_t size = state.range(0);
  const size_t blocks = size / kScanBlockSize + 3;
  std::vector<uint8_t> counters(size + 2 * kScanBlockSize);
  const std::vector<uint8_t> seen(counters.size(), 0xFF);
  std::vector<int32_t> indices(blocks);
  std::vector<uint8_t> buckets(blocks * kScanBlockSize);
  const CounterRegion region = {&counters[kScanBlockSize], size,
                                &seen[kScanBlockSize], 0};
  Random random(1);
  std::vector<size_t> hit;
  for (int function = 0; function < 100; ++function) {
    const size_t first = random.Below(size - 32);
    for (int edge = 0; edge < 10; ++edge)
      hit.push_back(first + random.Below(32));
  }
  while (state.KeepRunning()) {
    for (size_t index : hit) ++region.counters[index];
    HitBlocks hits = {indices.data(), buckets.data(), 0};
    benchmark::DoNotOptimize(scan(region, kHitCountBuckets, hits));
  }
}
BENCHMARK_CAPTURE(Scan, Scalar, ScanScalar)
    ->Arg(4000)
    ->Arg(40000)
    ->Arg(1000000);
BENCHMARK_CAPTURE(Scan, Fastest, FastestScan())
    ->Arg(4000)
    ->Arg(40000)
    ->Arg(1000000);

Objectives RandomObjectives(Random& random) {
  const auto draw = [&random] {
    return static_cast<uint32_t>(random.Below(5000));
  };
  return {draw(), draw(), draw(), random.OneIn(3), draw()};
}

ParetoSorter SorterOf(size_t seeds, Random& random) {
  ParetoSorter sorter;
  while (sorter.size() < seeds) sorter.Add(RandomObjectives(random));
  sorter.Next();
  return sorter;
}

void SorterLoad(benchmark::State& state) {
  Random random(1);
  while (state.KeepRunning())
    benchmark::DoNotOptimize(SorterOf(state.range(0), random));
}
BENCHMARK(SorterLoad)->Arg(1000)->Arg(100000)->Unit(benchmark::kMillisecond);

void SorterNext(benchmark::State& state) {
  Random random(1);
  ParetoSorter sorter = SorterOf(state.range(0), random);
  while (state.KeepRunning()) benchmark::DoNotOptimize(sorter.Next());
}
BENCHMARK(SorterNext)->Arg(1000)->Arg(100000);

// The sorter grows a little, and the new seed is compared with all others.
void SorterAdd(benchmark::State& state) {
  Random random(1);
  ParetoSorter sorter = SorterOf(state.range(0), random);
  while (state.KeepRunning()) {
    sorter.Add(RandomObjectives(random));
    while (sorter.queue_sizes().fresh > 0) sorter.Next();
  }
}
BENCHMARK(SorterAdd)->Arg(1000)->Arg(100000)->Iterations(200);

void SorterUpdate(benchmark::State& state) {
  Random random(1);
  ParetoSorter sorter = SorterOf(state.range(0), random);
  while (state.KeepRunning())
    sorter.Update(sorter.Next(), RandomObjectives(random));
}
BENCHMARK(SorterUpdate)->Arg(1000)->Arg(100000);

void Mutate(benchmark::State& state, const std::string& unit) {
  std::vector<std::string> seeds(1);
  while (seeds[0].size() < static_cast<size_t>(state.range(0)))
    seeds[0] += unit;
  Random random(1);
  EditSources sources;
  sources.donors = &seeds;
  sources.vocabulary.AddImageString("insert into values from where");
  Mutator mutator({}, random, sources);
  mutator.BeginTurn(seeds[0], Edit::kNoFocus);
  std::string buffer(2 * seeds[0].size(), '\0');
  while (state.KeepRunning()) {
    const size_t size = seeds[0].copy(buffer.data(), buffer.size());
    benchmark::DoNotOptimize(mutator.Mutate(
        reinterpret_cast<uint8_t*>(buffer.data()), size, buffer.size()));
  }
}
BENCHMARK_CAPTURE(Mutate, Binary, "\x01\x80\xFF\x10")->Arg(64)->Arg(4096);
BENCHMARK_CAPTURE(Mutate, Text, "select f(a, 12) + 'b';")->Arg(64)->Arg(4096);

}  // namespace
}  // namespace cerebro
