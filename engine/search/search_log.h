#ifndef CEREBRO_ENGINE_SEARCH_SEARCH_LOG_H_
#define CEREBRO_ENGINE_SEARCH_SEARCH_LOG_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "engine/report/progress_log.h"
#include "engine/search/search_state.h"

namespace cerebro {

// The lines about a search, from its worker or from a supervisor.
class SearchLog {
 public:
  // What the state does not know.
  struct Effort {
    uint64_t runs;
    int64_t micros;
    uint64_t rss_bytes;
  };

  explicit SearchLog(const SearchState& state) : state_(state) {}

  Progress Measure(const Effort& effort) const;

  // "INITED", "RELOAD", "pulse" or "DONE".
  void Event(absl::string_view event, Progress progress,
             absl::string_view suffix = "") const;
  // "NEW" or "REDUCE".
  void Change(const SearchState::Change& change, const Progress& progress,
              absl::string_view edits) const;

  // The sorter's queues and the potential, if they are news or `always`.
  void Schedule(bool always);
  void RecommendedDictionary() const;
  void Coverage() const;  // For -print_coverage.

 private:
  const SearchState& state_;
  uint32_t logged_cycle_ = 0;
  size_t logged_functions_ = 0;
  size_t logged_edges_ = 0;
};

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_SEARCH_SEARCH_LOG_H_
