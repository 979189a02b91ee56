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

// Writes to `corpus` what the engine cannot read where it is: the examples, the
// seed files, saved inputs of another version, and a few generated ones, always
// the same. Returns the folders that it can read.
absl::StatusOr<std::vector<std::string>> PrepareCorpus(
    const Subject& subject, const SavedInputs& saved, const std::string& corpus,
    bool takes_findings);

// Adds the inputs of a folder to `inputs`, unless that is null.
absl::Status AddFiles(const std::string& folder, std::vector<Input>* inputs);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_STARTING_INPUTS_H_
