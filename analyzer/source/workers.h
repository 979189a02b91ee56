#ifndef CEREBRO_ANALYZER_SOURCE_WORKERS_H_
#define CEREBRO_ANALYZER_SOURCE_WORKERS_H_

#include <cstddef>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace cerebro::source {

// Runs `work(i)` for each i below `count`, each in a process of its own so that
// a crash costs one result, and at most `parallel` at a time. Calls `done` in
// this process as each ends, with what `work` returned or how it died. The
// caller must have no other threads.
void RunInWorkers(
    size_t count, size_t parallel, absl::FunctionRef<std::string(size_t)> work,
    absl::FunctionRef<void(size_t, const absl::StatusOr<std::string>&)> done);

// Returns how many processors this process may use.
size_t AvailableProcessors();

}  // namespace cerebro::source

#endif  // CEREBRO_ANALYZER_SOURCE_WORKERS_H_
