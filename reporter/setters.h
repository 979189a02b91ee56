#ifndef CEREBRO_REPORTER_SETTERS_H_
#define CEREBRO_REPORTER_SETTERS_H_

#include "reporter/summary.h"

namespace cerebro::reporter {

// A condition that no input has changed may test what other blocked code sets.
// Going by the names in the source text, this finds a line that does.
void FindSetters(Summary& summary);

}  // namespace cerebro::reporter

#endif  // CEREBRO_REPORTER_SETTERS_H_
