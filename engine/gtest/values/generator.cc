#include "engine/gtest/values/generator.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

// A domain that holds itself twice would otherwise grow without end.
constexpr size_t kChoicesPerElement = 2;

// The ends of each length of UTF-8, and some that text code treats apart.
constexpr char32_t kCharacters[] = {
    0,      0x1F,   0x7F,   0x80,    0xA0,    0xDF,    0xE9,   0x130,
    0x301,  0x7FF,  0x800,  0x2028,  0x20AC,  0x4E2D,  0xD7FF, 0xE000,
    0xFEFF, 0xFFFD, 0xFFFF, 0x10000, 0x1F600, 0x10FFFF};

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
  Generator(Random& random, size_t elements)
      : random_(random),
        elements_left_(elements),
        choices_left_(1 + kChoicesPerElement * elements) {}

  Value Make(const Type& type, int nesting) {
    if (type.is_number()) {
      last_number_ = type.Allowed(MakeBits(type));
      return {last_number_};
    }
    if (type.is_text()) return {.bytes = type.Fit(MakeBytes(type))};
    Value value;
    size_t count = type.parts.size();
    if (type.is_choice()) {
      if (nesting < kMaxNesting && choices_left_ > 0)
        value.number = random_.Below(count);
      choices_left_ -= value.number > 0;
      count = 1;
    } else if (type.is_list()) {
      const size_t extra = std::min(MakeExtraSize(type, /*most_bits=*/5),
                                    nesting < kMaxNesting ? elements_left_ : 0);
      elements_left_ -= extra;
      count = type.min_size() + extra;
    }
    for (size_t i = 0; i < count; ++i) {
      value.parts.push_back(Make(type.part(value, i), type.Inside(nesting)));
    }
    return value;
  }

 private:
  uint64_t MakeBits(const Type& type) {
    if (type.is_flags && random_.OneIn(2)) return random_.Next();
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
    if (type.language != nullptr && !bytes.empty() && random_.OneIn(2)) {
      bytes.insert(random_.Below(bytes.size()),
                   Utf8Of({random_.Pick(kCharacters)}));
    }
    return last_bytes_ = bytes;
  }

  Random& random_;
  size_t elements_left_;
  size_t choices_left_;
  uint64_t last_number_ = 0;
  std::string last_bytes_;
};

}  // namespace

Value Generate(const Type& type, Random& random, size_t elements) {
  return Generator(random, elements).Make(type, 0);
}

}  // namespace cerebro::gtest
