#include "engine/gtest/values/versions.h"

#include <algorithm>

#include "absl/strings/strip.h"
#include "engine/gtest/values/encoding.h"

namespace cerebro::gtest {
namespace {

// Stands before an input of version 1, in memory only. Such an input may hold a
// number that is no enumerator, and so cannot always be written anew.
constexpr absl::string_view kFirstVersion = "\xF7\x9C-encoding-1-\xC1\xF7";

bool HasGrown(const Type& type) {
  return type.shape.choices_are_guesses &&
         (type.is_flags ||
          std::ranges::any_of(type.choices, &Type::Choice::is_from_debug_info));
}

}  // namespace

Versions::Versions(const TypeTree& types) : current_(types.root()) {
  for (const auto& [shape, type] : types.all())
    lowest_ = std::max(lowest_, type.is_pool() ? 3 : HasGrown(type) ? 2 : 1);
  if (!AnyPart(current_, HasGrown)) return;
  for (const Type* type : PartsOf(current_)) first_types_.emplace(type, *type);
  for (auto& [now, type] : first_types_) {
    for (const Type*& part : type.parts) part = &first_types_.at(part);
    if (!HasGrown(type)) continue;
    type.is_flags = false;
    std::erase_if(type.choices, [](const Type::Choice& choice) {
      return choice.is_from_debug_info;
    });
  }
  first_ = &first_types_.at(&current_);
}

std::string Versions::Open(int version, std::string content) const {
  if (!IsCurrent(version)) content.insert(0, std::string(kFirstVersion));
  return content;
}

void Versions::Decode(absl::string_view input, Value& value) const {
  const bool is_old =
      first_ != nullptr && absl::ConsumePrefix(&input, kFirstVersion);
  DecodeInto(is_old ? *first_ : current_, input, value);
}

}  // namespace cerebro::gtest
