#include "engine/report/progress_log.h"

#include <unistd.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/clock.h"
#include "engine/base/log.h"
#include "sancov-hooks/modules.h"

namespace cerebro {
namespace {

std::string ShortSize(uint64_t bytes) {
  if (bytes < 1 << 14) return absl::StrCat(bytes, "b");
  if (bytes < 1 << 24) return absl::StrCat(bytes >> 10, "Kb");
  return absl::StrCat(bytes >> 20, "Mb");
}

// Adds up the modules of one line.
struct ModuleList {
  size_t count = 0;
  size_t size = 0;
  std::string ranges;

  void Add(size_t items, const void* begin, const char* comma,
           const void* end) {
    ++count;
    size += items;
    absl::StrAppendFormat(&ranges, "%d [%p%s%p), ", items, begin, comma, end);
  }
};

}  // namespace

void LogProgress(absl::string_view event, const Progress& progress,
                 absl::string_view suffix) {
  Log("#%d\t%-6s cov: %d ft: %d corp: %d/%s%s exec/s: %d rss: %dMb%s\n",
      progress.runs, event, progress.edges, progress.features, progress.seeds,
      ShortSize(progress.corpus_bytes),
      progress.length_limit > 0 ? absl::StrCat(" lim: ", progress.length_limit)
                                : "",
      PerSecond(progress.runs, progress.micros), progress.rss_bytes >> 20,
      suffix);
}

void LogDone(uint64_t runs, int64_t micros) {
  Log("Done %d runs in %d second(s)\n", runs, micros / kMicrosPerSecond);
}

void LogStopRequested() {
  Log("==%d== INFO: libFuzzer: exiting as requested\n", getpid());
}

void LogStart(uint32_t seed) {
  Log("INFO: Running with Cerebro %s\nINFO: Seed: %d\n", CEREBRO_VERSION, seed);
  ModuleList counters;
  ModuleList tables;
  for (size_t i = 0; i < hooks::ModuleCount(); ++i) {
    const hooks::Module& module = hooks::GetModule(i);
    counters.Add(module.size, module.counters, ", ",
                 module.counters + module.size);
    if (module.pc_table != nullptr) {
      tables.Add(module.size, module.pc_table, ",",
                 module.pc_table + module.size);
    }
  }
  if (counters.count > 0) {
    Log("INFO: Loaded %d modules   (%d inline 8-bit counters): %s\n",
        counters.count, counters.size, counters.ranges);
  }
  if (tables.count > 0) {
    Log("INFO: Loaded %d PC tables (%d PCs): %s\n", tables.count, tables.size,
        tables.ranges);
  }
}

}  // namespace cerebro
