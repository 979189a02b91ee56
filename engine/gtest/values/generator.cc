#include "engine/gtest/values/generator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "engine/gtest/values/pool.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

// A domain that holds itself twice would otherwise grow without end.
constexpr size_t kChoicesPerElement = 2;
constexpr size_t kElementsInAll = 3;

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

// How the values of one list go together. Bugs that need many elements alike
// would otherwise be out of reach.
struct Mood {
  enum Numbers : uint8_t { kMixed, kEven, kCounting };

  Numbers numbers = kMixed;
  int bits = 64;  // Of the even ones.
  bool has_signs = false;
  // Unless 0, it leaves out some alternatives and favours others (swarm
  // testing, Groce et al. 2012).
  uint64_t swarm = 0;
};

// Where in the whole value a part is.
struct Place {
  int nesting = 0;
  size_t elements = 0;  // That a list may have to spare.
  size_t crowd = 1;     // How many such parts there are.
  size_t row = 0;  // Unless 0, sizes are even up to this, whatever is left.
  Mood mood = {};
};

uint64_t HashValue(const Value& value) {
  uint64_t hash = HashOf(value.number, std::hash<std::string>()(value.bytes));
  for (const Value& part : value.parts) hash = HashOf(hash, HashValue(part));
  return hash;
}

class Generator {
 public:
  Generator(Random& random, bool is_bold)
      : random_(random), is_bold_(is_bold) {}

  // Each part of a tuple gets as much as the first.
  Value MakeWhole(const Type& type, size_t elements) {
    if (type.shape.kind != Shape::kTuple || type.is_pool() ||
        !type.seeds.empty()) {
      elements_left_ = kElementsInAll * elements;
      choices_left_ = 1 + kChoicesPerElement * elements;
      return Make(type, {.elements = elements});
    }
    Value value;
    value.parts.reserve(type.parts.size());
    for (const Type* part : type.parts)
      value.parts.push_back(MakeWhole(*part, elements));
    return value;
  }

  Value MakeOfSize(const Type& type, size_t size) {
    if (type.is_text())
      return {.bytes = MakeText(type, size, /*insists=*/true)};
    return MakeList(type, size, {.elements = 4});
  }

 private:
  Value Make(const Type& type, const Place& place) {
    if (!type.seeds.empty() && random_.OneIn(4))
      return random_.Pick(type.seeds);
    if (type.is_number()) {
      last_number_ = type.Allowed(MakeBits(type, place.mood));
      return {last_number_};
    }
    if (type.is_text()) return {.bytes = MakeText(type, place)};
    if (type.is_list()) return MakeList(type, MakeListSize(type, place), place);
    if (type.is_pool()) return MakePool(type);
    Value value;
    const size_t count = type.parts.size();
    if (type.is_choice()) {
      if (place.nesting < kMaxNesting && choices_left_ > 0)
        value.number = MakeIndex(count, place.mood);
      choices_left_ -= value.number > 0;
      Place inside = place;
      ++inside.nesting;
      value.parts.push_back(Make(*type.parts[value.number], inside));
      return value;
    }
    // Whichever part comes last may find little left.
    value.parts.resize(count);
    for (size_t i = 0, first = random_.Below(count); i < count; ++i) {
      const size_t at = (first + i) % count;
      value.parts[at] = Make(*type.parts[at], place);
    }
    return value;
  }

  // Its fill knows the type, and so makes the better values.
  Value MakePool(const Type& type) {
    Value pool = {.parts = std::vector<Value>(kPoolParts)};
    const Type& integer = *type.parts[kIntegers]->parts[0];
    while (random_.OneIn(8))
      pool.parts[kIntegers].parts.push_back({MakeBits(integer, {})});
    if (!random_.OneIn(32)) AddFill(random_.Next(), pool);
    return pool;
  }

