#include "engine/fleet/member_mirror.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "engine/run_dir/snapshot.h"
#include "engine/search/stage_list.h"

namespace cerebro {
namespace {

// Each failure of a seed's mutant takes this much off the seed's energy.
constexpr double kDampingPerFailure = 0.5;
// A failure costs about as much time as this many runs, which earn it back.
constexpr double kRunsPerFailure = 5000;

}  // namespace

std::vector<std::string> MemberMirror::ExtraLibraries() const {
  std::vector<std::string> paths =
      absl::StrSplit(absl::string_view(notes_.libraries, notes_.libraries_size),
                     absl::ByChar('\0'), absl::SkipEmpty());
  if (paths.empty()) return paths;
  for (const std::string& loaded : InstrumentedObjects())
    std::erase(paths, loaded);
  return paths;
}

void MemberMirror::ReadTurns() {
  const uint64_t count = notes_.turn_count;
  read_turns_ = std::max(
      read_turns_, count - std::min(count, MemberNotes::kTurnCapacity / 2));
  for (; read_turns_ < marked_turns_; ++read_turns_) {
    const MemberNotes::Turn turn =
        notes_.turns[read_turns_ % MemberNotes::kTurnCapacity];
    const std::optional<SeedId> seed = state_.corpus.Find(turn.seed);
    if (!seed) continue;
    state_.scheduler.NoteRuns(*seed, turn.runs);
    state_.scheduler.Damp(*seed, 1 + turn.runs / kRunsPerFailure);
    state_.scheduler.Overdraw(*seed, turn.overdraft);
  }
}

void MemberMirror::CatchUp() {
  ReadTurns();
  notes_.sampled_hits.ForEach([this](EdgeId edge, uint32_t hits) {
    state_.scheduler.NoteSampledHit(
        edge, hits - std::exchange(read_hits_[edge], hits));
  });

  const size_t lines = std::min<size_t>(notes_.line_count, Aim::kMaxLines);
  read_line_runs_.resize(lines);
  state_.line_runs.resize(std::max(state_.line_runs.size(), lines));
  for (size_t line = 0; line < lines; ++line) {
    const uint64_t runs = notes_.line_runs[line];
    state_.line_runs[line] += runs - std::exchange(read_line_runs_[line], runs);
  }
  state_.observations.Merge(notes_.observations, read_observed_runs_);
  state_.start_up_edges.insert(
      notes_.start_up_edges,
      notes_.start_up_edges + std::min<size_t>(notes_.start_up_count,
                                               MemberNotes::kStartUpCapacity));

  bool has_new_calls = false;
  for (; read_calls_ < notes_.call_count; ++read_calls_) {
    const MemberNotes::Call call = notes_.indirect_calls[read_calls_];
    has_new_calls |= state_.program.AddCall(call.caller, call.callee);
  }
  if (has_new_calls) state_.scheduler.SetProgram(state_.program.model());

  state_.length_limit.RaiseTo(notes_.length_limit);
  // Whole cycles end where they began, but one has to be made for the ranks.
  const uint64_t seeds = state_.corpus.size();
  uint64_t turns = notes_.turns_begun - replayed_turns_;
  replayed_turns_ += turns;
  if (seeds == 0) return;
  if (turns > seeds) turns = seeds + turns % seeds;
  while (turns-- > 0) state_.scheduler.Next();
}

void MemberMirror::Conclude(bool has_failed) {
  CatchUp();
  const std::optional<SeedId> id = state_.corpus.Find(notes_.fuzzed_seed);
  if (!has_failed || !id) return;
  state_.scheduler.Damp(*id, kDampingPerFailure);
  // A seed that fails by itself gets no further, and is given up.
  Corpus::Seed& seed = state_.corpus.seed(*id);
  if (notes_.resume_step <= seed.resume_step) return;
  seed.resume_step = notes_.resume_step;
  seed.metadata.done_stages &= ~BitOf(StageId::solve);
}

}  // namespace cerebro
