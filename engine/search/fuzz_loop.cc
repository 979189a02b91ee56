#include "engine/search/fuzz_loop.h"

#include <algorithm>

#include "engine/base/status_macros.h"
#include "engine/exec/crash_handlers.h"
#include "engine/search/aiming/aimer.h"
#include "engine/search/seed_loader.h"
#include "engine/search/stage_meter.h"

namespace cerebro {
namespace {

using Stages = std::vector<std::unique_ptr<Stage>>;

// The stages, then the runs of the seeds, and all that lies between the stages.
#define CEREBRO_NAME(name, make) #name,
constexpr absl::string_view kAccounts[] = {
    CEREBRO_FOR_EACH_STAGE(CEREBRO_NAME) "load", "schedule"};
#undef CEREBRO_NAME
constexpr size_t kLoadAccount = std::size(kAccounts) - 2;
constexpr size_t kScheduleAccount = std::size(kAccounts) - 1;
static_assert(std::size(kAccounts) <= StageCounts().size());

// Plain text has stages of its own, so that it has its own budgets and goals.
struct Crew {
  Stages for_seeds;
  Stages for_streams;
  StageMeter meter;
};

void VisitStream(const Search& search, Crew& crew, Visit visit) {
  Evaluator& evaluator = search.evaluator;
  const Parent& parent = evaluator.subject();
  const size_t count = parent.layout.streams.size();
  if (count == 0 || !evaluator.CanRun()) return;
  visit.stream = search.random.Below(count);
  visit.max_energy = visit.energy = std::max(1U, visit.energy / 2);
  const std::optional<Envelope> envelope = Envelope::Open(
      parent, parent.layout.streams[visit.stream], evaluator.mender().codec);
  if (!envelope) return;
  std::vector<Corpus::Study>& studies =
      search.state.corpus.seed(visit.seed).streams;
  studies.resize(std::max(studies.size(), count));
  Parent plain = {envelope->plain(), Edit::kNoFocus, {}};
  const Evaluator::Detour detour(evaluator, plain, &*envelope);
  for (size_t i = 0; i < crew.for_streams.size(); ++i) {
    Stage& stage = *crew.for_streams[i];
    if (!visit.is_thorough && !stage.serves_aim()) continue;
    plain.layout =
        search.state.corpus.seed(visit.seed).streams[visit.stream].layout;
    plain.layout.Prune(plain.bytes);
    search.BeginMutants();
    stage.Run(visit);
    crew.meter.Charge(i);
  }
}

void TakeTurn(const Search& search, Crew& crew, const Visit& turn) {
  const Stages& stages = crew.for_seeds;
  const uint64_t first_run = search.evaluator.runs();
  search.evaluator.BeginTurn(turn.seed);
  search.BeginMutants();
  crew.meter.Charge(kScheduleAccount);
  for (size_t i = 0; i < stages.size(); ++i) {
    if (!turn.is_thorough && !stages[i]->serves_aim()) continue;
    stages[i]->Run(turn);
    crew.meter.Charge(i);
  }
  VisitStream(search, crew, turn);
  search.state.sources.layout = nullptr;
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
  state.coverage.Scan(0);  // Of constructors and LLVMFuzzerInitialize.
  state.NoteStartUp();
  Evaluator evaluator(options, state, executor, peers);
  if (format != nullptr) {
    evaluator.SetFormat(format);
    for (const std::string& token : format->tokens())
      state.sources.vocabulary.Add(Vocabulary::kUser, token);
  }
  const auto mutants = MakeMutantSource(
      {options, random, state.sources, executor, state.coverage, format});
  const Search search = {options, state, evaluator, *mutants, peers, random};
  Crew crew = {{}, {}, {evaluator, kAccounts, executor.channel().stages}};
  for (Stages* stages : {&crew.for_seeds, &crew.for_streams}) {
#define CEREBRO_ADD(name, make) stages->push_back(make(search));
    CEREBRO_FOR_EACH_STAGE(CEREBRO_ADD)
#undef CEREBRO_ADD
  }

  state.length_limit.Cap(executor.channel().inputs.capacity());
  std::optional<Tally> tally;
  std::optional<fuzzer::LastWords> last_words;
  if (state.aim != nullptr && !state.aim->places.empty()) {
    evaluator.tracer().SetTally(
        &tally.emplace(state.program.binary(), *state.aim, peers.line_runs()));
    // The run that fails has run its lines too.
    last_words.emplace([&] {
      state.coverage.Scan(0);
      tally->Count(state.coverage, /*is_notable=*/true);
    });
  }
  SeedLoader loader(search, executor.channel());
  std::optional<Aimer> aimer;
  if (tally) aimer.emplace(search);
  // A large corpus takes long to load. What looks new until then may not be.
  evaluator.SetKeepsFinds(false);
  CEREBRO_RETURN_IF_ERROR(loader.Load([&] {
    crew.meter.Charge(kLoadAccount);
    if (!aimer || !evaluator.CanRun()) return;
    if (const std::optional<Visit> turn = aimer->NextEarly()) {
      TakeTurn(search, crew, *turn);
      aimer->OnEarlyTurnEnd();
    }
  }));
  crew.meter.Charge(kLoadAccount);
  evaluator.SetKeepsFinds(true);
  executor.policy().AllowFastPaths();
  evaluator.LogEvent("INITED");
  for (uint64_t last_growth_run = 0; evaluator.CanRun();) {
    TakeTurn(search, crew,
             aimer ? aimer->Next() : Visit{state.scheduler.Next()});
    if (aimer) aimer->OnTurnEnd();
    evaluator.LogSchedule(/*always=*/false);
    const uint64_t fruitless =
        evaluator.runs() - std::max(last_growth_run, evaluator.last_find_run());
    last_growth_run = evaluator.runs() - state.length_limit.Grow(fruitless);
    loader.ReloadIfDue();
  }
  crew.meter.Charge(kScheduleAccount);
  if ((executor.channel().attention & kStopRequested) == 0) {
    evaluator.LogSchedule(/*always=*/true);
    evaluator.LogEvent("DONE");
  }
  return absl::OkStatus();
}

}  // namespace cerebro
