#ifndef CEREBRO_ENGINE_CORPUS_INPUT_FILES_H_
#define CEREBRO_ENGINE_CORPUS_INPUT_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/files.h"

namespace cerebro {

// Returns the files in and among `paths`, and logs what it has to leave out.
absl::StatusOr<FileListing> ListInputs(const std::vector<std::string>& paths);

// Returns the paths that the value of -seed_inputs names, and logs those that
// do not exist. A list that leaves none is an error. Text that is a path as it
// stands is never split or trimmed.
absl::StatusOr<std::vector<std::string>> ExtraSeedPaths(absl::string_view flag);

// Sorts by size; equals keep their order.
// Of an output folder of AFL++, only the queues are seeds, and what this engine
// has put there. Returns how many crashes it has taken out.
size_t KeepAflQueues(std::vector<FileEntry>& files);
// Both of those.
absl::StatusOr<FileListing> ListSeedFiles(
    const std::vector<std::string>& paths);

void SortSmallestFirst(std::vector<FileEntry>& files);

// Reads an input whole, or cut to `max_len` unless that is 0. A trailer does
// not count.
absl::StatusOr<std::string> ReadInput(const std::string& path, size_t max_len);

// Logs one warning if ReadInput() would cut any of these.
void WarnOfCutFiles(const std::vector<FileEntry>& files, size_t max_len);

}  // namespace cerebro

#endif  // CEREBRO_ENGINE_CORPUS_INPUT_FILES_H_
