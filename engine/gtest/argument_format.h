#ifndef CEREBRO_ENGINE_GTEST_ARGUMENT_FORMAT_H_
#define CEREBRO_ENGINE_GTEST_ARGUMENT_FORMAT_H_

#include <string>
#include <vector>

#include "engine/gtest/type.h"
#include "engine/search/input_format.h"

namespace cerebro::gtest {

// Tells the compare solver where a test's strings are. A C++ string compare
// checks the sizes apart from the bytes, so the bytes of an input alone do not
// show how to pass it.
class ArgumentFormat final : public InputFormat {
 public:
  explicit ArgumentFormat(const Type& arguments) : arguments_(arguments) {}

  std::string Normalize(absl::string_view input) const override;
  std::vector<std::string> Propose(absl::string_view input,
                                   Recorder record) const override;

 private:
  const Type& arguments_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_ARGUMENT_FORMAT_H_
