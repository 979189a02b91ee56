#include "engine/gtest/search/sampler.h"

#include <algorithm>

#include "engine/base/log.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/generator.h"

namespace cerebro::gtest {
namespace {

constexpr size_t kUsualLimit = 4096;  // The engine's, with no -max_len.
constexpr size_t kLimitForLargeValues = size_t{64} << 20;
constexpr size_t kLimitForSequences = size_t{64} << 10;
// Lists of more elements, or strings of more bytes, may pass the usual limit.
constexpr size_t kSmallSize = 32;

// The largest size that a string or list asks for.
size_t DeclaredSize(const Type& type) {
  if (!type.is_text() && !type.is_list()) return 0;
  return type.declares_max_size() ? type.max_size() : type.min_size();
}

}  // namespace

Sampler::Sampler(const Type& arguments) : arguments_(arguments) {
  for (const Type* type : PartsOf(arguments)) {
    if (type->declares_max_size() &&
        std::min(type->max_size(), kLargestSize) > type->min_size() + 1)
      sized_.push_back(type);
    if (DeclaredSize(*type) > kSmallSize) longest_ = kLimitForLargeValues;
    if (type->shape.style == Shape::kCalls)
      longest_ = std::max(longest_, kLimitForSequences);
  }
}

std::string Sampler::Next(Random& random) {
  const size_t limit = std::max(longest_, kUsualLimit);
  std::string input;
  if (!sized_.empty()) {
    const Type& type = *sized_.back();
    sized_.pop_back();
    input =
        Encode(arguments_,
               GenerateAround(
                   arguments_, type,
                   GenerateOfSize(type, std::min(type.max_size(), kLargestSize),
                                  random),
                   random));
  } else {
    input = Encode(arguments_, GenerateBoldly(arguments_, random));
    // A cut would leave the last parameters empty.
    if (input.size() > limit)
      input = Encode(arguments_, Generate(arguments_, random, /*elements=*/8));
  }
  input.resize(std::min(input.size(), limit));
  return input;
}

std::vector<std::string> SeededInputs(const Type& arguments) {
  std::vector<std::string> inputs;
  Random random(0);
  for (const Type* type : PartsOf(arguments)) {
    for (const Value& seed : type->seeds) {
      inputs.push_back(
          Encode(arguments, GenerateAround(arguments, *type, seed, random)));
    }
  }
  return inputs;
}

void WarnOfUntriedSizes(const std::string& test, const Type& arguments,
                        size_t max_len) {
  for (const Type* type : PartsOf(arguments)) {
    const size_t size = DeclaredSize(*type);
    if (size <= kSmallSize) continue;
    const size_t width = type->is_list() && type->parts[0]->is_number()
                             ? type->parts[0]->shape.width
                             : 1;
    if (max_len > 0 && size > max_len / width) {
      Log("WARNING: %s declares a size of %d, which does not fit in "
          "-max_len=%d; raise that, or drop it\n",
          test, size, max_len);
      return;
    }
    if (size > std::max(kLargestSize, type->min_size())) {
      Log("WARNING: %s declares a size of %d; those above %d are not tried\n",
          test, size, std::max(kLargestSize, type->min_size()));
      return;
    }
  }
}

}  // namespace cerebro::gtest
