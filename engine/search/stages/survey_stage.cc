// Probes a seed's format once: its checksums, its compressed streams, and its
// length fields. Its children inherit what is found.

#include <algorithm>
#include <utility>

#include "engine/search/edge_set.h"
#include "engine/search/stage.h"
#include "engine/structure/length_finder.h"

namespace cerebro {
namespace {

// The stage may always spend kFreeRuns, and beyond them a share of all runs.
// That halves for each kRunsInVain since it last found something.
constexpr double kFreeRuns = 2048;
constexpr double kShare = 0.08;
constexpr double kRunsInVain = 2048;
// A seed that only has a new hit count is probed while this much is left.
constexpr double kRunsInReserve = 4096;
// Recording a run and reading its log takes about as long as this many runs.
constexpr uint64_t kRunsPerRecord = 20;
constexpr uint64_t kMaxRunsPerSeed = 1024;
// Sixteen bytes of text, stored in a gzip stream.
constexpr size_t kWholePlainSize = 16;
constexpr size_t kRoomForStream = 40;
// A shorter input is not worth lengthening by a probe.
constexpr size_t kLeastSizeForLengths = 6;
constexpr size_t kChecksumProbes = 24;

class SurveyStage : public Stage {
 public:
  using Stage::Stage;

  bool serves_aim() const override { return true; }

  void Run(const Visit& visit) override {
    const Tuning& tuning = options.tuning;
    if (tuning.streams && visit.stream == Visit::kWhole &&
        options.use_cmp != 0 && options.only_ascii == 0 &&
        mutants.allows_byte_edits() &&
        state.length_limit.value() >= kRoomForStream &&
        !std::exchange(has_tried_streams_, true))
      TryWholeStreams(evaluator.subject().bytes);
    const Corpus::Seed& seed = state.corpus.seed(visit.seed);
    if (StudyOf(visit).is_surveyed || seed.has_failed ||
        !(tuning.checksums || tuning.lengths || tuning.streams) ||
        options.use_cmp == 0 || !mutants.allows_byte_edits() ||
        evaluator.subject().bytes.size() > evaluator.max_size() ||
        !budget_.Allows(ShareOf(visit) * kShare * budget_.Hope(kRunsInVain),
                        seed.has_new_edge || seed.is_pinned
                            ? kFreeRuns
                            : -kRunsInReserve) ||
        (seed.depth > 0 && !IsAffordable(visit))) {
      return;
    }
    StudyOf(visit).is_surveyed = true;
    const bool is_first_hand = seed.depth == 0;
    last_run_ = evaluator.runs() + kMaxRunsPerSeed;
    Parent input = evaluator.subject();
    if (Survey(input, is_first_hand)) budget_.NoteSuccess();

    if (visit.stream == Visit::kWhole) {
      // The parent is the seed still, as this stage comes first.
      evaluator.turn().SetLayout(input.layout);
      state.corpus.seed(visit.seed).streams.clear();
    }
    StudyOf(visit).layout = std::move(input.layout);
  }

 private:
  bool CanRun() { return evaluator.runs() < last_run_ && evaluator.CanRun(); }

  bool Survey(Parent& input, bool is_first_hand) {
    const Budget::Charge charge(budget_, kRunsPerRecord);
    const Evaluator::Detour detour(evaluator, input);
    const bool has_streams = options.tuning.streams &&
                             options.only_ascii == 0 &&
                             !evaluator.is_in_stream();
    if (!CanRun()) return false;
    evaluator.TryPatched(input.bytes, {}, kLabel);
    if (!evaluator.RecordTried()) return false;
    const EdgeSet edges(state.coverage);
    LengthFinder::Clues clues = {edges.size(), ComparedSizes(input), {}};
    bool has_found = options.tuning.checksums && FindChecksums(input, edges);
    if (!evaluator.mender().checksums.empty() && CanRun()) {
      evaluator.TryPatched(input.bytes, {}, kLabel);
      if (evaluator.RecordTried()) {
        clues.landmarks = evaluator.mender().checksums.PlacesIn(
            hooks::compare_log, input.bytes);
      }
    }
    if (has_streams) ListStreams(input, is_first_hand, edges, clues.landmarks);
    const auto probe =
        [&](absl::Span<const Patch> patches) -> std::optional<size_t> {
      if (!CanRun()) return std::nullopt;
      evaluator.TryPatched(input.bytes, patches, kLabel);
      return edges.Lost(/*counts=*/true);
    };
    if (options.tuning.lengths && input.bytes.size() >= kLeastSizeForLengths)
      has_found |= length_finder_.Survey(input, clues, probe) > 0;
    DropChanceStreams(input, edges);
    return has_found;
  }

  // With no such seed, nothing would ever get past an inflater's own checks.
  void TryWholeStreams(std::string plain) {
    last_run_ = evaluator.runs() + kMaxRunsPerSeed;
    StreamCodec& codec = evaluator.mender().codec;
    plain.resize(kWholePlainSize);
    for (const Stream::Kind kind :
         {Stream::kZlib, Stream::kGzip, Stream::kRaw}) {
      const std::string header(StreamCodec::Header(kind));
      std::string stored = header + codec.Write(plain, kind, false);
      const uint64_t path = PathOf(stored);
      if (PathOf(header + codec.Write(plain, kind, true)) != path ||
          PathOf(header + '\x07' + stored.substr(header.size() + 1)) == path ||
          !CanRun())
        continue;
      const Parent input = {
          stored,
          Edit::kNoFocus,
          {.lengths = {},
           .streams = {{static_cast<uint32_t>(header.size()), kind}}}};
      const Evaluator::Detour detour(evaluator, input);
      evaluator.TryPatched(stored, {}, kLabel);
    }
  }

