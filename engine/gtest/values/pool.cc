#include "engine/gtest/values/pool.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engine/base/random.h"

namespace cerebro::gtest {
namespace {

// Beyond their lower bounds, the lists of one value have at most so many
// elements. A size that is out of range is folded to a small one.
constexpr size_t kMaxElements = 1024;
constexpr size_t kFoldedSizes = 17;

// A first floating-point number with this upper half is no number, but a fill.
constexpr uint64_t kFillMark = 0x7FE5CE7B;
// Of a fill, so many numbers of each sort are spelled out, and such strings.
constexpr size_t kMaxSpelledNumbers = 256;
constexpr size_t kMaxSpelledBytes = 4096;

uint64_t FillInteger(const Type& type, Random random) {
  if (type.is_flags || !type.choices.empty())
    return random.Next() & type.mask();
  const uint64_t low = type.shape.is_bounded ? type.shape.low : 0;
  const uint64_t span =
      (type.shape.is_bounded ? type.shape.high - low : UINT64_MAX) &
      type.mask();
  const uint64_t any =
      span == UINT64_MAX ? random.Next() : random.Below(span + 1);
  switch (random.Below(16)) {
    case 0:
      return low;
    case 1:
      return low + span;
    case 2:
    case 3:
      return low + (any >> random.Below(std::bit_width(span)));
    default:
      return low + any;
  }
}

double FillFloat(const Type& type, Random random) {
  if (random.OneIn(8)) return type.AsDouble(random.Next() & type.mask());
  const double low = type.AsDouble(type.shape.low);
  const double high = type.AsDouble(type.shape.high);
  const bool is_narrow = type.shape.is_bounded && high - low < 1e30;
  if (type.shape.is_bounded && random.OneIn(8))
    return random.OneIn(2) ? low : high;
  const double share = std::ldexp(static_cast<double>(random.Next()), -64);
  return is_narrow ? std::lerp(low, high, share) : 2000 * share - 1000;
}

// How much a string or list has beyond its lower bound. `usual` is for most.
size_t FillExtra(const Type& type, size_t room, size_t usual, Random& random) {
  if (type.declares_max_size() &&
      random.OneIn(std::max<size_t>(2, room / usual)))
    return random.OneIn(4) ? room : random.Between(0, room);
  return std::min(room, random.Between(0, usual >> random.Below(3)));
}

class Drawer {
 public:
  Drawer(Value& pool, bool spells_out_all)
      : pool_(pool), spells_out_all_(spells_out_all) {
    std::vector<Value>& floats = pool.parts[kFloats].parts;
    if (floats.empty() || floats[0].number >> 32 != kFillMark) return;
    fill_ = static_cast<uint32_t>(floats[0].number);
    floats.erase(floats.begin());
  }
  ~Drawer() {
    for (int part = 0; part < kPoolParts; ++part) {
      std::vector<Value>& items = pool_.parts[part].parts;
      items.resize(std::min(items.size(), taken_[part]));
    }
    if (fill_) AddFill(*fill_, pool_);
  }

  Value Make(const Type& type, int nesting) {
    Value value;
    if (type.is_text()) {
      value.bytes = TakeText(type);
    } else if (type.is_float()) {
      uint64_t& bits = Take(kFloats, [&](Random random) {
        return std::bit_cast<uint64_t>(FillFloat(type, random));
      });
      value.number = type.Allowed(type.FromDouble(std::bit_cast<double>(bits)));
      bits = std::bit_cast<uint64_t>(type.AsDouble(value.number));
    } else if (type.is_number()) {
      uint64_t& bits = Take(
          kIntegers, [&](Random random) { return FillInteger(type, random); });
      value.number = type.Allowed(bits);
      bits = type.Widened(value.number);
    } else if (type.is_pool() && fill_) {
      value = TakeInnerPool();
    } else {
      value = MakeParts(type, nesting);
    }
    return value;
  }

 private:
  Value MakeParts(const Type& type, int nesting) {
    Value value;
    size_t count = type.parts.size();
    if (type.is_list()) count = TakeSize(type, nesting);
    if (type.is_choice()) {
      uint64_t& index = Take(kIntegers, [&](Random random) {
        // The first alternative ends a recursion.
        return static_cast<int>(random.Below(kMaxNesting / 4)) + 2 < nesting
                   ? 0
                   : random.Below(count);
      });
      value.number = index = nesting < kMaxNesting ? index % count : 0;
      count = 1;
    }
    value.parts.reserve(count);
    for (size_t i = 0; i < count; ++i)
      value.parts.push_back(Make(type.part(value, i), type.Inside(nesting)));
    return value;
  }

