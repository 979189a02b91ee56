#ifndef CEREBRO_ENGINE_GTEST_MODES_SAVED_FILES_H_
#define CEREBRO_ENGINE_GTEST_MODES_SAVED_FILES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Reads a file as its folder's version says. A finding of a sequence makes the
// calls of its signature, wherever they now stand in the test.
absl::StatusOr<Input> OpenFile(const Subject& subject, const std::string& path);

// Has workers do the same for these files and folders, which the engine reads.
absl::Status TranslateFiles(Subject& subject,
                            const std::vector<std::string>& paths);

// Saves and signs a finding, and returns its path.
absl::StatusOr<std::string> SaveFinding(Subject& subject,
                                        const SavedInputs& saved,
                                        const std::string& kind,
                                        const Input& input);
// What a failure says of that.
std::string NoteOfSaving(const std::string& path);

// Gives a finding its signature.
absl::Status Sign(Subject& subject, const std::string& path,
                  const Input& input);

// Fails the test if the finding's signature says that it has lost its meaning.
// Not found if it has none.
absl::Status CheckSignature(Subject& subject, const std::string& path,
                            const Input& input);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_SAVED_FILES_H_
