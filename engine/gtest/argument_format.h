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
  // `parameters` is the source text of their list.
  ArgumentFormat(const Type& arguments, const char* parameters)
      : arguments_(arguments), parameters_(parameters) {}

  std::string Normalize(absl::string_view input) const override;
  std::vector<std::string> Propose(absl::string_view input,
                                   Recorder record) const override;
  std::string Describe(absl::string_view input) const override;

 private:
  const Type& arguments_;
  const char* const parameters_;
};

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_ARGUMENT_FORMAT_H_
