// Tries boundary values in each byte that matters, on seeds that have many
// edges which no swept seed has.

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "engine/mutate/mutator.h"
#include "engine/search/stage.h"

namespace cerebro {
namespace {

constexpr double kShare = 0.08;
constexpr size_t kLeastUnsweptEdges = 4;
constexpr uint64_t kMaxRunsPerSeed = 4096;
constexpr uint32_t kBlockSize = 8;

class SweepStage : public Stage {
 public:
  using Stage::Stage;

  void Run(const Visit& visit) override {
    const Corpus::Seed& seed = state.corpus.seed(visit.seed);
    if (!options.tuning.sweep || StudyOf(visit).is_swept ||
        !seed.has_new_edge || seed.has_failed || !mutants.allows_byte_edits() ||
        !budget_.Allows(ShareOf(visit) * kShare * budget_.Merit(0)) ||
        !evaluator.CanRun())
      return;
    StudyOf(visit).is_swept = true;
    const Parent input = evaluator.subject();
    if (LooksLikeText(input.bytes) || input.bytes.size() > evaluator.max_size())
      return;
    const Budget::Charge charge(budget_, 0);
    const double cost = std::max(1.0, state.scheduler.RelativeCost(visit.seed));
    last_run_ = evaluator.runs() + kMaxRunsPerSeed / cost;
    const Evaluator::Detour detour(evaluator, input);
    evaluator.TryPatched(input.bytes, {}, kLabel);
    if (TakeUnsweptEdges()) Sweep(input);
  }

 private:
  bool TakeUnsweptEdges() {
    std::vector<uint32_t> edges;
    state.coverage.ForEachHit([&](Feature feature) {
      if (IsEdge(CounterOf(feature)) && !swept_.contains(CounterOf(feature)))
        edges.push_back(CounterOf(feature));
    });
    if (edges.size() < kLeastUnsweptEdges) return false;
    swept_.insert(edges.begin(), edges.end());
    return true;
  }

  bool Try(const Parent& input, uint32_t at, std::string bytes) {
    if (evaluator.runs() >= last_run_ || !evaluator.CanRun()) return false;
    const auto size = static_cast<uint32_t>(bytes.size());
    if (at + size <= input.bytes.size() &&
        input.bytes.compare(at, size, bytes) != 0)
      evaluator.TryPatched(input.bytes, {{at, size, std::move(bytes)}}, kLabel);
    return true;
  }

  // From where the seed differs from its parent, in case the runs give out.
  void Sweep(const Parent& input) {
    const uint64_t path = state.coverage.Signature();
    const size_t blocks = (input.bytes.size() + kBlockSize - 1) / kBlockSize;
    const size_t first = input.focus < input.bytes.size()
                             ? input.focus / kBlockSize
                             : random.Below(blocks);
    for (size_t i = 0; i < blocks; ++i) {
      const uint32_t begin = (first + i) % blocks * kBlockSize;
      std::string inverted = input.bytes.substr(begin, kBlockSize);
      for (char& byte : inverted) byte = static_cast<char>(~byte);
      if (!Try(input, begin, inverted)) return;
      if (state.coverage.Signature() == path) continue;
      for (uint32_t at = begin; at < begin + inverted.size(); ++at)
        SweepByte(input, at);
    }
  }

  void SweepByte(const Parent& input, uint32_t at) {
    const int byte = static_cast<uint8_t>(input.bytes[at]);
    for (const int value :
         {0, 1, 0x7F, 0x80, 0xFF, byte + 1, byte - 1, 2 * byte})
      Try(input, at, std::string(1, static_cast<char>(value)));
    for (const size_t size : {2, 4}) {
      Try(input, at, std::string(size, '\xFF'));
      Try(input, at, std::string(size, '\0'));
    }
  }

  static constexpr char kLabel[] = "1 Sweep-";

  absl::flat_hash_set<uint32_t> swept_;
  uint64_t last_run_ = 0;  // For the seed in hand.
};

}  // namespace

std::unique_ptr<Stage> MakeSweepStage(const Search& search) {
  return std::make_unique<SweepStage>(search);
}

}  // namespace cerebro
