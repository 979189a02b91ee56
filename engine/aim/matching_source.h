#ifndef CEREBRO_ENGINE_AIM_MATCHING_SOURCE_H_
#define CEREBRO_ENGINE_AIM_MATCHING_SOURCE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "analyzer/lines/source_file.h"
#include "engine/aim/diff.h"

namespace cerebro {

// Moves the lines of `change` to where `lines` has their text, as patch does.
// Fails with the first that it does not have.
absl::Status FitTo(const std::vector<std::string>& lines, ChangedFile& change);

// The binary's file that a diff means.
struct MatchingSource {
  std::vector<uint32_t> files;  // Its names in the table; none if it has none.
  std::vector<std::string> lines;  // Empty unless the diff fits them.
  std::string warning;
};

// `namesakes` are the files of the table that have the name of `change`, in any
// folder. Fails if the binary was built from other text than the diff leaves.
absl::StatusOr<MatchingSource> MatchSource(
    const LineTable& table, const std::vector<uint32_t>& namesakes,
    ChangedFile& change);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_AIM_MATCHING_SOURCE_H_
