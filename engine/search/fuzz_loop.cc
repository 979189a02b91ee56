#include "engine/search/fuzz_loop.h"

#include <algorithm>

#include "engine/base/status_macros.h"
#include "engine/search/seed_loader.h"

namespace cerebro {
namespace {

using Stages = std::vector<std::unique_ptr<Stage>>;

void TakeTurn(const Search& search, const Stages& stages) {
  const Turn turn = search.state.scheduler.Next();
  const uint64_t first_run = search.evaluator.runs();
  search.evaluator.BeginTurn(turn.seed);
  search.BeginMutants();
  for (const auto& stage : stages) stage->Run(turn);
  search.evaluator.EndTurn();

  const uint64_t runs = search.evaluator.runs() - first_run;
  search.state.scheduler.NoteRuns(turn.seed, runs);
  for (const auto& stage : stages) stage->OnTurnEnd(turn, runs);
  search.peers.OnTurnEnd(runs, search.state);
}

}  // namespace

absl::Status RunFuzzLoop(const Options& options, SearchState& state,
                         Executor& executor, Peers& peers,
                         const InputFormat* format) {
  Random random(peers.part.random_seed);
  Evaluator evaluator(options, state, executor, peers);
  const auto mutants = MakeMutantSource(
      {options, random, state.sources, executor, state.coverage, format});
  const Search search = {options, state, evaluator, *mutants, peers, random};
  Stages stages;
#define CEREBRO_ADD(make) stages.push_back(make(search));
  CEREBRO_FOR_EACH_STAGE(CEREBRO_ADD)
#undef CEREBRO_ADD

  state.length_limit.Cap(executor.channel().inputs.capacity());
  SeedLoader loader(search, executor.channel());
  CEREBRO_RETURN_IF_ERROR(loader.Load());
  evaluator.LogEvent("INITED");
  for (uint64_t last_growth_run = 0; evaluator.CanRun();) {
    TakeTurn(search, stages);
    evaluator.LogSchedule(/*always=*/false);
    const uint64_t fruitless =
        evaluator.runs() - std::max(last_growth_run, evaluator.last_find_run());
    last_growth_run = evaluator.runs() - state.length_limit.Grow(fruitless);
    loader.ReloadIfDue();
  }
  if ((executor.channel().attention & kStopRequested) == 0) {
    evaluator.LogSchedule(/*always=*/true);
    evaluator.LogEvent("DONE");
  }
  return absl::OkStatus();
}

}  // namespace cerebro
