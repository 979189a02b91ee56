#include "engine/search/search_log.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "engine/base/log.h"
#include "engine/mutate/dictionary_file.h"
#include "engine/report/coverage_log.h"

namespace cerebro {

Progress SearchLog::Measure(const Effort& effort) const {
  return {.runs = effort.runs,
          .micros = effort.micros,
          .edges = state_.coverage.covered_edges(),
          .features = state_.coverage.covered_features(),
          .seeds = state_.corpus.size(),
          .corpus_bytes = state_.corpus.total_bytes(),
          .rss_bytes = effort.rss_bytes};
}

void SearchLog::Event(absl::string_view event, Progress progress,
                      absl::string_view suffix) const {
  if (event != "INITED") progress.length_limit = state_.length_limit.value();
  LogProgress(event, progress, suffix);
}

void SearchLog::Change(const SearchState::Change& change,
                       const Progress& progress,
                       absl::string_view edits) const {
  Event(change.kind == SearchState::Change::kAdded ? "NEW" : "REDUCE", progress,
        absl::StrCat(" L: ", state_.corpus.inputs()[change.seed].size(), "/",
                     state_.corpus.largest_ever(), " MS: ", edits));
}

void SearchLog::Schedule(bool always) {
  const Scheduler& scheduler = state_.scheduler;
  const PotentialTable& potentials = scheduler.potentials();
  const size_t functions = potentials.covered_count();
  const size_t edges = state_.coverage.covered_edges();
  // A tenth more functions, or a new cycle after new edges.
  if (!always && functions * 10 <= logged_functions_ * 11 &&
      (scheduler.cycle() == logged_cycle_ || edges == logged_edges_)) {
    return;
  }
  logged_cycle_ = scheduler.cycle();
  logged_functions_ = functions;
  logged_edges_ = edges;
  const ParetoSorter::QueueSizes queues = scheduler.queue_sizes();
  Log("INFO: cycle: %d queues: P: %d D: %d N: %d R: %d functions: %d/%d "
      "potential: %.0f\n",
      scheduler.cycle(), queues.frontier, queues.waiting, queues.fresh,
      queues.done, functions, potentials.graph().size(),
      potentials.TotalPotential());
}

void SearchLog::RecommendedDictionary() const {
  constexpr size_t kMaxEntries = 200;
  std::vector<Dictionary::Token*> tokens = state_.sources.dictionary.proven();
  if (tokens.empty()) return;
  std::stable_sort(
      tokens.begin(), tokens.end(),
      [](const auto* a, const auto* b) { return a->finds > b->finds; });
  tokens.resize(std::min(tokens.size(), kMaxEntries));
  Log("###### Recommended dictionary. ######\n");
  for (const Dictionary::Token* token : tokens) {
    Log("%s # Uses: %d\n", FormatDictionaryEntry(token->bytes), token->finds);
  }
  Log("###### End of recommended dictionary. ######\n");
}

void SearchLog::Coverage() const {
  LogCoverage(state_.program.binary(), state_.coverage, [this](FunctionId id) {
    return state_.scheduler.potentials().Holders(id);
  });
}

}  // namespace cerebro
