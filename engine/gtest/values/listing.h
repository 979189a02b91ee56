#ifndef CEREBRO_ENGINE_GTEST_VALUES_LISTING_H_
#define CEREBRO_ENGINE_GTEST_VALUES_LISTING_H_

// A test's arguments as lines of C++.

#include <string>

#include "engine/gtest/values/remarks.h"

namespace cerebro::gtest {

enum class Listing : uint8_t {
  // A declaration for each parameter, or for a call sequence a whole TEST_F.
  kForFailure,
  // The same. But a parameter whose styles are all among Shape's first keeps to
  // one line, with no comment and no name of ours: scripts read those.
  kForFile,
  kAsExample,  // Empty if there is no such form.
};

// `remarks` may be null.
std::string List(Listing listing, const internal::FuzzTest& test,
                 const Type& arguments, const Value& value,
                 const Remarks* remarks);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_VALUES_LISTING_H_
