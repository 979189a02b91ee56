#include "engine/mutate/mutator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/strings/str_cat.h"
#include "engine/base/characters.h"
#include "engine/mutate/edits.h"

namespace cerebro {
namespace {

struct Operator {
  const char* name;
  bool (*apply)(Edit&);
  // Prior weights.
  uint8_t for_binary;
  uint8_t for_text;
  enum { kPlain, kSplices, kText, kRecords } kind = kPlain;
};

#define CEREBRO_OPERATOR(name, ...) \
  { #name, edits::name, __VA_ARGS__ }
constexpr Operator kOperators[] = {
    CEREBRO_OPERATOR(FlipBit, 10, 3),
    CEREBRO_OPERATOR(SetByte, 12, 3),
    CEREBRO_OPERATOR(AddToInteger, 10, 2),
    CEREBRO_OPERATOR(SetBoundaryValue, 12, 2),
    CEREBRO_OPERATOR(SetLengthField, 2, 1),
    CEREBRO_OPERATOR(InsertByte, 3, 1),
    CEREBRO_OPERATOR(InsertRun, 4, 2),
    CEREBRO_OPERATOR(FillBlock, 3, 1),
    CEREBRO_OPERATOR(EraseBlock, 8, 6),
    CEREBRO_OPERATOR(CloneBlock, 4, 3),
    CEREBRO_OPERATOR(CopyBlock, 4, 2),
    CEREBRO_OPERATOR(SwapBlocks, 2, 1),
    CEREBRO_OPERATOR(RepeatBlock, 3, 3),
    CEREBRO_OPERATOR(SpliceInsert, 4, 4, Operator::kSplices),
    CEREBRO_OPERATOR(SpliceOverwrite, 4, 2, Operator::kSplices),
    CEREBRO_OPERATOR(SpliceTail, 3, 3, Operator::kSplices),
    CEREBRO_OPERATOR(ExtendPart, 6, 4, Operator::kRecords),
    CEREBRO_OPERATOR(SpliceRecord, 16, 4, Operator::kRecords),
    CEREBRO_OPERATOR(InsertToken, 3, 4),
    CEREBRO_OPERATOR(OverwriteToken, 3, 3),
    CEREBRO_OPERATOR(ApplySeedHint, 6, 4),
    CEREBRO_OPERATOR(ApplyRecentHint, 4, 3),
    CEREBRO_OPERATOR(SetCharacter, 1, 5, Operator::kText),
    CEREBRO_OPERATOR(InsertCharacter, 1, 5, Operator::kText),
    CEREBRO_OPERATOR(ReplaceWord, 1, 10, Operator::kText),
    CEREBRO_OPERATOR(SwapKeyword, 1, 10, Operator::kText),
    CEREBRO_OPERATOR(RenameWord, 0, 4, Operator::kText),
    CEREBRO_OPERATOR(InsertWord, 1, 7, Operator::kText),
    CEREBRO_OPERATOR(ChangeNumber, 1, 4, Operator::kText),
    CEREBRO_OPERATOR(ErasePhrase, 1, 5, Operator::kText),
    CEREBRO_OPERATOR(InsertPhrase, 1, 7, Operator::kText),
    CEREBRO_OPERATOR(ReplacePhrase, 1, 9, Operator::kText),
    CEREBRO_OPERATOR(WrapPhrase, 1, 5, Operator::kText),
    CEREBRO_OPERATOR(SpliceStatement, 1, 6, Operator::kText),
};
#undef CEREBRO_OPERATOR
static_assert(std::size(kOperators) == Mutator::kOperatorCount);

constexpr std::array<double, 5> kHeightPriors = {5, 5, 3, 1.5, 0.5};

constexpr uint32_t kMutantsPerRefresh = 8192;
// A new hit count teaches less about an operator than a new edge.
constexpr double kHitCountFindWorth = 0.1;
// A choice starts as if it had made this many finds at the average rate.
constexpr double kPriorFinds = 3;
// Yield moves a choice's weight by at most this factor either way.
constexpr double kMaxYieldFactor = 4;
constexpr double kFadePerRefresh = 0.995;

}  // namespace

bool LooksLikeText(absl::string_view input) {
  const absl::string_view start = input.substr(0, 512);
  const size_t text_bytes =
      std::count_if(start.begin(), start.end(), IsTextByte);
  // A byte or two have no words or brackets to respect.
  return start.size() > 2 && text_bytes * 8 >= start.size() * 7;
}

template <size_t kChoices>
void YieldTable<kChoices>::SetPriors(
    const std::array<double, kChoices>& priors) {
  priors_ = priors;
  Refresh();
}

template <size_t kChoices>
void YieldTable<kChoices>::Refresh() {
  const double rate = std::accumulate(finds_.begin(), finds_.end(), 0.0) /
                      std::accumulate(uses_.begin(), uses_.end(), 1.0);
  std::array<double, kChoices> weights;
  size_t next = 0;
  for (size_t i = 0; i < kChoices; ++i) {
    const double yield =
        (finds_[i] + kPriorFinds) / (uses_[i] * rate + kPriorFinds);
    weights[i] =
        priors_[i] * std::clamp(yield, 1 / kMaxYieldFactor, kMaxYieldFactor);
    finds_[i] *= kFadePerRefresh;
    uses_[i] *= kFadePerRefresh;
    if (priors_[i] > 0) slots_[next++] = i;  // None starves.
  }
  const double step = std::accumulate(weights.begin(), weights.end(), 0.0) /
                      (slots_.size() - next);
  size_t choice = 0;
  for (double left = weights[0] - step / 2; next < slots_.size();
       left -= step) {
    while (left < 0) left += weights[++choice];
    slots_[next++] = choice;
  }
}

Mutator::Mutator(const Options& options, Random& random, EditSources& sources)
    : options_(options), random_(random), sources_(sources) {
  std::array<double, kOperatorCount> for_binary;
  std::array<double, kOperatorCount> for_text;
  for (size_t i = 0; i < kOperatorCount; ++i) {
    const bool allowed =
        (options.cross_over || kOperators[i].kind != Operator::kSplices) &&
        (options.tuning.lengths || kOperators[i].kind != Operator::kRecords) &&
        (options.tuning.text_edits || kOperators[i].kind != Operator::kText);
    for_binary[i] = allowed ? kOperators[i].for_binary : 0;
    for_text[i] = allowed ? kOperators[i].for_text : 0;
  }
  binary_policy_.operators.SetPriors(for_binary);
  text_policy_.operators.SetPriors(for_text);
  binary_policy_.heights.SetPriors(kHeightPriors);
  text_policy_.heights.SetPriors(kHeightPriors);
}

void Mutator::BeginTurn(absl::string_view seed, size_t focus) {
  policy_ = LooksLikeText(seed) ? &text_policy_ : &binary_policy_;
  seed_focus_ = focus;
  if (options_.tuning.operator_yield &&
      policy_->mutants_since_refresh >= kMutantsPerRefresh) {
    policy_->mutants_since_refresh = 0;
    policy_->operators.Refresh();
    policy_->heights.Refresh();
  }
}

// The caller stacks its calls, and a second edit would spoil a number.
size_t Mutator::MutateValue(uint8_t* data, size_t size, size_t limit) {
  constexpr size_t kLargestNumber = 8;
  const std::vector<OperandHint>& hints = sources_.seed_hints;
  if (!hints.empty() && random_.OneIn(2)) {
    // Best is a compare of this very value.
    const absl::string_view value(reinterpret_cast<char*>(data), size);
    const size_t first = random_.Below(hints.size());
    for (size_t i = 0; i < hints.size(); ++i) {
      const OperandHint& hint = hints[(first + i) % hints.size()];
      absl::string_view found(hint.found, hint.found_size);
      absl::string_view wanted(hint.wanted, hint.wanted_size);
      if (size == limit && size < found.size()) {  // It may have been widened.
        found = found.substr(0, size);
        wanted = wanted.substr(0, size);
      }
      if (found != value || wanted.empty() || wanted.size() > limit) continue;
      last_edit_count_ = 0;
      last_token_ = nullptr;
      return wanted.copy(reinterpret_cast<char*>(data), limit);
    }
  }
  return Mutate(data, size, limit,
                limit <= kLargestNumber ? 1 : options_.max_stack);
}

size_t Mutator::Mutate(uint8_t* data, size_t size, size_t limit,
                       size_t max_stack) {
  if (limit == 0) return 0;
  if (size == 0) data[size++] = random_.Next();
  last_shifts_.clear();
  Edit edit(data, std::min(size, limit), limit, seed_focus_, random_, sources_,
            last_shifts_);

  Policy& policy = *policy_;
  ++policy.mutants_since_refresh;
  const uint64_t bits = random_.Next();
  last_height_ = policy.heights.Draw(bits);
  policy.heights.NoteUse(last_height_);
  const size_t most = size_t{1} << last_height_;
  // Many edits leave nothing of a short input.
  const size_t count =
      std::min({random_.Between(most / 2 + 1, most), max_stack, edit.size + 1});
  // Drawn one ahead, so that the processor learns early where the call goes.
  uint8_t next = policy.operators.Draw(bits >> 56);
  for (size_t done = 0; done < count;) {
    const uint8_t choice =
        std::exchange(next, policy.operators.Draw(random_.Next() >> 56));
    policy.operators.NoteUse(choice);
    last_edits_[done] = choice;
    done += kOperators[choice].apply(edit);
  }
  last_edit_count_ = count;
  last_focus_ = edit.focus;
  last_token_ = edit.token;
  if (options_.only_ascii) ForceAscii(data, edit.size);
  return edit.size;
}

void Mutator::Reward(bool found_edge) {
  const double worth = found_edge ? 1 : kHitCountFindWorth;
  policy_->heights.NoteFind(last_height_, worth);
  for (size_t i = 0; i < last_edit_count_; ++i) {
    policy_->operators.NoteFind(last_edits_[i], worth);
  }
  if (found_edge && last_token_ != nullptr) {
    sources_.dictionary.Reward(*last_token_);
  }
}

std::string Mutator::DescribeLast() const {
  std::string text = absl::StrCat(last_edit_count_, " ");
  for (size_t i = 0; i < last_edit_count_; ++i) {
    absl::StrAppend(&text, kOperators[last_edits_[i]].name, "-");
  }
  return text;
}

void ForceAscii(uint8_t* data, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const uint8_t byte = data[i] & 0x7F;
    data[i] = IsTextByte(byte) ? byte : ' ';
  }
}

}  // namespace cerebro