  // Keeps nothing.
  uint64_t PathOf(const std::string& input) {
    if (!CanRun() || input.size() > evaluator.max_size()) return 0;
    evaluator.tracer().Run(input, Origin::kMutant);
    return state.coverage.Signature();
  }

  static std::vector<uint64_t> ComparedSizes(const Parent& input) {
    std::vector<bool> is_compared(input.bytes.size() + 1);
    for (const hooks::IntegerCompare& compare : hooks::compare_log.integers) {
      if (compare.value < is_compared.size()) is_compared[compare.value] = true;
      if (compare.kind == hooks::IntegerCompare::kVariables &&
          compare.other < is_compared.size())
        is_compared[compare.other] = true;
    }
    std::vector<uint64_t> sizes;
    for (size_t size = 0; size < is_compared.size(); ++size) {
      if (is_compared[size]) sizes.push_back(size);
    }
    return sizes;
  }

  // Changes bytes, most of them near the suspects, and lets the repair show
  // what it can do.
  bool FindChecksums(const Parent& input, const EdgeSet& edges) {
    Checksums& checksums = evaluator.mender().checksums;
    const size_t known = checksums.size();
    const std::vector<uint32_t> places =
        checksums.BeginTrial(hooks::compare_log, input.bytes);
    if (places.empty()) return false;
    evaluator.mender().SetTrialPath(&edges);
    evaluator.tracer().FollowWatches();
    const size_t size = input.bytes.size();
    for (size_t i = 0; i < kChecksumProbes && CanRun(); ++i) {
      const size_t near = random.Pick(places) + random.Below(16) - 8;
      const uint32_t at = near < size && i % 2 == 0 ? near : random.Below(size);
      const char byte =
          input.bytes[at] ^ (1 << random.Below(i % 4 < 2 ? 8 : 4));
      // A sum may be of nothing so far.
      const uint32_t old_size = i % 3 == 0 ? 0 : 1;
      const Patch patch = {i % 6 == 0 ? random.Pick(places) : at, old_size,
                           std::string(1, byte)};
      std::string bytes = input.bytes;
      const std::vector<Shift> shifts = ApplyPatches({patch}, bytes);
      if (bytes.size() > evaluator.max_size()) continue;
      evaluator.Try({bytes, patch.position, shifts},
                    [](Find) { return kLabel; });
    }
    evaluator.mender().SetTrialPath(nullptr);
    checksums.EndTrial();
    evaluator.tracer().FollowWatches();
    if (checksums.size() <= known) return false;
    // Earlier probes have failed at this check, and shown nothing.
    length_finder_ = {};
    for (SeedId id = 0; id < state.corpus.size(); ++id) {
      if (id != evaluator.turn().seed())
        state.corpus.seed(id).is_surveyed = false;
    }
    return true;
  }

  // A reserved block type stops any inflater.
  size_t LostByBreaking(const Parent& input, Stream stream,
                        const EdgeSet& edges) {
    const char broken = input.bytes[stream.begin] | 6;
    evaluator.TryPatched(input.bytes, {{stream.begin, 1, {broken}}}, kLabel);
    return edges.Lost(/*counts=*/true);
  }

  // Keeps those that the target reads.
  void ListStreams(Parent& input, bool finds_raw, const EdgeSet& edges,
                   std::vector<uint32_t>& ends) {
    StreamCodec& codec = evaluator.mender().codec;
    std::vector<Stream> streams = codec.Find(input.bytes, finds_raw);
    for (const Stream& known : std::exchange(input.layout.streams, {})) {
      if (std::none_of(streams.begin(), streams.end(), [&](const Stream& it) {
            return it.begin == known.begin;
          }))
        streams.push_back(known);
    }
    for (const Stream& stream : streams) {
      const auto opened = codec.Open(input.bytes, stream);
      if (!opened || !CanRun() || LostByBreaking(input, stream, edges) == 0)
        continue;
      input.layout.streams.push_back(stream);
      ends.push_back(opened->end);
    }
  }

  // With no header as evidence, a stream is real if writing its text in another
  // way does less harm than breaking it.
  void DropChanceStreams(Parent& input, const EdgeSet& edges) {
    last_run_ += 2 * input.layout.streams.size();
    std::vector<Stream> streams = input.layout.streams;
    std::erase_if(streams, [&](const Stream& stream) {
      if (stream.kind != Stream::kRaw) return false;
      const auto envelope =
          Envelope::Open(input, stream, evaluator.mender().codec);
      if (!envelope || !CanRun()) return true;
      const size_t lost = LostByBreaking(input, stream, edges);
      Parent rewritten;
      const bool is_stored = (input.bytes[stream.begin] & 6) == 0;
      envelope->Seal(envelope->plain(), is_stored, evaluator.max_size(),
                     rewritten);
      if (!CanRun()) return true;
      const Evaluator::Detour detour(evaluator, rewritten);
      evaluator.TryPatched(rewritten.bytes, {}, kLabel);
      return 2 * edges.Lost(/*counts=*/true) > lost;
    });
    input.layout.streams = std::move(streams);
    for (const Stream& stream : input.layout.streams) {
      if (const auto opened =
              evaluator.mender().codec.Open(input.bytes, stream))
        input.layout.DropLengthsIn(stream.begin, opened->end);
    }
  }

  static constexpr char kLabel[] = "1 Survey-";

  LengthFinder length_finder_;
  bool has_tried_streams_ = false;
  uint64_t last_run_ = 0;  // For the seed in hand.
};

}  // namespace

std::unique_ptr<Stage> MakeSurveyStage(const Search& search) {
  return std::make_unique<SurveyStage>(search);
}

}  // namespace cerebro
