// Probes a seed's format once: its checksums, its compressed streams, and its
// length fields. Its children inherit what is found.

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/base/characters.h"
#include "engine/run/edge_set.h"
#include "engine/search/deterministic_stage.h"
#include "engine/structure/length_finder.h"

namespace cerebro {
namespace {

// What a new check or length is worth, in edges.
constexpr double kWorthOfFind = 4;
// Sixteen bytes of text, stored in a gzip stream.
constexpr size_t kWholePlainSize = 16;
constexpr size_t kRoomForStream = 40;
// A shorter input is not worth lengthening by a probe.
constexpr size_t kLeastSizeForLengths = 6;
constexpr size_t kChecksumProbes = 24;
constexpr uint32_t kFirstSumSearches = 8;

class StructureStage : public DeterministicStage {
 public:
  explicit StructureStage(const Search& search)
      : DeterministicStage(search, StageId::structure,
                           {.prior = 0.05,
                            .floor = 0.25,
                            .runs = 1024,
                            .needs_hooks = true,
                            .serves_aim = true}) {}

  double Need() override {
    return AreWholeStreamsDue() ? 1 : DeterministicStage::Need();
  }

  void Run() override {
    if (!AreWholeStreamsDue()) return DeterministicStage::Run();
    has_tried_streams_ = true;
    if (std::optional<Subject> subject = slice.Open({slice.Draw()}))
      TryWholeStreams(*subject);
  }

 private:
  bool AreWholeStreamsDue() const {
    return opens_streams_ && !has_tried_streams_ && slice.keeps_finds &&
           state.length_limit.value() >= kRoomForStream;
  }

  void Examine(Subject& subject) override {
    Parent& input = subject.input;
    const hooks::CompareLog* log = slice.Record(subject);
    if (log == nullptr) return;
    const EdgeSet edges(state.coverage);
    LengthFinder::Clues clues = {edges.size(), ComparedSizes(*log, input), {}};
    if (options.tuning.checksums) FindChecksums(subject, *log, edges);
    if (options.tuning.checksums) FindSums(subject, edges);
    const Checksums& checksums = slice.repairer.checksums;
    if (!checksums.empty() && slice.Record(subject) != nullptr)
      clues.landmarks = checksums.PlacesIn(*log, input.bytes);
    if (opens_streams_ && !subject.envelope)
      ListStreams(subject, edges, clues.landmarks);
    const auto probe =
        [&](absl::Span<const Patch> patches) -> std::optional<size_t> {
      // Some runs are left for the streams.
      if (slice.RunsLeft(subject.id.seed) < 2 * input.layout.streams.size() ||
          !slice.GoesOn())
        return std::nullopt;
      return slice.Try(subject, patches, kLabel) ? edges.Lost(/*counts=*/true)
                                                 : edges.size();
    };
    if (options.tuning.lengths && input.bytes.size() >= kLeastSizeForLengths &&
        length_finder_.Find(input, clues, probe) > 0)
      slice.Reward(kWorthOfFind);
    DropChanceStreams(subject, edges);
    AddInnerStreams(subject, edges);
    if (!subject.envelope) state.corpus.seed(subject.id.seed).streams.clear();
    state.corpus.metadata(subject.id).layout = std::move(input.layout);
    slice.ShareMetadata(subject.id);
  }

  // With no such seed, nothing would ever get past an inflater's own checks.
  void TryWholeStreams(Subject& subject) {
    StreamCodec& codec = slice.repairer.codec;
    std::string plain = subject.input.bytes;
    plain.resize(kWholePlainSize);
    const auto path_of = [&](const std::string& input) -> uint64_t {
      return input.size() <= slice.MaxSize(subject) && slice.Probe(input)
                 ? state.coverage.Signature()
                 : 0;
    };
    for (const Stream::Kind kind :
         {Stream::kZlib, Stream::kGzip, Stream::kRaw}) {
      const std::string header(StreamCodec::Header(kind));
      const std::string stored = header + codec.Write(plain, kind, false);
      const uint64_t path = path_of(stored);
      if (path_of(header + codec.Write(plain, kind, true)) != path ||
          path_of(header + '\x07' + stored.substr(header.size() + 1)) == path)
        continue;
      const Stream stream = {static_cast<uint32_t>(header.size()), kind};
      subject.input = {stored, Edit::kNoFocus, {{}, {stream}}};
      slice.Try(subject, {}, kLabel);
    }
  }

