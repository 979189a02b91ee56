#include "engine/gtest/generator.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cerebro::gtest {
namespace {

// Elements beyond the lower bounds, in all the lists of one value.
constexpr size_t kMaxElements = 64;

constexpr absl::string_view kAlphabets[] = {
    "abcdefghijklmnopqrstuvwxyz", "0123456789", "0123456789+-.eE", "ab",
    "aA0 \t\r\n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"};

template <typename T>
double SpecialFloat(Random& random) {
  using Limits = std::numeric_limits<T>;
  constexpr T kSpecial[] = {0,
                            1,
                            Limits::min(),
                            Limits::max(),
                            Limits::denorm_min(),
                            Limits::epsilon(),
                            Limits::infinity(),
                            Limits::quiet_NaN()};
  return random.Pick(kSpecial);
}

class Generator {
 public:
  explicit Generator(Random& random) : random_(random) {}

  Value Make(const Type& type, int nesting) {
    if (type.is_number()) {
      last_number_ = type.Allowed(MakeBits(type));
      return {last_number_};
    }
    if (type.is_bytes()) return {.bytes = MakeBytes(type)};
    Value value;
    size_t count = type.parts.size();
    if (type.is_list()) {
      const size_t extra =
          std::min(MakeExtraSize(type, /*most_bits=*/5),
                   nesting++ < kMaxNesting ? elements_left_ : 0);
      elements_left_ -= extra;
      count = type.min_size() + extra;
    }
    for (size_t i = 0; i < count; ++i) {
      value.parts.push_back(Make(type.part(i), nesting));
    }
    return value;
  }

 private:
  uint64_t MakeBits(const Type& type) {
    if (!type.choices.empty()) return random_.Pick(type.choices).bits;
    if (type.shape.is_bounded && random_.OneIn(4)) {
      return random_.OneIn(2) ? type.shape.low : type.shape.high;
    }
    if (random_.OneIn(4)) return random_.Next();
    if (random_.OneIn(8)) return last_number_;
    const bool is_negative = random_.OneIn(3);
    if (type.shape.kind == Shape::kFloat) {
      const double size = MakeFloatSize(type);
      return type.FromDouble(is_negative ? -size : size);
    }
    const uint64_t power = uint64_t{1} << random_.Below(8 * type.shape.width);
    const uint64_t limit = type.mask() / 2;
    const uint64_t sizes[] = {
        random_.Below(4), random_.Below(128), random_.Below(power),
        power + random_.Below(3) - 1, limit + random_.Below(2)};
    const uint64_t size = random_.Pick(sizes);
    return is_negative ? -size : size;
  }

  double MakeFloatSize(const Type& type) {
    if (random_.OneIn(2)) {
      const auto whole = static_cast<double>(random_.Below(1000));
      return random_.OneIn(2) ? whole : whole / 100;
    }
    return type.shape.width == sizeof(float) ? SpecialFloat<float>(random_)
                                             : SpecialFloat<double>(random_);
  }

  size_t MakeExtraSize(const Type& type, size_t most_bits) {
    const size_t room = type.max_size() - type.min_size();
    const size_t bound = size_t{2} << random_.Below(most_bits);
    return std::min(room, random_.Below(bound));
  }

  std::string MakeBytes(const Type& type) {
    std::string bytes(type.min_size() + MakeExtraSize(type, /*most_bits=*/8),
                      '\0');
    if (random_.OneIn(8) && last_bytes_.size() >= type.min_size() &&
        last_bytes_.size() <= type.max_size()) {
      return last_bytes_;
    }
    const absl::string_view alphabet = random_.Pick(kAlphabets);
    const bool is_binary = random_.OneIn(4);
    for (char& byte : bytes) {
      byte = is_binary ? static_cast<char>(random_.Next())
                       : random_.Pick(alphabet);
    }
    return last_bytes_ = bytes;
  }

  Random& random_;
  size_t elements_left_ = kMaxElements;
  uint64_t last_number_ = 0;
  std::string last_bytes_;
};

}  // namespace

Value Generate(const Type& type, Random& random) {
  return Generator(random).Make(type, 0);
}

}  // namespace cerebro::gtest
