// -detect=alloc. Fails the calls of each context of each new seed, in turn.
// Then it fails those of mutants, above all behind faults that have opened new
// code.

#include <bit>

#include "engine/detect/alloc/call_failer.h"
#include "engine/search/trial_stage.h"

namespace cerebro {
namespace {

class AllocStage : public TrialStage {
 public:
  explicit AllocStage(const Search& search)
      : TrialStage(search, StageId::alloc) {}

  void Run() override {
    if (memory.faults.has_untaken()) return RunQueued();
    if (Study::Need() > 0 && !random.OneIn(4)) return Study::Run();
    RunMutants();
  }

 private:
  double OtherNeed() override { return memory.faults.size() > 0 ? 1 : 0; }

  // The last call of a context has more state to lose than the first, and the
  // more so the more calls there are.
  void Examine(Subject& subject) override {
    if (subject.envelope) return;
    std::optional<TrialMemory::Text> body;
    memory.has_taken_census = true;
    RunTrials([&](Trials& trials) {
      CallFailer failer(trials);
      for (const CallFailer::Site& site :
           failer.TakeCensus(subject.input.bytes)) {
        for (const size_t index : {size_t{0}, site.nths.size() - 1}) {
          if (!memory.Mark(HashOf(TrialMemory::kQueuedFault, site.context->id(),
                                  std::bit_width(index) / 2 + (index > 0))) ||
              !failer.MayFail(site) ||
              !(body || (body = memory.Store(subject.input.bytes))))
            continue;
          Fault fault = {Fault::kOnce, site.nths[index], site.context->name};
          memory.faults.Add({*body, fault.AsTrailer()});
          fault.how = Fault::kShort;
          if (site.kind != TappedCall::kAllocation)
            memory.faults.Add({*body, fault.AsTrailer()});
        }
      }
    });
  }

  void RunQueued() {
    const TrialMemory::Job* job = nullptr;
    while (slice.GoesOn() && (job = memory.faults.Take()) != nullptr) {
      const Fault fault = Fault::Of(job->trailer);
      Try(memory.TextOf(job->body), [&](CallFailer& failer, const auto&) {
        return std::pair(failer.SiteOf(fault), fault);
      });
    }
  }

  // Half of a lead's keep to its call. Each context is as likely as another.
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
          i == 0 ? slice.Try(subject, {}, "1 Repair-")
                 : slice.TryMutant(subject, slice.MakeMutant(subject));
      if (trace == nullptr || !trace->accepted) continue;
      const uint64_t wanted = lead != nullptr && random.OneIn(2)
                                  ? Fault::Of(lead->trailer).call
                                  : 0;
      Try(std::string(trace->bytes), [&](CallFailer& failer,
                                         const auto& sites) {
        const CallFailer::Site* chosen = nullptr;
        size_t count = 0;
        for (const CallFailer::Site& site : sites) {
          if ((wanted == 0 || site.context->name == wanted) &&
              random.OneIn(++count))
            chosen = &site;
        }
        if (chosen == nullptr || failer.IsFatal(*chosen))
          return std::pair<const CallFailer::Site*, Fault>();
        const auto how = static_cast<Fault::How>(random.Below(3));
        return std::pair(
            chosen, Fault{how == Fault::kShort &&
                                  chosen->kind == TappedCall::kAllocation
                              ? Fault::kOnce
                              : how,
                          random.Pick(chosen->nths), chosen->context->name});
      });
    }
  }

  // `choose` is given the census. The edges behind faults are kept apart from
  // the corpus's, which stays that of plain runs.
  template <typename Chooser>
  void Try(absl::string_view body, Chooser choose) {
    std::optional<Fault> tried;
    RunTrials([&](Trials& trials) {
      CallFailer failer(trials);
      const auto [site, fault] = choose(failer, failer.TakeCensus(body));
      if (site != nullptr && failer.MayFail(*site))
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
