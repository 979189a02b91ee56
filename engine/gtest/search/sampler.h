#ifndef CEREBRO_ENGINE_GTEST_SEARCH_SAMPLER_H_
#define CEREBRO_ENGINE_GTEST_SEARCH_SAMPLER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "engine/base/random.h"
#include "engine/gtest/values/type.h"

namespace cerebro::gtest {

// Inputs that owe nothing to earlier ones: first one for each declared size,
// and then random ones.
class Sampler {
 public:
  // `arguments` must outlive it.
  explicit Sampler(const Type& arguments);

  std::string Next(Random& random);
  bool has_sizes_left() const { return !sized_.empty(); }

  // No input is longer. It is 0 if the engine's usual limit will do.
  size_t longest() const { return longest_; }

 private:
  const Type& arguments_;
  std::vector<const Type*> sized_;
  size_t longest_ = 0;
};

// An input for each seed of a domain.
std::vector<std::string> SeededInputs(const Type& arguments);

// Warns of a declared size that is not going to be tried. `max_len` is the
// engine's flag.
void WarnOfUntriedSizes(const std::string& test, const Type& arguments,
                        size_t max_len);

}  // namespace cerebro::gtest

#endif  // CEREBRO_ENGINE_GTEST_SEARCH_SAMPLER_H_
