#include "engine/gtest/values/pool.h"

#include <algorithm>
#include <bit>

namespace cerebro::gtest {
namespace {

enum Part { kIntegers, kFloats, kStrings, kPartCount };

// Beyond their lower bounds, the lists of one value have at most so many
// elements. A size that is out of range is folded to a small one.
constexpr size_t kMaxElements = 1024;
constexpr size_t kFoldedSizes = 17;

class Drawer {
 public:
  explicit Drawer(Value& pool) : pool_(pool) {}
  ~Drawer() {
    for (int part = 0; part < kPartCount; ++part)
      pool_.parts[part].parts.resize(taken_[part]);
  }

  Value Make(const Type& type, int nesting) {
    Value value;
    if (type.is_text()) {
      std::string& bytes = Take(kStrings).bytes;
      value.bytes = bytes = type.Fit(bytes);
    } else if (type.is_float()) {
      uint64_t& bits = Take(kFloats).number;
      value.number = type.Allowed(type.FromDouble(std::bit_cast<double>(bits)));
      bits = std::bit_cast<uint64_t>(type.AsDouble(value.number));
    } else if (type.is_number()) {
      uint64_t& bits = Take(kIntegers).number;
      value.number = type.Allowed(bits);
      bits = type.Widened(value.number);
    } else {
      size_t count = type.parts.size();
      if (type.is_list()) count = TakeSize(type, nesting);
      if (type.is_choice()) {
        uint64_t& index = Take(kIntegers).number;
        value.number = index = nesting < kMaxNesting ? index % count : 0;
        count = 1;
      }
      for (size_t i = 0; i < count; ++i)
        value.parts.push_back(Make(type.part(value, i), type.Inside(nesting)));
    }
    return value;
  }

 private:
  Value& Take(Part part) {
    std::vector<Value>& items = pool_.parts[part].parts;
    if (taken_[part] == items.size()) items.emplace_back();
    return items[taken_[part]++];
  }

  size_t TakeSize(const Type& type, int nesting) {
    const size_t least = type.min_size();
    if (least == type.max_size()) return least;
    const size_t room = std::min(type.max_size() - least,
                                 nesting < kMaxNesting ? elements_left_ : 0);
    uint64_t& size = Take(kIntegers).number;
    if (size - least > room)
      size = least + size % std::min(room + 1, kFoldedSizes);
    elements_left_ -= size - least;
    return size;
  }

  Value& pool_;
  size_t taken_[kPartCount] = {};
  size_t elements_left_ = kMaxElements;
};

}  // namespace

Value Draw(const Type& type, Value& pool) { return Drawer(pool).Make(type, 0); }

}  // namespace cerebro::gtest
