#ifndef CEREBRO_REPORTER_FINDING_DETAILS_H_
#define CEREBRO_REPORTER_FINDING_DETAILS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "reporter/summary.h"

namespace cerebro::reporter {

// The name of the fuzz test that the run was of; otherwise empty.
std::string TestOf(const Run& run);

// What GoogleTest says of a failed assertion, from its place on; or empty.
std::string AssertionIn(absl::string_view report);

// Sets the place of each finding, from the summary's sources.
void LocateFindings(Summary& summary);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_FINDING_DETAILS_H_
