#include "engine/gtest/values/type.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "engine/gtest/values/names.h"
#include "engine/gtest/values/unicode.h"

namespace cerebro::gtest {
namespace {

uint64_t AllowedFloat(const Type& type, uint64_t bits) {
  const double low = type.AsDouble(type.shape.low);
  const double high = type.AsDouble(type.shape.high);
  const double value = type.AsDouble(bits);
  if (value >= low && value <= high) return bits;
  const double share =
      std::ldexp(static_cast<double>(bits), -8 * type.shape.width);
  const double point = std::lerp(low, high, share);
  // A bound may be infinite.
  return type.FromDouble(std::isnan(point) ? low
                                           : std::clamp(point, low, high));
}

// Its sizes count the units of the C++ string.
std::string FitWide(const Type& type, const std::string& bytes) {
  std::u32string characters =
      CharactersOf(type.language->Fit(bytes, 0, SIZE_MAX));
  size_t units = 0;
  size_t count = 0;
  for (; count < characters.size(); ++count) {
    const size_t more =
        type.shape.width == sizeof(char16_t) && characters[count] > 0xFFFF ? 2
                                                                           : 1;
    if (more > type.max_size() - units) break;
    units += more;
  }
  characters.resize(count);
  if (units < type.min_size()) characters.append(type.min_size() - units, 'a');
  return Utf8Of(characters);
}

void AddSlots(const Type& type, Value& value, std::vector<Slot>& slots) {
  slots.push_back({&type, &value});
  for (size_t i = 0; i < value.parts.size(); ++i)
    AddSlots(type.part(value, i), value.parts[i], slots);
}

}  // namespace

std::string Type::name() const {
  return Tidy(TemplateArgument(shape.type_signature));
}

std::string Type::Fit(std::string bytes) const {
  if (is_wide() && shape.is_bounded) return FitWide(*this, bytes);
  if (language != nullptr) return language->Fit(bytes, min_size(), max_size());
  bytes.resize(std::clamp(bytes.size(), min_size(), max_size()));
  return bytes;
}

uint64_t Type::Allowed(uint64_t bits) const {
  bits &= mask();
  if (is_flags) {
    uint64_t flags = 0;
    for (const Choice& flag : choices) {
      if ((bits & flag.bits) == flag.bits) flags |= flag.bits;
    }
    return flags;
  }
  if (!choices.empty()) {
    for (const Choice& choice : choices) {
      if (choice.bits == bits) return bits;
    }
    return choices[bits % choices.size()].bits;
  }
  if (shape.is_nonzero && (is_float() ? AsDouble(bits) == 0 : bits == 0))
    return is_float() ? FromDouble(1) : 1;
  if (shape.kind == Shape::kBool) return (bits & 1) | shape.is_nonzero;
  if (!shape.is_bounded) return bits;
  if (is_float()) return AllowedFloat(*this, bits);
  // Distances from the lower bound are the same signed or unsigned.
  const uint64_t span = (shape.high - shape.low) & mask();
  if (((bits - shape.low) & mask()) <= span) return bits;
  return (shape.low + bits % (span + 1)) & mask();
}

int64_t Type::AsSigned(uint64_t bits) const {
  const int unused = 64 - 8 * shape.width;
  return static_cast<int64_t>(bits << unused) >> unused;
}

double Type::AsDouble(uint64_t bits) const {
  if (shape.width == sizeof(double)) return std::bit_cast<double>(bits);
  return std::bit_cast<float>(static_cast<uint32_t>(bits));
}

uint64_t Type::FromDouble(double value) const {
  if (shape.width == sizeof(double)) return std::bit_cast<uint64_t>(value);
  return std::bit_cast<uint32_t>(static_cast<float>(value));
}

std::vector<Slot> SlotsOf(const Type& type, Value& value) {
  constexpr size_t kUsualCount = 16;
  std::vector<Slot> slots;
  slots.reserve(kUsualCount);
  AddSlots(type, value, slots);
  return slots;
}

bool IsWithin(const Type& type, const Value& value) {
  if (type.is_number()) return type.Allowed(value.number) == value.number;
  if (type.is_text()) return type.Fit(value.bytes) == value.bytes;
  if (type.is_list() && (value.parts.size() < type.min_size() ||
                         value.parts.size() > type.max_size()))
    return false;
  for (size_t i = 0; i < value.parts.size(); ++i) {
    if (!IsWithin(type.part(value, i), value.parts[i])) return false;
  }
  return true;
}

std::vector<const Type*> PartsOf(const Type& type) {
  std::set<const Type*> seen = {&type};
  std::vector<const Type*> all = {&type};
  for (size_t i = 0; i < all.size(); ++i) {
    for (const Type* part : all[i]->parts) {
      if (seen.insert(part).second) all.push_back(part);
    }
  }
  return all;
}

bool AnyPart(const Type& type, bool (*test)(const Type&)) {
  return std::ranges::any_of(PartsOf(type),
                             [test](const Type* it) { return test(*it); });
}

}  // namespace cerebro::gtest