  size_t MakeIndex(size_t count, const Mood& mood) {
    constexpr size_t kWeights[] = {0, 0, 1, 2, 2, 8};
    constexpr int kTries = 64;
    size_t index = random_.Below(count);
    for (int i = 0; mood.swarm != 0 && i < kTries; ++i) {
      if (random_.Below(8) <
          kWeights[HashOf(mood.swarm, index) % std::size(kWeights)])
        break;
      index = random_.Below(count);
    }
    return index;
  }

  uint64_t MakeBits(const Type& type, const Mood& mood) {
    if (type.is_flags && random_.OneIn(2)) return random_.Next();
    if (!type.choices.empty())
      return type.choices[MakeIndex(type.choices.size(), mood)].bits;
    if (type.is_float()) return MakeFloat(type);
    if (mood.numbers == Mood::kCounting) return last_number_ + 1;
    const uint64_t low = type.shape.is_bounded ? type.shape.low : 0;
    const uint64_t span =
        (type.shape.is_bounded ? type.shape.high - low : UINT64_MAX) &
        type.mask();
    if (mood.numbers == Mood::kEven) {
      const uint64_t most = std::min(span, UINT64_MAX >> (64 - mood.bits));
      const bool is_negative =
          mood.has_signs && !type.shape.is_bounded && random_.OneIn(2);
      return low + (is_negative ? -UpTo(most) : UpTo(most));
    }
    if (type.shape.is_bounded && random_.OneIn(6)) {
      const uint64_t step = random_.OneIn(4) ? std::min(span, UpTo(3)) : 0;
      return low + (random_.OneIn(2) ? step : span - step);
    }
    if (random_.OneIn(type.shape.is_bounded ? 2 : 4)) return low + UpTo(span);
    const uint64_t bits = MakeTellingBits(type);
    return ((bits - low) & type.mask()) <= span ? bits : low + UpTo(span);
  }

  uint64_t UpTo(uint64_t most) {
    return most == UINT64_MAX ? random_.Next() : random_.Below(most + 1);
  }

  uint64_t MakeTellingBits(const Type& type) {
    if (random_.OneIn(8))
      return last_number_ + (random_.OneIn(4) ? random_.Below(3) - 1 : 0);
    const uint64_t power = uint64_t{1} << random_.Below(8 * type.shape.width);
    const uint64_t limit = type.mask() / 2;
    const uint64_t sizes[] = {random_.Below(4),
                              random_.Below(128),
                              random_.Below(power),
                              power + random_.Below(power),
                              power + random_.Below(3) - 1,
                              limit + random_.Below(2)};
    const uint64_t size = random_.Pick(sizes);
    return random_.OneIn(3) ? -size : size;
  }

  uint64_t MakeFloat(const Type& type) {
    const double share = std::ldexp(static_cast<double>(random_.Next()), -64);
    if (type.shape.is_bounded) {
      if (random_.OneIn(8))
        return random_.OneIn(2) ? type.shape.low : type.shape.high;
      const double low = type.AsDouble(type.shape.low);
      const double high = type.AsDouble(type.shape.high);
      if (random_.OneIn(high - low < 1e30 ? 2 : 8))
        return type.FromDouble(std::lerp(low, high, share));
    }
    if (random_.OneIn(8)) return last_number_;
    const auto whole = static_cast<double>(random_.Below(1000));
    const double sizes[] = {
        whole, whole / 100,
        std::ldexp(share, static_cast<int>(random_.Below(80)) - 16),
        type.shape.width == sizeof(float) ? SpecialFloat<float>(random_)
                                          : SpecialFloat<double>(random_)};
    const double size = random_.Pick(sizes);
    const uint64_t bits = type.FromDouble(random_.OneIn(3) ? -size : size);
    return random_.OneIn(5) || type.Allowed(bits) != bits ? random_.Next()
                                                          : bits;
  }

  size_t MakeExtraSize(const Type& type, size_t most_bits) {
    const size_t room = type.max_size() - type.min_size();
    const size_t bound = size_t{2} << random_.Below(most_bits);
    return std::min(room, random_.Below(bound));
  }

