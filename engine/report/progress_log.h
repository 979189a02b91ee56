#ifndef CEREBRO_ENGINE_REPORT_PROGRESS_LOG_H_
#define CEREBRO_ENGINE_REPORT_PROGRESS_LOG_H_

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

// The lines that show how a run is going. Their formats are libFuzzer's.

namespace cerebro {

struct Progress {
  uint64_t runs = 0;
  int64_t micros = 0;
  size_t edges = 0;
  size_t features = 0;
  size_t seeds = 0;
  uint64_t corpus_bytes = 0;
  size_t length_limit = 0;  // 0 leaves it out.
  uint64_t rss_bytes = 0;
};

// "#N\tEVENT cov: ... rss: NMb", then `suffix`.
void LogProgress(absl::string_view event, const Progress& progress,
                 absl::string_view suffix = "");

void LogDone(uint64_t runs, int64_t micros);
void LogStopRequested();

// The seed, and the counters and tables that have registered.
void LogStart(uint32_t seed);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_REPORT_PROGRESS_LOG_H_
