// Puts the program's words, one after another, into the gaps of short texts: a
// deterministic dictionary stage. Havoc would draw most of them many times
// before it has drawn each once.

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/base/characters.h"
#include "engine/language/gaps.h"
#include "engine/mutate/mutator.h"
#include "engine/search/deterministic_stage.h"

namespace cerebro {
namespace {

constexpr size_t kLongestWord = 32;
constexpr size_t kMaxTextBytes = 512;
constexpr size_t kSiblings = 16;  // On each side, beyond the last find.
constexpr size_t kWordsPerBatch = 32;
constexpr int kDraws = 8;

bool IsShortText(absl::string_view input) {
  return input.size() <= kMaxTextBytes && LooksLikeText(input);
}

class WordStage : public DeterministicStage {
 public:
  explicit WordStage(const Search& search)
      : DeterministicStage(search, StageId::words,
                           {.prior = 0.4, .floor = 0.1, .runs = 256}) {}

  double Need() override {
    const std::vector<SeedId>& novel = state.sources.novel;
    for (; read_seeds_ < novel.size(); ++read_seeds_) {
      if (IsShortText(state.corpus.inputs()[novel[read_seeds_]]))
        texts_.push_back(novel[read_seeds_]);
    }
    if (2 * texts_.size() <= novel.size()) return 0;
    ListWords();
    return words_.empty() ? 0 : 1;
  }

  void Run() override {
    DeterministicStage::Need() >= 1 ? DeterministicStage::Run() : SweepAGap();
  }

 private:
  // How far one context has come.
  struct Sweep {
    size_t next_word = 0;
    uint32_t batches = 0;
    uint32_t fruitful_batches = 0;
  };

  // In the order of the program's tables.
  void ListWords() {
    const auto& tokens = state.sources.dictionary.tokens();
    for (; read_tokens_ < tokens.size(); ++read_tokens_) {
      const std::string& word = tokens[read_tokens_].bytes;
      if (word.size() <= kLongestWord && IsName(word) &&
          indices_.try_emplace(word, words_.size()).second)
        words_.emplace_back(word);
    }
  }

  // Returns whether it has found an edge.
  bool Fill(const Subject& subject, const Gap& gap, absl::string_view word) {
    const uint64_t edges = slice.keeper.edges();
    slice.Try(subject, {{gap.begin, gap.size, std::string(word)}}, "1 Word-",
              gap.begin);
    return slice.keeper.edges() > edges;
  }

  // One call of a built-in that works leads to its whole table.
  void Examine(Subject& subject) override {
    const absl::string_view text = subject.input.bytes;
    if (!IsShortText(text)) return;
    for (const Gap& gap : FindGaps(text, state.sources.dictionary)) {
      const auto known = indices_.find(text.substr(gap.begin, gap.size));
      if (known == indices_.end() || !slice.GoesOn() ||
          !swept_.insert(HashOf(2 * known->second / kSiblings, gap.context))
               .second)
        continue;
      for (const int step : {1, -1}) {
        for (size_t i = known->second + step, left = kSiblings;
             i < words_.size() && left > 0; i += step, --left) {
          if (Fill(subject, gap, words_[i])) left = kSiblings;
        }
      }
    }
  }

  // Each context gets each word in turn, in whichever seed. One that has had
  // few, or has paid, goes first.
  void SweepAGap() {
    SeedId seed = 0;
    Gap gap = {};
    double best = 0;
    for (int i = 0; i < kDraws; ++i) {
      const SeedId id = random.Pick(texts_);
      const std::vector<Gap> gaps =
          FindGaps(state.corpus.inputs()[id], state.sources.dictionary);
      if (gaps.empty()) continue;
      const Gap& it = random.Pick(gaps);
      const Sweep& sweep = sweeps_[it.context];
      const double worth = (sweep.fruitful_batches + 0.5) / (sweep.batches + 4);
      if (worth > best) std::tie(seed, gap, best) = std::tie(id, it, worth);
    }
    if (best == 0) return;
    const Subject subject = *slice.Open({seed});
    Sweep& sweep = sweeps_[gap.context];
    if (sweep.batches++ == 0) sweep.next_word = random.Below(words_.size());
    bool has_found = false;
    for (size_t i = 0; i < kWordsPerBatch && slice.GoesOn(); ++i)
      has_found |=
          Fill(subject, gap, words_[sweep.next_word++ % words_.size()]);
    sweep.fruitful_batches += has_found;
  }

  size_t read_seeds_ = 0;
  size_t read_tokens_ = 0;
  std::vector<SeedId> texts_;
  std::vector<absl::string_view> words_;
  absl::flat_hash_map<absl::string_view, size_t> indices_;  // In words_.
  absl::flat_hash_map<uint64_t, Sweep> sweeps_;             // By context.
  absl::flat_hash_set<uint64_t> swept_;  // A stretch of words_, in a context.
};

}  // namespace

std::unique_ptr<Stage> MakeWordStage(const Search& search) {
  return MakeIf<WordStage>(search.options.tuning.words &&
                               search.mutants.allows_byte_edits() &&
                               search.mutants.format() == nullptr,
                           search);
}

}  // namespace cerebro