  // The longer, the rarer, so that no size takes most of the time.
  std::optional<size_t> MakeLargeSize(const Type& type, const Place& place) {
    if (!is_bold_ || place.nesting >= kMaxNesting) return std::nullopt;
    const size_t least = type.min_size();
    if (place.row > 0)
      return least + UpTo(std::min(place.row, type.max_size() - least));
    const size_t cheap = type.is_text() ? 1024 : 128;
    const size_t room =
        type.declares_max_size()
            ? std::max(least, std::min(type.max_size(), kLargestSize)) - least
            : (size_t{type.is_text() ? 256U : 128U} << random_.Below(4)) + 1;
    const size_t rarity = type.declares_max_size()            ? 1
                          : type.shape.style == Shape::kCalls ? 2
                                                              : 8;
    if (room < 2 || !random_.OneIn(rarity * std::max<size_t>(
                                                2, room * place.crowd / cheap)))
      return std::nullopt;
    const size_t any = least + random_.Between(1, room);
    const size_t sizes[] = {any, any, least + room - random_.Below(5) / 3,
                            std::bit_floor(any) + random_.Below(3) - 1};
    return std::clamp(random_.Pick(sizes), least, least + room);
  }

  size_t MakeListSize(const Type& type, const Place& place) {
    if (const auto size = MakeLargeSize(type, place)) return *size;
    if (place.nesting >= kMaxNesting) return type.min_size();
    const size_t bits = std::bit_width(std::max<size_t>(8, place.elements)) - 1;
    const size_t extra =
        std::min({MakeExtraSize(type, bits), place.elements, elements_left_});
    elements_left_ -= extra;
    return type.min_size() + extra;
  }

  Mood MakeMood() {
    constexpr int kBits[] = {2, 4, 7, 8, 16, 31, 64, 64};
    const size_t way = random_.Below(16);
    return {way < 8    ? Mood::kMixed
            : way < 15 ? Mood::kEven
                       : Mood::kCounting,
            random_.OneIn(3) ? static_cast<int>(random_.Between(1, 64))
                             : random_.Pick(kBits),
            random_.OneIn(2), random_.OneIn(3) ? 0 : random_.Next()};
  }

  // Now and then a list is a table: long, and with long elements too.
  size_t MakeRowSize(const Type& list, size_t count) {
    constexpr size_t kCells = 1600;
    if (!is_bold_ || list.parts[0]->is_number() ||
        list.shape.style == Shape::kCalls || !random_.OneIn(8))
      return 0;
    return std::min(size_t{16} << random_.Below(4), kCells / count);
  }

  Value MakeList(const Type& type, size_t count, Place place) {
    constexpr size_t kLeastElements = 4;
    if (count > 2 && place.crowd == 1) place.mood = MakeMood();
    // The elements at the end are to be as rich as the first.
    const bool is_outermost = place.crowd == 1 && count > 1;
    place.row = is_outermost ? MakeRowSize(type, count) : 0;
    if (is_outermost) elements_left_ += kLeastElements * count;
    choices_left_ += is_outermost ? kChoicesPerElement * count : count;
    place.elements =
        std::max(count > 1 ? 2 * place.elements / count : place.elements,
                 is_outermost ? kLeastElements : 0);
    place.crowd = std::min(place.crowd * count, kLargestSize);
    ++place.nesting;
    if (type.shape.is_unique) return MakeSet(type, count, place);
    Value value;
    value.parts.reserve(count);
    while (value.parts.size() < count)
      value.parts.push_back(Make(*type.parts[0], place));
    return value;
  }

  // Equal keys would leave it smaller than it is meant to be.
  Value MakeSet(const Type& type, size_t count, Place place) {
    constexpr size_t kTriesPerElement = 16;
    absl::flat_hash_set<uint64_t> keys;
    Value value;
    for (size_t tries = 0; value.parts.size() < count; ++tries) {
      Value element = Make(*type.parts[0], place);
      const bool has_key = type.shape.style == Shape::kMap &&
                           type.parts[0]->shape.style == Shape::kPlain;
      if (keys.insert(HashValue(has_key ? element.parts[0] : element)).second ||
          tries > kTriesPerElement * count) {
        value.parts.push_back(std::move(element));
      } else if (tries > count) {
        place.mood = {.numbers = Mood::kEven};
      }
    }
    return value;
  }

