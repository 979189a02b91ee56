#include "engine/baseline/comparison.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/corpus/input_files.h"
#include "engine/exec/trailer.h"
#include "engine/report/outcome_log.h"
#include "engine/run_dir/difference_text.h"
#include "engine/structure/patch.h"

namespace cerebro {
namespace {

using enum Builds::Side;

constexpr int64_t kSlowdown = 10;
constexpr int64_t kLeastSlowMicros = 2 * kMicrosPerMilli;
// A result may differ from process to process, as an address does.
constexpr int kProcessesToConfirm = 6;
constexpr uint32_t kMaxGapInRange = 4;  // Brackets and blank lines.
constexpr size_t kMaxRecords = 20;
constexpr size_t kMaxShrunkGroups = 200;
constexpr int64_t kShrinkMicros = 2 * kMicrosPerSecond;
constexpr size_t kMaxQueuedBytes = size_t{8} << 20;
constexpr size_t kShownBefore = 40;
constexpr size_t kShownBytes = 400;

}  // namespace

Comparison::Comparison(Supervisor& supervisor, SearchState& state,
                       const InputFormat* format)
    : supervisor_(supervisor),
      state_(state),
      format_(format),
      builds_(supervisor),
      files_(state.seed_files.rbegin(), state.seed_files.rend()) {
  if (state.aim == nullptr) return;
  for (const AimedLine& line : state.aim->lines) {
    if (!line.spots.empty())
      lines_.emplace_back(
          Probe(state.program.binary(), state.aim->map, line.spots), &line);
  }
}

void Comparison::Take(Candidates& candidates) {
  if (QueueSeeds() && has_seeds_queued_) return;
  if (queue_.size() < Mailbox::kMaxBatch / 2) candidates.Take(queue_);
}

bool Comparison::QueueSeeds() {
  if (!queue_.empty()) return true;
  for (size_t bytes = 0;
       queue_.size() < Mailbox::kMaxBatch && bytes < kMaxQueuedBytes;) {
    std::string input;
    if (!files_.empty()) {
      input = ReadInput(files_.back().path, supervisor_.options().max_len)
                  .value_or("");
      files_.pop_back();
    } else if (next_seed_ == state_.corpus.size()) {
      break;
    } else if (!state_.corpus.seed(next_seed_++).is_initial) {
      input = state_.corpus.inputs()[next_seed_ - 1];
    }
    bytes += input.size();
    if (!input.empty() && TrailerOf(input).empty())
      queue_.push_back(std::move(input));
  }
  return has_seeds_queued_ = !queue_.empty();
}

absl::Status Comparison::Step() {
  // Slowdowns alone are worth less.
  const double share =
      builds_.observes(kBase) && builds_.observes(kOwn) ? 0.6 : 0.15;
  const int64_t start = supervisor_.elapsed_micros();
  if (spent_micros_ > share * start || !QueueSeeds()) return absl::OkStatus();
  const absl::Status status = CompareSome();
  spent_micros_ += supervisor_.elapsed_micros() - start;
  return status;
}

absl::Status Comparison::Finish() {
  while (QueueSeeds()) CEREBRO_RETURN_IF_ERROR(CompareSome());
  if (builds_.observes(kBase) != builds_.observes(kOwn)) {
    Log("WARNING: -base_fuzzer: only %s calls CerebroObserve, so no result is "
        "compared\n",
        builds_.observes(kOwn) ? "this build" : "the base");
  } else if (!builds_.observes(kOwn)) {
    Log("INFO: -base_fuzzer: to have results compared, pass them to "
        "CerebroObserve\n");
  }
  if (unsteady_ > 0)
    Log("INFO: -base_fuzzer: %d results vary within one build, and do not "
        "count\n",
        unsteady_);
  Log("Differences from the base: %d, in %d inputs compared\n", records_.size(),
      compared_);
  for (size_t i = 0; i < records_.size(); ++i) {
    Log("%3d.  %s; %d inputs\n      %s\n", i + 1,
        Printable(TitleOf(records_[i])), records_[i].count,
        Printable(records_[i].artifact));
  }
  return absl::OkStatus();
}

bool Comparison::Differs(const std::optional<Builds::Pair>& pair,
                         Kind kind) const {
  if (!pair) return false;
  const auto& [base, own] = *pair;
  return kind == kTime
             ? own.micros >= std::max(kLeastSlowMicros, kSlowdown * base.micros)
             : base.digest != own.digest && builds_.observes(kBase) &&
                   builds_.observes(kOwn);
}

absl::Status Comparison::CompareSome() {
  absl::StatusOr<std::vector<std::optional<Builds::Pair>>> pairs =
      builds_.Run(queue_);
  if (absl::IsAborted(pairs.status()))
    return absl::AbortedError(
        "-base_fuzzer: it ends before its first input; see that it runs by "
        "itself");
  CEREBRO_RETURN_IF_ERROR(pairs.status());
  for (size_t i = 0; i < pairs->size(); ++i) {
    compared_ += (*pairs)[i].has_value();
    for (const Kind kind : {kResult, kTime}) {
      if (Differs((*pairs)[i], kind))
        CEREBRO_RETURN_IF_ERROR(Examine(queue_[i], kind));
    }
  }
  queue_.erase(queue_.begin(), queue_.begin() + pairs->size());
  return absl::OkStatus();
}

absl::StatusOr<Comparison::Group> Comparison::GroupOf(const std::string& input,
                                                      Kind kind) {
  CEREBRO_ASSIGN_OR_RETURN(features, builds_.FeaturesOf(input));
  Group group = {kind, {}};
  const auto was_hit = [&all = features](EdgeId edge) {
    return std::ranges::binary_search(all, edge, {}, CounterOf);
  };
  const AimedLine* first = nullptr;
  const AimedLine* last = nullptr;
  for (const auto& [probe, line] : lines_) {
    if (!probe.IsHitIf(was_hit)) continue;
    if (last == nullptr || last + 1 != line || last->name != line->name ||
        line->number - last->number > kMaxGapInRange) {
      first = line;
      group.second.emplace_back();
    }
    last = line;
    group.second.back() =
        absl::StrCat(first->name, ":", first->number,
                     last != first ? absl::StrCat("-", last->number) : "");
  }
  return group;
}

absl::Status Comparison::Examine(std::string input, Kind kind) {
  CEREBRO_ASSIGN_OR_RETURN(first_group, GroupOf(input, kind));
  if (fates_.size() >= kMaxShrunkGroups && !fates_.contains(first_group))
    return absl::OkStatus();
  Fate& fate = fates_[first_group];
  if (fate.record) return ++records_[*fate.record].count, absl::OkStatus();
  // A busy machine makes an input slow once. That says nothing of its group.
  CEREBRO_ASSIGN_OR_RETURN(again, builds_.RunSteadily(input, 0));
  unsteady_ += kind == kResult && !again;
  if (!Differs(again, kind) || !std::has_single_bit(++fate.count))
    return absl::OkStatus();

  CEREBRO_RETURN_IF_ERROR(Shrink(input, kind));
  CEREBRO_ASSIGN_OR_RETURN(group, GroupOf(input, kind));
  if (!record_of_.contains(group)) {
    if (records_.size() == kMaxRecords) return absl::OkStatus();
    CEREBRO_ASSIGN_OR_RETURN(
        pair,
        builds_.RunSteadily(input, kind == kResult ? kProcessesToConfirm : 2));
    unsteady_ += kind == kResult && !pair;
    if (!pair || !Differs(pair, kind)) return absl::OkStatus();
    record_of_[group] = records_.size();
    CEREBRO_RETURN_IF_ERROR(Record(input, group, *pair));
  }
  fate.record = record_of_[group];
  ++records_[record_of_[group]].count;
  return absl::OkStatus();
}

absl::Status Comparison::Shrink(std::string& input, Kind kind) {
  const int64_t end = NowMicros() + kShrinkMicros;
  absl::Status status;
  for (size_t size = 0;
       status.ok() && size != input.size() && NowMicros() < end;) {
    size = input.size();
    ForEachCut(input, 1, [&](const Patch& cut) {
      std::string shorter = input;
      ApplyPatches({cut}, shorter);
      // Twice, as chance must not lead it. Nor may it end right at the bound.
      auto pairs = builds_.Run({shorter, shorter});
      status = pairs.status();
      if (status.ok() &&
          std::ranges::all_of(*pairs, [&](std::optional<Builds::Pair>& it) {
            if (it) (*it)[kOwn].micros /= 2;
            return Differs(it, kind);
          }))
        input = std::move(shorter);
      return status.ok() && NowMicros() < end;
    });
  }
  return status;
}

absl::Status Comparison::Record(const std::string& input, const Group& group,
                                const Builds::Pair& pair) {
  CEREBRO_ASSIGN_OR_RETURN(base, builds_.ResultOf(input, kBase));
  CEREBRO_ASSIGN_OR_RETURN(own, builds_.ResultOf(input, kOwn));
  const size_t parting = std::ranges::mismatch(base, own).in1 - base.begin();
  size_t offset = parting - std::min(parting, kShownBefore);
  if (const size_t line_end = base.find('\n', offset);
      offset > 0 && line_end < parting)
    offset = line_end + 1;
  const char* const kind = group.first == kTime ? DifferenceRecord::kOfTime
                                                : DifferenceRecord::kOfResult;
  const ArtifactWriter& artifacts = supervisor_.artifacts();
  const ArtifactWriter::Saved saved =
      artifacts.Save(kind, input, /*may_use_exact_path=*/false);
  const DifferenceRecord& record = records_.emplace_back(DifferenceRecord{
      .kind = kind,
      .lines = group.second,
      .artifact = saved.path,
      .input = input,
      .values = format_ != nullptr ? format_->Describe(input) : "",
      .offset = static_cast<int64_t>(offset),
      .base_result = base.substr(offset, kShownBytes),
      .result = own.substr(offset, kShownBytes),
      .base_size = std::ssize(base),
      .size = std::ssize(own),
      .base_micros = pair[kBase].micros,
      .micros = pair[kOwn].micros});
  Log("DIFFERENCE: %s\n", Printable(TitleOf(record)));
  LogText(record.values);
  LogText(SideBySide(record));
  if (!saved.problem.ok()) Log("WARNING: %s\n", saved.problem.message());
  Log("Its input is %s\n", artifacts.Shown(saved));
  LogInput(input);
  return absl::OkStatus();
}

}  // namespace cerebro
