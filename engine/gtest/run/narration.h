#ifndef CEREBRO_ENGINE_GTEST_RUN_NARRATION_H_
#define CEREBRO_ENGINE_GTEST_RUN_NARRATION_H_

#include <string>

#include "engine/gtest/run/subject.h"
#include "engine/gtest/values/listing.h"

namespace cerebro::gtest {

struct Narration {
  std::string text;
  // The same arguments, with each drawn value as it was taken.
  std::string settled_bytes;
};

// Lists the arguments that `input` stands for. Where that takes the test's own
// code, such as a domain's function, PrintTo() or the calls of a sequence, a
// muted child runs it as far as it gets.
Narration Narrate(Subject& subject, const Input& input, Listing listing);

// In a helper that Narrate() has started, does its work and exits.
void NarrateIfAsked(Subject& subject);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_RUN_NARRATION_H_