  static std::vector<uint64_t> ComparedSizes(const hooks::CompareLog& log,
                                             const Parent& input) {
    std::vector<bool> is_compared(input.bytes.size() + 1);
    for (const hooks::IntegerCompare& compare : log.integers) {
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
  void FindChecksums(const Subject& subject, const hooks::CompareLog& log,
                     const EdgeSet& edges) {
    const Parent& input = subject.input;
    Checksums& checksums = slice.repairer.checksums;
    const size_t known = checksums.size();
    const std::vector<uint32_t> places = checksums.BeginTrial(log, input.bytes);
    if (places.empty()) return;
    slice.repairer.SetTrialPath(&edges);
    slice.runner.FollowWatches();
    const size_t size = input.bytes.size();
    for (size_t i = 0; i < kChecksumProbes; ++i) {
      const size_t near = random.Pick(places) + random.Below(16) - 8;
      const uint32_t at = near < size && i % 2 == 0 ? near : random.Below(size);
      const char byte =
          input.bytes[at] ^ (1 << random.Below(i % 4 < 2 ? 8 : 4));
      // A sum may be of nothing so far.
      const uint32_t old_size = i % 3 == 0 ? 0 : 1;
      const Patch patch = {i % 6 == 0 ? random.Pick(places) : at, old_size,
                           std::string(1, byte)};
      if (size + 1 - old_size <= slice.MaxSize(subject))
        slice.Try(subject, {patch}, kLabel, patch.position);
    }
    slice.repairer.SetTrialPath(nullptr);
    checksums.EndTrial();
    slice.runner.FollowWatches();
    if (checksums.size() <= known) return;
    // Earlier probes have failed at this check, and shown nothing.
    length_finder_ = {};
    slice.Reward(kWorthOfFind);
    slice.ShareMetadata(subject.id);
  }

  // Few formats have one, so the search gets ever rarer.
  void FindSums(const Subject& subject, const EdgeSet& edges) {
    const std::string& input = subject.input.bytes;
    if (std::all_of(input.begin(), input.end(), IsTextByte)) return;
    ++sum_chances_;
    if (sum_chances_ > kFirstSumSearches && !std::has_single_bit(sum_chances_))
      return;
    const auto record = [&](absl::Span<const Patch> patches) {
      Subject variant = subject;
      ApplyPatches(patches, variant.input.bytes);
      return slice.Record(variant);
    };
    for (const ConstantSum& sum : FindConstantSums(
             input, record, [&] { return edges.Lost(/*counts=*/false); },
             random)) {
      slice.repairer.checksums.Add(sum);
      slice.runner.FollowWatches();
      sum_chances_ = 0;  // Another may lie behind it.
      length_finder_ = {};
      slice.Reward(kWorthOfFind);
    }
  }

  // A reserved block type stops any inflater.
  size_t LostByBreaking(const Subject& subject, Stream stream,
                        const EdgeSet& edges) {
    const char broken = subject.input.bytes[stream.begin] | 6;
    return slice.Try(subject, {{stream.begin, 1, {broken}}}, kLabel)
               ? edges.Lost(/*counts=*/true)
               : 0;
  }

  // Keeps those that the target reads.
  void ListStreams(Subject& subject, const EdgeSet& edges,
                   std::vector<uint32_t>& ends) {
    Parent& input = subject.input;
    StreamCodec& codec = slice.repairer.codec;
    std::vector<Stream> streams =
        codec.Find(input.bytes,
                   /*finds_raw=*/state.corpus.seed(subject.id.seed).depth == 0);
    for (const Stream& known : std::exchange(input.layout.streams, {})) {
      if (known.within == 0 &&
          std::none_of(streams.begin(), streams.end(), [&](const Stream& it) {
            return it.begin == known.begin;
          }))
        streams.push_back(known);
    }
    for (const Stream& stream : streams) {
      const auto opened = codec.Open(input.bytes, stream);
      if (!opened || LostByBreaking(subject, stream, edges) == 0) continue;
      input.layout.streams.push_back(stream);
      ends.push_back(opened->end);
    }
  }

  // With no header as evidence, a stream is real if writing its text in another
  // way does less harm than breaking it.
  void DropChanceStreams(Subject& subject, const EdgeSet& edges) {
    Parent& input = subject.input;
    std::vector<Stream> streams = input.layout.streams;
    std::erase_if(streams, [&](const Stream& stream) {
      if (stream.kind != Stream::kRaw) return false;
      const auto envelope = Envelope::Open(input, stream, slice.repairer.codec);
      if (!envelope) return true;
      const size_t lost = LostByBreaking(subject, stream, edges);
      Subject rewritten = {subject.id, {}};
      const bool is_stored = (input.bytes[stream.begin] & 6) == 0;
      envelope->Seal(envelope->plain(), is_stored, slice.MaxSize(subject),
                     rewritten.input);
      return !slice.Try(rewritten, {}, kLabel) ||
             2 * edges.Lost(/*counts=*/true) > lost;
    });
    input.layout.streams = std::move(streams);
    for (const Stream& stream : input.layout.streams) {
      if (const auto opened = slice.repairer.codec.Open(input.bytes, stream))
        input.layout.DropLengthsIn(stream.begin, opened->end);
    }
  }

  // As with two filters in a row. Breaking one has to show.
  void AddInnerStreams(Subject& subject, const EdgeSet& edges) {
    StreamCodec& codec = slice.repairer.codec;
    std::vector<Stream>& streams = subject.input.layout.streams;
    const auto count = static_cast<uint8_t>(streams.size());
    for (uint8_t i = 0; i < count; ++i) {
      auto envelope = Envelope::Open(subject.input, streams[i], codec);
      if (!envelope) continue;
      const Subject plain = {subject.id,
                             {envelope->plain(), Edit::kNoFocus, {}},
                             std::make_shared<Envelope>(*envelope)};
      for (Stream inner : codec.Find(plain.input.bytes, /*finds_raw=*/false)) {
        inner.within = i + 1;
        if (streams.size() < StreamCodec::kMaxStreams &&
            LostByBreaking(plain, inner, edges) > 0)
          streams.push_back(inner);
      }
    }
  }

  static constexpr char kLabel[] = "1 Probe-";

  LengthFinder length_finder_;
  uint32_t sum_chances_ = 0;
  bool has_tried_streams_ = false;
  const bool opens_streams_ = options.tuning.streams && options.only_ascii == 0;
};

}  // namespace

std::unique_ptr<Stage> MakeStructureStage(const Search& search) {
  const Tuning& tuning = search.options.tuning;
  return MakeIf<StructureStage>(
      (tuning.checksums || tuning.lengths || tuning.streams) &&
          search.options.use_cmp != 0 && search.mutants.allows_byte_edits(),
      search);
}

}  // namespace cerebro
