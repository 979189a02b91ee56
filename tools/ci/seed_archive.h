#ifndef CEREBRO_TOOLS_CI_SEED_ARCHIVE_H_
#define CEREBRO_TOOLS_CI_SEED_ARCHIVE_H_

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace cerebro::ci {

// Visits the content of each file in a ZIP archive, stored or deflated. Their
// names are not used.
absl::Status ForEachZipped(
    absl::string_view archive,
    absl::FunctionRef<absl::Status(absl::string_view)> visit);

}  // namespace cerebro::ci

#endif  // CEREBRO_TOOLS_CI_SEED_ARCHIVE_H_
