#ifndef CEREBRO_TESTS_FUZZ_PLAIN_ABSEIL_H_
#define CEREBRO_TESTS_FUZZ_PLAIN_ABSEIL_H_

// Comes first in each file that is built with ASan. Abseil's library is not,
// and the code in its headers has to agree with it on layouts and poisoning.

#include "absl/base/config.h"
#undef ABSL_HAVE_ADDRESS_SANITIZER

#endif  // CEREBRO_TESTS_FUZZ_PLAIN_ABSEIL_H_
