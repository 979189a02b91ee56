#ifndef CEREBRO_REPORTER_JOIN_H_
#define CEREBRO_REPORTER_JOIN_H_

#include <vector>

#include "reporter/summary.h"

namespace cerebro::reporter {

// Makes one summary of those of a project's fuzzers, by their `target`. A bug
// that several meet is one finding, and a line has run if any has run it.
Summary Join(std::vector<Summary> parts);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_JOIN_H_
