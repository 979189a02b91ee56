// Learns the language of a target that parses text, and writes in it.

#include <algorithm>

#include "engine/language/generator.h"
#include "engine/language/keyword_finder.h"
#include "engine/search/stage.h"

namespace cerebro {
namespace {

class GenerateStage : public Stage {
 public:
  explicit GenerateStage(const Search& search)
      : Stage(search, {.prior = 0.6, .floor = 0.25, .runs = 1024}) {}

  double Need() override {
    return !has_no_parser_ && MaxSize() > 2 * Acceptance::kSpaces && FindsText()
               ? 1
               : 0;
  }

  void Run() override {
    while (slice.GoesOn() && Need() > 0) {
      subject_ = *slice.Open({PickSeed()});
      if (!is_calibrated_) {
        is_calibrated_ = acceptance_.Calibrate();
        has_no_parser_ = !is_calibrated_ && slice.GoesOn();
        continue;
      }
      FindKeywords();
      generator_.Vary(subject_.input.bytes,
                      [this](auto input, size_t focus) { Try(input, focus); });
    }
  }

 private:
  // Over the length limit, unless the user has set its pace.
  size_t MaxSize() const {
    return options.len_control > 0 ? state.length_limit.value()
                                   : state.length_limit.max();
  }

  // A decoder of machine code may pass for a parser.
  bool FindsText() {
    constexpr double kFading = 1.0 / 32;
    for (; judged_ < state.sources.novel.size(); ++judged_) {
      const std::string& input =
          state.corpus.inputs()[state.sources.novel[judged_]];
      if (input.size() > 4)
        text_share_ += kFading * (LooksLikeText(input) - text_share_);
    }
    return text_share_ > 0.2;
  }

  SeedId PickSeed() {
    const auto draw = [&]() -> SeedId {
      return state.sources.novel.empty() || random.OneIn(2)
                 ? slice.Draw()
                 : random.Pick(state.sources.novel);
    };
    return std::min({draw(), draw()}, [&](SeedId a, SeedId b) {
      return state.corpus.inputs()[a].size() < state.corpus.inputs()[b].size();
    });
  }

  void FindKeywords() {
    const auto& keywords = state.sources.dictionary.keywords();
    const size_t known = keywords.size();
    while (slice.GoesOn() && keyword_finder_.Step()) continue;
    if (keywords.size() > known) slice.ShareMetadata(subject_.id);
  }

  void Try(absl::string_view input, size_t focus) {
    if (input.size() > MaxSize()) return;
    const auto size = static_cast<uint32_t>(subject_.input.bytes.size());
    slice.Try(subject_, {{0, size, std::string(input)}}, "1 Generate-", focus);
  }

  const CoverageMap* RunText(absl::string_view text, size_t spaces) {
    if (text.size() + spaces > MaxSize()) return nullptr;
    padded_.assign(text.data(), text.size()).append(spaces, ' ');
    const Trace* trace = slice.Probe(padded_);
    if (trace && trace->is_new && trace->accepted &&
        state.coverage.HasNewEdge()) {
      // The spaces are no part of a find, unless it needs them.
      Try(text, text.size());
      if (slice.Probe(padded_) && state.coverage.HasNewEdge())
        Try(padded_, text.size());
      trace = slice.Probe(padded_);
    }
    return trace ? &trace->coverage : nullptr;
  }

  Subject subject_;
  std::string padded_;
  size_t judged_ = 0;
  double text_share_ = 0.5;
  bool is_calibrated_ = false;
  bool& has_no_parser_ = peers.handover().has_no_parser;
  const Acceptance::Run run_ = [this](absl::string_view text, size_t spaces) {
    return RunText(text, spaces);
  };
  Acceptance acceptance_{run_};
  KeywordFinder keyword_finder_{state.sources.dictionary,
                                peers.handover().tried_words, run_};
  Generator generator_{acceptance_, state.sources.dictionary, random};
};

}  // namespace

std::unique_ptr<Stage> MakeGenerateStage(const Search& search) {
  return MakeIf<GenerateStage>(search.options.tuning.generate &&
                                   search.mutants.allows_byte_edits() &&
                                   search.mutants.format() == nullptr,
                               search);
}

}  // namespace cerebro
