#ifndef CEREBRO_FUZZTEST_API_DOMAIN_H_
#define CEREBRO_FUZZTEST_API_DOMAIN_H_

#include "fuzztest/domain_core.h"

#endif  // CEREBRO_FUZZTEST_API_DOMAIN_H_
