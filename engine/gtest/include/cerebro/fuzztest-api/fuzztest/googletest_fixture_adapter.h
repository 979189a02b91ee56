#ifndef CEREBRO_FUZZTEST_API_GOOGLETEST_FIXTURE_ADAPTER_H_
#define CEREBRO_FUZZTEST_API_GOOGLETEST_FIXTURE_ADAPTER_H_

#include "fuzztest/fuzztest.h"

namespace fuzztest {

// One GoogleTest fixture for all inputs.
template <typename Fixture>
class PerFuzzTestFixtureAdapter : public Fixture {
 private:
  void TestBody() override {}
};

// A new one for each input.
template <typename Fixture>
class PerIterationFixtureAdapter : public PerFuzzTestFixtureAdapter<Fixture> {
 public:
  using CerebroIsFresh = void;
};

}  // namespace fuzztest

#endif  // CEREBRO_FUZZTEST_API_GOOGLETEST_FIXTURE_ADAPTER_H_
