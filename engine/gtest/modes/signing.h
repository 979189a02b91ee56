#ifndef CEREBRO_ENGINE_GTEST_MODES_SIGNING_H_
#define CEREBRO_ENGINE_GTEST_MODES_SIGNING_H_

#include <string>

#include "absl/status/status.h"
#include "engine/gtest/run/subject.h"

namespace cerebro::gtest {

// Gives a finding its signature.
absl::Status Sign(Subject& subject, const std::string& path,
                  const Input& input);

// Fails the test if the finding's signature says that it has lost its meaning.
// Not found if it has none.
absl::Status CheckSignature(Subject& subject, const std::string& path,
                            const Input& input);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_MODES_SIGNING_H_
