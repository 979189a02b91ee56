// -detect=alloc. Fails the calls of each context of each new seed, in turn.
// Then it fails those of mutants, above all behind faults that have opened new
// code.

#include <algorithm>
#include <bit>

#include "absl/container/flat_hash_set.h"
#include "engine/detect/alloc/call_failer.h"
#include "engine/search/trial_stage.h"

namespace cerebro {
namespace {

using Sites = std::vector<CallFailer::Site>;

class AllocStage : public TrialStage {
 public:
  explicit AllocStage(const Search& search)
      : TrialStage(search, StageId::alloc) {}

  void Run() override {
    if (memory.faults.has_untaken()) return RunQueued(memory.faults);
    if (SeedsNeed() > 0 && (SeedsNeed() >= 1 || random.OneIn(2)))
      return TrySeeds();
    if (memory.retries.has_untaken() && !random.OneIn(4))
      return RunQueued(memory.retries);
    RunMutants();
  }

 private:
  double OtherNeed() override { return memory.faults.size() > 0 ? 1 : 0; }

  // The last call of a context has more state to lose than the first, and the
  // more so the more calls there are. A new edge in one of its functions may
  // have changed what there is to clean up.
  void Examine(Subject& subject) override {
    if (subject.envelope) return;
    memory.has_taken_census = true;
    const absl::flat_hash_set<uintptr_t> changed =
        FunctionsWithNewEdges(subject.id.seed);
    const auto has_changed = [&](const Context::Frame& it) {
      return changed.contains(it.function);
    };
    std::optional<TrialMemory::Text> body;
    absl::flat_hash_set<std::pair<uint64_t, uintptr_t>> retried;
    RunTrials([&](Trials& trials) {
      CallFailer failer(trials);
      for (const CallFailer::Site& site :
           failer.TakeCensus(subject.input.bytes)) {
        const Context& context = *site.context;
        const auto queue = [&](size_t index, TrialMemory::Jobs& jobs) {
          if (!failer.MayFail(site)) return;
          if (!body) body = memory.Store(subject.input.bytes);
          if (!body) return;
          Fault fault = {Fault::kOnce, site.nths[index], context.name};
          jobs.Add({*body, fault.AsTrailer()});
          fault.how = Fault::kShort;
          if (site.kind != TappedCall::kAllocation)
            jobs.Add({*body, fault.AsTrailer()});
        };
        bool is_new = false;
        for (const size_t index : {size_t{0}, site.nths.size() - 1}) {
          if (!memory.Mark(HashOf(TrialMemory::kQueuedFault, context.id(),
                                  std::bit_width(index) / 2 + (index > 0))))
            continue;
          is_new = true;
          queue(index, memory.faults);
        }
        if (!is_new && std::ranges::any_of(context.frames, has_changed) &&
            retried.emplace(context.name, context.frames[0].pc).second)
          queue(random.Below(site.nths.size()), memory.retries);
      }
    });
  }

  absl::flat_hash_set<uintptr_t> FunctionsWithNewEdges(SeedId id) const {
    const Corpus::Seed& seed = state.corpus.seed(id);
    absl::flat_hash_set<uintptr_t> functions;
    for (size_t i = 0; seed.has_new_edge && i < seed.unique_features.size();
         ++i) {
      const FunctionId it = state.program.binary().FunctionOfEdge(
          CounterOf(seed.unique_features[i]));
      if (it != kNoFunction)
        functions.insert(state.program.model().functions[it].address);
    }
    return functions;
  }

  void RunQueued(TrialMemory::Jobs& jobs) {
    const TrialMemory::Job* job = nullptr;
    while (slice.GoesOn() && (job = jobs.Take()) != nullptr)
      Try(memory.TextOf(job->body),
          [&](const Sites&) { return Fault::Of(job->trailer); });
  }

  // Half of a lead's keep to its call.
  void RunMutants() {
    const TrialMemory::Job* const lead =
        memory.leads.size() > 0 && random.OneIn(2)
            ? memory.leads.At(random.Below(memory.leads.size()))
            : nullptr;
    Subject subject = *slice.Open({slice.Draw()});
    if (lead != nullptr)
      subject.input = {
          std::string(memory.TextOf(lead->body)), Edit::kNoFocus, {}};
    slice.BeginMutants(subject, subject.input.focus);
    for (uint32_t i = 0; i < terms.runs && slice.GoesOn(); ++i) {
      const Trace* const trace =
          slice.TryMutant(subject, slice.MakeMutant(subject));
      if (trace == nullptr || !trace->accepted) continue;
      const uint64_t call = lead != nullptr && random.OneIn(2)
                                ? Fault::Of(lead->trailer).call
                                : 0;
      Try(std::string(trace->bytes),
          [&](const Sites& sites) { return Draw(sites, call); });
    }
  }

  // Each context is as likely as another. `call` is the name to keep to, or 0.
  Fault Draw(const Sites& sites, uint64_t call) const {
    Fault fault = {Fault::kOnce, 0, 0};
    size_t count = 0;
    for (const CallFailer::Site& site : sites) {
      if ((call != 0 && site.context->name != call) || !random.OneIn(++count))
        continue;
      fault.how = random.OneIn(8) ? Fault::kFromThenOn
                  : site.kind != TappedCall::kAllocation && random.OneIn(2)
                      ? Fault::kShort
                      : Fault::kOnce;
      fault.nth = random.Pick(site.nths);
      fault.call = site.context->name;
    }
    return fault;
  }

  // The edges behind faults are kept apart from the corpus's, which stays that
  // of plain runs.
  void Try(absl::string_view body,
           absl::FunctionRef<Fault(const Sites&)> choose) {
    std::optional<Fault> tried;
    RunTrials([&](Trials& trials) {
      CallFailer failer(trials);
      const Fault fault = choose(failer.TakeCensus(body));
      const CallFailer::Site* const site = failer.SiteOf(fault);
      if (site != nullptr && !failer.IsFatal(*site, fault.how) &&
          failer.MayFail(*site))
        failer.Fail(body, tried.emplace(fault));
    });
    if (!tried) return;
    bool is_lead = false;
    for (const Feature feature : state.coverage.UncoveredHits()) {
      const uint32_t edge = CounterOf(feature);
      is_lead |= IsEdge(edge) && !state.coverage.IsEdgeCovered(edge) &&
                 memory.Mark(HashOf(TrialMemory::kEdgeBehindFault, edge));
    }
    const auto text = is_lead ? memory.Store(body) : std::nullopt;
    if (!text) return;
    memory.leads.Add({*text, tried->AsTrailer()});
    if (std::exchange(tried->how, Fault::kFromThenOn) == Fault::kOnce)
      memory.faults.Add({*text, tried->AsTrailer()});
  }
};

}  // namespace

std::unique_ptr<Stage> MakeAllocStage(const Search& search) {
  return MakeIf<AllocStage>(search.options.Detects(Detector::kAlloc), search);
}

}  // namespace cerebro
