#include "engine/gtest/values/enumerators.h"

#include <algorithm>
#include <bit>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "engine/gtest/values/debug_info.h"
#include "engine/gtest/values/names.h"

namespace cerebro::gtest {
namespace {

// A value with no name is spelled as a number, with or without a cast.
bool IsEnumerator(absl::string_view text) {
  const absl::string_view word = LastWord(text);
  return !word.empty() && !absl::ascii_isdigit(word[0]);
}

void AddListed(Type& type) {
  const Shape& shape = type.shape;
  std::vector<absl::string_view> names;
  if (shape.choice_signature != nullptr) {
    const absl::string_view pack = TemplateArgument(shape.choice_signature);
    if (pack.size() > 2) names = SplitList(pack.substr(1, pack.size() - 2));
  }
  names.resize(shape.choice_count);
  absl::flat_hash_set<uint64_t> seen;
  for (size_t i = 0; i < shape.choice_count; ++i) {
    const bool is_named = IsEnumerator(names[i]);
    if ((is_named || !shape.choices_are_guesses) &&
        seen.insert(shape.choices[i]).second)
      type.choices.push_back(
          {shape.choices[i], is_named ? Tidy(names[i]) : ""});
  }
}

// These only fix the size of the type.
bool IsSentinel(const Member& member) {
  return member.bits == INT32_MAX ||
         absl::StrContains(member.name, "SENTINEL_DO_NOT_USE");
}

void AddDeclared(Type& type) {
  const Members members = MembersOf(type.shape);
  // With no other enumerator, a lone one marks a number as a handle.
  if (type.choices.empty() && members.list.size() == 1) return;
  std::string scope = type.name() + "::";
  if (!members.is_scoped) {
    const size_t end = scope.rfind("::", scope.size() - 3);
    scope.resize(end == std::string::npos ? 0 : end + 2);
  }
  absl::flat_hash_set<uint64_t> seen;
  for (const Type::Choice& choice : type.choices) seen.insert(choice.bits);
  for (const Member& member : members.list) {
    const uint64_t bits = member.bits & type.mask();
    if (!IsSentinel(member) && seen.insert(bits).second)
      type.choices.push_back({bits, scope + member.name, true});
  }
}

// Powers of two may as well be sizes, so it takes a sign.
bool AreFlags(const Type& type) {
  uint64_t single_bits = 0;
  uint64_t all_bits = 0;
  for (const Type::Choice& choice : type.choices) {
    all_bits |= choice.bits;
    if (std::has_single_bit(choice.bits)) single_bits |= choice.bits;
  }
  if (std::popcount(single_bits) < 2) return false;
  if (type.shape.choices_combine) return true;
  const std::string name = absl::AsciiStrToLower(LastWord(type.name()));
  return all_bits == single_bits &&
         (absl::StrContains(name, "flags") || absl::EndsWith(name, "mask"));
}

// Their order is part of the encoding, so it must not depend on the compiler.
void Sort(Type& type) {
  const auto rank = [&type](const Type::Choice& choice) {
    // Wraps around, so that the top bit alone comes last.
    return static_cast<uint64_t>(type.AsSigned(choice.bits)) + 128;
  };
  std::sort(type.choices.begin(), type.choices.end(),
            [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
}

}  // namespace

void FindChoices(Type& type) {
  AddListed(type);
  if (!type.shape.choices_are_guesses) {
    type.is_flags = type.shape.choices_combine;
    return;
  }
  AddDeclared(type);
  type.is_flags = AreFlags(type);
  Sort(type);
}

}  // namespace cerebro::gtest
