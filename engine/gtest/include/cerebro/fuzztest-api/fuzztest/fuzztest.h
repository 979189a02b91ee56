#ifndef CEREBRO_FUZZTEST_API_FUZZTEST_H_
#define CEREBRO_FUZZTEST_API_FUZZTEST_H_

// FuzzTest's API on Cerebro, for suites that were written for FuzzTest. Link
// with libcerebro_fuzz_test.a and GoogleTest.

// Suites have come to rely on what FuzzTest's own header includes.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>
#include <iostream>

#include "fuzztest/domain_core.h"
#include "fuzztest/fuzztest_macros.h"

#ifdef CEREBRO_INTERNAL_HAS_ABSEIL
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/types/span.h"
#endif

#endif  // CEREBRO_FUZZTEST_API_FUZZTEST_H_
