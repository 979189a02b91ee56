#ifndef CEREBRO_TESTS_ENGINE_GTEST_VALUES_FIXTURE_H_
#define CEREBRO_TESTS_ENGINE_GTEST_VALUES_FIXTURE_H_

// The way of a value: from C++ to bytes and back, and to text.

#include <string>
#include <tuple>
#include <vector>

#include "cerebro/internal/codec.h"
#include "engine/gtest/values/delivery.h"
#include "engine/gtest/values/drafts.h"
#include "engine/gtest/values/encoding.h"
#include "engine/gtest/values/generator.h"
#include "engine/gtest/values/literals.h"
#include "engine/gtest/values/versions.h"
#include "tests/engine/gtest/programs/types.h"

enum Plain { kOff, kOn, kAuto = 5 };
enum class Wide : int64_t { kBack = -3, kMissing = 404, kFlag = 1LL << 40 };

struct Tree {
  int16_t label;
  std::vector<Tree> children;
};

template <>
struct cerebro::Fuzzable<Tree> {
  static Tree Make(int16_t label, std::vector<Tree> children) {
    return {label, std::move(children)};
  }
  static auto Split(const Tree& tree) {
    return std::tuple(tree.label, tree.children);
  }
};

namespace cerebro::gtest {

template <typename... Declared>
std::tuple<Declared...> TupleOfParameters(void (*)(Declared...));
using Samples = decltype(TupleOfParameters(
    static_cast<void (*)(SAMPLE_PARAMETERS)>(nullptr)));

template <typename Tuple>
const TypeTree& TreeOf() {
  static const TypeTree kTree(internal::ShapeOf<Tuple>());
  return kTree;
}

template <typename Tuple>
const Type& TypeOf() {
  return TreeOf<Tuple>().root();
}

template <typename Tuple>
Value FromCpp(const Tuple& arguments) {
  internal::Draft holder;
  internal::Codec<Tuple>::Write(arguments, &holder);
  return ValueOf(TypeOf<Tuple>(), holder.parts[0]).value();
}

// Passes `value` through the C++ types, as a test's body receives it.
template <typename Tuple>
Value ThroughCpp(Value value) {
  const Delivery delivery(TypeOf<Tuple>(), value);
  return FromCpp(internal::Read<Tuple>(delivery.node()));
}

template <typename... Types>
std::string Encoded(const Types&... values) {
  using Tuple = std::tuple<Types...>;
  return Encode(TypeOf<Tuple>(), FromCpp(Tuple(values...)));
}

inline std::string Literal(const Type& type, const Value& value) {
  return Speller({}).Literal(type, value).OnOneLine();
}

template <typename T, int kVersion = kEncodingVersion>
std::string Shown(absl::string_view input) {
  const Versions versions(TreeOf<std::tuple<T>>());
  return Literal(
      *TypeOf<std::tuple<T>>().parts[0],
      versions.Decode(versions.Open(kVersion, std::string(input))).parts[0]);
}

inline std::string HostileBytes(Random& random) {
  constexpr char kMarks[] = {'\0', '\1', '\xF5', '\xF6'};
  std::string bytes(random.Below(300), '\0');
  for (char& byte : bytes) {
    byte = random.OneIn(2) ? random.Pick(kMarks) : random.Next();
  }
  return bytes;
}

}  // namespace cerebro::gtest

#endif  // CEREBRO_TESTS_ENGINE_GTEST_VALUES_FIXTURE_H_
