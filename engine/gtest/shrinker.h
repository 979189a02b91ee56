#ifndef CEREBRO_ENGINE_GTEST_SHRINKER_H_
#define CEREBRO_ENGINE_GTEST_SHRINKER_H_

#include "absl/functional/function_ref.h"
#include "engine/gtest/type.h"

namespace cerebro::gtest {

enum class Verdict { kSameBug, kNotThatBug, kGiveUp };

// Returns the simplest value found that `judge` says shows the same bug as
// `value`: shorter containers, numbers nearer to zero, letters for other bytes.
// Every candidate is within the type's bounds.
Value Shrink(const Type& type, Value value,
             absl::FunctionRef<Verdict(const Value&)> judge);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SHRINKER_H_