  std::string MakeText(const Type& type, const Place& place) {
    if (random_.OneIn(16) && !last_text_.empty() &&
        type.Fit(last_text_) == last_text_)
      return last_text_;
    if (!type.words.empty() && random_.OneIn(4))
      return type.Fit(random_.Pick(type.words).bytes);
    const std::optional<size_t> large = MakeLargeSize(type, place);
    std::string text =
        MakeText(type,
                 large.value_or(type.min_size() +
                                MakeExtraSize(type, place.crowd > 16 ? 4 : 8)),
                 large && type.declares_max_size());
    if (!large) last_text_ = text;
    return text;
  }

  std::string MakeText(const Type& type, size_t size, bool insists) {
    std::string bytes(size, '\0');
    absl::string_view alphabet = random_.Pick(kAlphabets);
    if (random_.OneIn(16)) alphabet = {&random_.Pick(alphabet), 1};
    const bool is_binary =
        random_.OneIn(4) ||
        (type.shape.style == Shape::kByteVector && random_.OneIn(2));
    for (char& byte : bytes) {
      byte = is_binary ? static_cast<char>(random_.Next())
                       : random_.Pick(alphabet);
    }
    if (type.language == nullptr) return bytes;
    if (!bytes.empty() && !insists && random_.OneIn(2)) {
      bytes.insert(random_.Below(bytes.size()),
                   Utf8Of({random_.Pick(kCharacters)}));
    }
    if (type.is_wide()) return type.Fit(std::move(bytes));
    return type.Fit(type.language->Sample(
        bytes, insists ? size : type.min_size(), type.max_size(), random_));
  }

  Random& random_;
  const bool is_bold_;
  size_t elements_left_ = 0;
  size_t choices_left_ = 0;
  uint64_t last_number_ = 0;
  std::string last_text_;
};

// The indices of the parts that lead from `type` to `goal`, the last first.
std::vector<size_t> WayTo(const Type& goal, const Type& type) {
  const std::vector<const Type*> nearest_first = PartsOf(type);
  std::vector<size_t> way;
  for (const Type* at = &goal; at != &type;) {
    for (const Type* outer : nearest_first) {
      const auto found = std::ranges::find(outer->parts, at);
      if (found == outer->parts.end()) continue;
      way.push_back(found - outer->parts.begin());
      at = outer;
      break;
    }
  }
  return way;
}

}  // namespace

Value Generate(const Type& type, Random& random, size_t elements) {
  return Generator(random, /*is_bold=*/false).MakeWhole(type, elements);
}

Value GenerateBoldly(const Type& type, Random& random) {
  return Generator(random, /*is_bold=*/true)
      .MakeWhole(type, size_t{16} << random.Below(4));
}

Value GenerateAround(const Type& whole, const Type& part, Value value,
                     Random& random) {
  constexpr size_t kElements = 4;
  Value root = Generate(whole, random, kElements);
  Slot at = {&whole, &root};
  for (std::vector<size_t> way = WayTo(part, whole); !way.empty();
       way.pop_back()) {
    const Type& inner = *at.type->parts[way.back()];
    std::vector<Value>& parts = at.value->parts;
    if (at.type->max_size() == 0) return root;
    if (at.type->is_choice()) at.value->number = way.back();
    if (at.type->is_choice() || parts.empty())
      parts = {Generate(inner, random, kElements)};
    at = {&inner, &parts[at.type->is_choice() ? 0 : way.back()]};
  }
  *at.value = std::move(value);
  return root;
}

Value GenerateOfSize(const Type& type, size_t size, Random& random) {
  return Generator(random, /*is_bold=*/false).MakeOfSize(type, size);
}

}  // namespace cerebro::gtest