  // Of a domain that depends on drawn values. It is only a fill.
  Value TakeInnerPool() {
    Value pool = {.parts = std::vector<Value>(kPoolParts)};
    const uint64_t seed =
        Take(kIntegers, [](Random random) { return random.Next(); });
    if (seed != 0) AddFill(static_cast<uint32_t>(seed), pool);
    return pool;
  }

  // Each place has numbers of its own, so that spelling one out changes none.
  Random RandomFor(PoolPart part, size_t index) const {
    return Random(HashOf(*fill_, part, index));
  }

  template <typename Filler>
  uint64_t& Take(PoolPart part, Filler fill) {
    std::vector<Value>& items = pool_.parts[part].parts;
    const size_t index = taken_[part]++;
    if (index < items.size()) return items[index].number;
    unspelled_ = fill_ ? fill(RandomFor(part, index)) : 0;
    if (fill_ && index >= kMaxSpelledNumbers && !spells_out_all_)
      return unspelled_;
    return items.emplace_back(Value{unspelled_}).number;
  }

  std::string TakeText(const Type& type) {
    std::vector<Value>& items = pool_.parts[kStrings].parts;
    const size_t index = taken_[kStrings]++;
    std::string bytes = index < items.size() ? items[index].bytes : "";
    if (fill_) {
      Random random = RandomFor(kStrings, index);
      size_t size = type.min_size();
      if (index >= items.size()) {
        if (type.language != nullptr)
          size = std::max<size_t>(size, type.language->shortest());
        const size_t most = std::min(type.max_size(), kLargestSize);
        size += FillExtra(type, most - std::min(most, size), 64, random);
      }
      // Wide text is measured in other units, and mends its own size.
      if (type.is_wide() && index < items.size()) size = 0;
      while (bytes.size() < size) bytes += static_cast<char>(random.Next());
    }
    bytes = type.Fit(std::move(bytes));
    if (fill_ && bytes.size() > kMaxSpelledBytes && !spells_out_all_)
      return bytes;
    if (index == items.size()) items.emplace_back();
    if (index < items.size()) items[index].bytes = bytes;
    return bytes;
  }

  size_t TakeSize(const Type& type, int nesting) {
    const size_t least = type.min_size();
    if (least == type.max_size()) return least;
    const size_t allowed = fill_ && type.declares_max_size() && nesting == 0
                               ? kLargestSize
                           : nesting < kMaxNesting ? elements_left_
                                                   : 0;
    const size_t room = std::min(type.max_size() - least, allowed);
    uint64_t& size = Take(kIntegers, [&](Random random) {
      return least + FillExtra(type, room,
                               std::max(1, 32 >> std::min(2 * nesting, 8)),
                               random);
    });
    if (size - least > room)
      size = least + size % std::min(room + 1, kFoldedSizes);
    if (allowed <= kMaxElements) elements_left_ -= size - least;
    return size;
  }

  Value& pool_;
  const bool spells_out_all_;
  std::optional<uint32_t> fill_;
  size_t taken_[kPoolParts] = {};
  uint64_t unspelled_ = 0;
  size_t elements_left_ = kMaxElements;
};

void Flatten(const Type& type, const Value& value, Value& pool) {
  const auto add = [&pool](PoolPart part, Value item) {
    pool.parts[part].parts.push_back(std::move(item));
  };
  if (type.is_text()) return add(kStrings, value);
  if (type.is_float())
    return add(kFloats, {std::bit_cast<uint64_t>(type.AsDouble(value.number))});
  if (type.is_number()) return add(kIntegers, {type.Widened(value.number)});
  if (type.is_choice()) add(kIntegers, {value.number});
  if (type.is_list() && type.min_size() < type.max_size())
    add(kIntegers, {value.parts.size()});
  for (size_t i = 0; i < value.parts.size(); ++i)
    Flatten(type.part(value, i), value.parts[i], pool);
}

}  // namespace

Value Draw(const Type& type, Value& pool, bool spells_out_all) {
  return Drawer(pool, spells_out_all).Make(type, 0);
}

std::optional<Value> PoolFor(const Type& type, const Value& value) {
  Value pool = {.parts = std::vector<Value>(kPoolParts)};
  Flatten(type, value, pool);
  if (Draw(type, pool, true) != value) return std::nullopt;
  return pool;
}

void AddFill(uint32_t seed, Value& pool) {
  std::vector<Value>& floats = pool.parts[kFloats].parts;
  floats.insert(floats.begin(), Value{kFillMark << 32 | seed});
}

}  // namespace cerebro::gtest
