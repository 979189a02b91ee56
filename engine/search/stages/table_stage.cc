// Walks automata that lie in read-only tables, as generated lexers do, where
// every state runs the same code. It finds the row that a byte of the input
// selects a cell from, and tries one byte for each value in that row. An input
// that loads a value which the instruction has never loaded is taken a byte
// further. None is kept unless it is new by coverage.

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "analyzer/binary/machine_code.h"
#include "engine/exec/traps.h"
#include "engine/search/stage.h"

namespace cerebro {
namespace {

// It halves for each kRunsInVain since the stage last found an edge.
constexpr double kShare = 0.03;
constexpr double kRunsInVain = 50000;
// 40 ms at the start, which takes a small lexer through a word.
constexpr double kFreeCost = 2e7;

constexpr uint32_t kHitsPerSite = 48;
constexpr size_t kMaxSites = 256;
constexpr size_t kMaxInputSize = 64;
constexpr size_t kStartsPerSeed = 3;
constexpr size_t kMaxWaiting = 1024;
// A row with more values is for arithmetic, as in a CRC.
constexpr size_t kMaxValuesInRow = 72;

class TableStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    if (!options.tuning.table_cells || !mutants.allows_byte_edits() ||
        visit.stream != Visit::kWhole || !evaluator.is_stalled() ||
        !IsWithinBudget() || state.corpus.seed(visit.seed).has_failed)
      return;
    const Parent& seed = evaluator.subject();
    if (!NextSeed()) {
      if (seed.bytes.size() > kMaxInputSize) return;
      // A state that was first seen in passing has not been taken further.
      if (std::has_single_bit(++starts_)) values_.clear();
      for (size_t i = 0; i < kStartsPerSeed; ++i) {
        const size_t at = i == 0   ? 0
                          : i == 1 ? seed.focus
                                   : random.Below(seed.bytes.size());
        if (at > seed.bytes.size()) continue;
        // What follows may lead out of the state that has been reached.
        waiting_.push_back(
            {{seed.bytes.substr(0, at), at, {}}, at, visit.seed});
        waiting_.push_back({seed, at, visit.seed});
      }
    }
    const uint64_t last_edge = evaluator.last_new_edge_run();
    if (const std::optional<SeedId> next = NextSeed()) Walk(*next);
    if (evaluator.last_new_edge_run() != last_edge) budget_.NoteSuccess();
  }

 private:
  struct Step {
    Parent input;
    size_t position;  // Of the byte to vary.
    SeedId seed;      // That it comes from.
    // Once the row is known: the load from it, and the bytes still to try.
    uintptr_t row_site = 0;
    std::vector<uint8_t> untried = {};
  };

  bool IsWithinBudget() {
    return budget_.Allows(kShare * budget_.Merit(0) * budget_.Hope(kRunsInVain),
                          kFreeCost / evaluator.meter().per_run());
  }

  // A run with traps can take as long as a thousand without, so the budget is
  // asked after every one or two.
  void Walk(SeedId seed) {
    std::optional<Budget::Charge> charge(std::in_place, budget_, 1);
    sites_ = state.code.SitesIn(state.scheduler.Functions(seed),
                                &KnownCode::Function::table_loads, kMaxSites);
    if (sites_.empty() || !evaluator.tracer().CanSetTraps()) {
      step_.reset();
      return waiting_.clear();
    }
    evaluator.meter().Estimate(Traps::kCostOfHit * sites_.size() / 8);
    object_ = hooks::ObjectAt(sites_[0].address);
    Traps traps(sites_, kHitsPerSite);
    do {
      Advance(traps);
      charge.emplace(budget_, 0);
    } while (NextSeed() == seed && evaluator.CanRun() && IsWithinBudget());
  }

  std::optional<SeedId> NextSeed() const {
    if (step_) return step_->seed;
    if (waiting_.empty()) return std::nullopt;
    return waiting_.front().seed;
  }

  void Advance(Traps& traps) {
    if (step_) {
      Trace(*step_, step_->untried.back(), traps);
      step_->untried.pop_back();
    } else {
      step_ = std::move(waiting_.front());
      waiting_.pop_front();
      FindRow(*step_, traps);
    }
    if (step_->untried.empty()) step_.reset();
  }

