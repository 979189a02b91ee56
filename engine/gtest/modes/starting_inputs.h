#ifndef CEREBRO_ENGINE_GTEST_MODES_STARTING_INPUTS_H_
#define CEREBRO_ENGINE_GTEST_MODES_STARTING_INPUTS_H_

// What a test starts from, in either mode.

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/gtest/data/saved_inputs.h"
#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// The start of the engine's command line. Later flags override these.
std::vector<std::string> EngineDefaults(const Subject& subject);

// The input whose first string is the content of a seed file. For a test with
// no string parameter, that is the input.
absl::StatusOr<Input> ReadSeed(const Subject& subject, const std::string& path);
absl::StatusOr<std::vector<std::string>> ListSeeds(const Subject& subject);

// The folders that the engine can read as they are.
std::vector<std::string> ReadableFolders(const Subject& subject,
                                         const SavedInputs& saved,
                                         bool takes_findings);

// Calls `take` with the rest of what it is to start from: the examples, the
// seeds, saved inputs that mean something else by now, and a few generated
// ones, always the same.
absl::Status ForEachStartingInput(
    const Subject& subject, const SavedInputs& saved, bool takes_findings,
    absl::FunctionRef<absl::Status(const std::string& input)> take);

// Adds the inputs of a folder to `inputs`, unless that is null.
absl::Status AddFiles(const std::string& folder, std::vector<Input>* inputs);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_STARTING_INPUTS_H_
