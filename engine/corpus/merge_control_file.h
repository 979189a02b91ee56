#ifndef CEREBRO_ENGINE_CORPUS_MERGE_CONTROL_FILE_H_
#define CEREBRO_ENGINE_CORPUS_MERGE_CONTROL_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "engine/corpus/merge_selection.h"

// The file that lets a killed merge resume, in libFuzzer's layout: the number
// of files, how many of them are in the output folder, their paths; then for
// each file that has run "STARTED i size", and unless it failed "FT i ..." and
// "COV i ...".
//
// Feature numbers mean something only for one build and one set of flags. So
// each FT line starts with a stamp, and a line with another is not used.

namespace cerebro {

// The stamp is this version times 2^48, plus 48 bits of `build_hash`.
inline constexpr uint64_t kControlFileVersion = 1;
uint64_t ControlFileStamp(uint64_t build_hash);

std::string FormatControlHeader(const std::vector<MergeFile>& files,
                                size_t kept_count);
std::string FormatControlEntry(size_t index, const MergeFile& file,
                               uint64_t stamp);

// Returns the files, with their paths as Printable() gives them. An entry that
// is cut off or has another stamp comes back as not run.
absl::StatusOr<std::vector<MergeFile>> ParseControlFile(absl::string_view text,
                                                        uint64_t stamp);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_MERGE_CONTROL_FILE_H_