  // For a site that has read other memory than a table.
  void Forget(uintptr_t site) {
    std::erase_if(state.code.functions[state.program.binary().FunctionAt(site)]
                      .table_loads,
                  [site](const Instruction& it) { return it.address == site; });
  }

  struct Load {
    uint32_t site;
    uintptr_t address;
  };

  uint16_t Cell(uint32_t site, uintptr_t address) const {
    return sites_[site].operands[1].size == 1 ? ReadAt<uint8_t>(address)
                                              : ReadAt<uint16_t>(address);
  }

  // Runs the step's input with `byte`, and returns its loads from tables.
  std::vector<Load> Trace(const Step& step, uint8_t byte, Traps& traps) {
    if (!evaluator.CanRun()) return {};
    const Evaluator::Detour detour(evaluator, step.input);
    const auto at = static_cast<uint32_t>(step.position);
    traps.Arm();
    evaluator.TryPatched(step.input.bytes,
                         {{at,
                           at < step.input.bytes.size() ? 1U : 0U,
                           {static_cast<char>(byte)}}},
                         "1 Table-");
    evaluator.meter().Estimate(Traps::kCostOfHit * traps.hits().size());
    std::vector<Load> loads;
    bool is_new = false;
    bool is_new_behind = false;
    for (const Traps::Hit& hit : traps.hits()) {
      const Instruction& site = sites_[hit.site];
      if (!IsReadOnly(object_, hit.address, site.operands[1].size)) {
        Forget(site.address);
        continue;
      }
      loads.push_back({hit.site, hit.address});
      if (!values_.emplace(site.address, Cell(hit.site, hit.address)).second)
        continue;
      is_new = true;
      is_new_behind |= site.address != step.row_site;
    }
    if (is_new && waiting_.size() < kMaxWaiting &&
        at + 1 < std::min(kMaxInputSize, evaluator.max_size()))
      // The row may only sort bytes into classes.
      waiting_.insert(is_new_behind ? waiting_.begin() : waiting_.end(),
                      {evaluator.Tried(), at + size_t{1}, step.seed});
    return loads;
  }

  void FindRow(Step& step, Traps& traps) {
    if (step.position > step.input.bytes.size()) return;
    const uint8_t byte = step.position < step.input.bytes.size()
                             ? step.input.bytes[step.position] & 0x7E
                             : 'b';
    const std::vector<Load> first = Trace(step, byte, traps);
    if (first.empty()) return;
    const std::vector<Load> second = Trace(step, byte + 1, traps);
    const auto [a, b] = std::mismatch(
        first.begin(), first.end(), second.begin(), second.end(),
        [](const Load& x, const Load& y) { return x.address == y.address; });
    if (a == first.end() || b == second.end() || a->site != b->site) return;

    const uintptr_t stride = b->address - a->address;
    std::vector<uint8_t> bytes;
    absl::flat_hash_set<uint16_t> values = {Cell(a->site, a->address),
                                            Cell(a->site, b->address)};
    // From the letters on, so that text stands for its class where it can.
    for (int i = 'a'; i < 'a' + 256; ++i) {
      const uintptr_t cell = a->address + (i % 256 - byte) * stride;
      if (IsReadOnly(object_, cell, sizeof(uint16_t)) &&
          values.insert(Cell(a->site, cell)).second)
        bytes.push_back(i % 256);
    }
    if (bytes.size() > kMaxValuesInRow) return;
    step.row_site = sites_[a->site].address;
    step.untried.assign(bytes.rbegin(), bytes.rend());
  }

  uint32_t starts_ = 0;
  std::optional<Step> step_;  // Whose row is being tried.
  std::deque<Step> waiting_;
  std::vector<Instruction> sites_;
  hooks::LoadedObject object_;  // The executable.
  absl::flat_hash_set<std::pair<uintptr_t, uint16_t>> values_;  // With sites.
};

}  // namespace

std::unique_ptr<Stage> MakeTableStage(const Search& search) {
  return std::make_unique<TableStage>(search);
}

}  // namespace cerebro
