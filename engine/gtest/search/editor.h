#ifndef CEREBRO_ENGINE_GTEST_SEARCH_EDITOR_H_
#define CEREBRO_ENGINE_GTEST_SEARCH_EDITOR_H_

#include "engine/gtest/values/type.h"
#include "engine/mutate/edit.h"

namespace cerebro::gtest {

// Makes one random edit that knows the types: adds, drops or moves elements and
// subtrees, picks another alternative, or gives a number or a string the value
// of another. The result may be out of bounds, which decoding mends.
// Other inputs are decoded into `donor`, whose memory the next edit uses again.
void EditValue(const Type& arguments, Value& value, Value& donor,
               EditSources& sources, Random& random);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SEARCH_EDITOR_H_
