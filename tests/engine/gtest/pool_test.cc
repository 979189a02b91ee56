// Values that nothing guides: generated ones, and those of a pool.

#include "engine/gtest/values/pool.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/gtest/search/sampler.h"
#include "engine/gtest/values/canonical.h"
#include "gtest/gtest.h"
#include "tests/engine/gtest/values_fixture.h"

namespace cerebro::gtest {
namespace {

Value PoolWithFill(uint32_t seed) {
  Value pool = {.parts = std::vector<Value>(kPoolParts)};
  AddFill(seed, pool);
  return pool;
}

using Mixed = std::tuple<InRange<int, -5, 90>, double, InRange<double, 0, 1>,
                         Plain, Sized<std::string, 2, 5>, std::vector<uint16_t>,
                         std::variant<bool, int8_t>>;

// Saved inputs depend on these. They must never change.
TEST(PoolTest, AFillKeepsItsValues) {
  std::string text;
  for (const uint32_t seed : {1, 2, 3}) {
    Value pool = PoolWithFill(seed);
    text +=
        Canonical(TypeOf<Mixed>(), Draw(TypeOf<Mixed>(), pool, false)) + "\n";
  }
  EXPECT_EQ(
      text,
      R"text((58,-737.92557548475088,0.35020383360238344,kOn,"\343\231",[62117],0(1))
(22,-3.4215628335270566e+195,0.13035774782645163,kAuto,"\002\314\r)]",[32834,41585],1(47))
(39,170.86672072326223,0.36820678294652198,kOff,"\223\220",[59628,55551,379,9632,13514,27382,56958,16718,42499,26445],1(114))
)text");
}

TEST(PoolTest, WithNoFillWhatIsMissingIsZero) {
  using Numbers = Sized<std::vector<int>, 3, 3>;
  Value pool = {.parts = {{.parts = {{7}}}, {}, {}}};
  EXPECT_EQ(Canonical(TypeOf<Numbers>(), Draw(TypeOf<Numbers>(), pool, false)),
            "[7,0,0]");
}

TEST(PoolTest, SpellingAFillOutKeepsItsValue) {
  using Large = std::tuple<Mixed, Sized<std::vector<int>, 900>,
                           Sized<std::string, 5000>, Mixed>;
  const Type& type = TypeOf<Large>();
  for (uint32_t seed = 0; seed < 50; ++seed) {
    Value pool = PoolWithFill(seed);
    const Value first = Draw(type, pool, false);
    ASSERT_TRUE(IsWithin(type, first));
    EXPECT_LT(pool.parts[kIntegers].parts.size(), 300u);
    ASSERT_EQ(Draw(type, pool, true), first);
    pool.parts[kFloats].parts.erase(pool.parts[kFloats].parts.begin());
    if (first.parts[1].parts.size() < 1000) {
      ASSERT_EQ(Draw(type, pool, false), first);
    }
  }
}

TEST(SamplerTest, TriesEachDeclaredSizeFirstWhereverItIs) {
  using Deep =
      std::tuple<std::optional<std::variant<int, Sized<std::string, 0, 70000>>>,
                 std::vector<Sized<std::vector<int64_t>, 1, 3000>>>;
  Sampler sampler(TypeOf<Deep>());
  Random random(1);
  std::set<size_t> sizes;
  while (sampler.has_sizes_left()) {
    Value value = Decode(TypeOf<Deep>(), sampler.Next(random));
    for (const Slot& slot : SlotsOf(TypeOf<Deep>(), value))
      sizes.insert(slot.value->bytes.size() + slot.value->parts.size());
  }
  EXPECT_TRUE(sizes.contains(70000) && sizes.contains(3000));
}

TEST(SamplerTest, TheEndOfALongListIsAsRichAsItsStart) {
  using Rows = Sized<std::vector<std::vector<int>>, 500, 500>;
  Random random(1);
  const Value rows = GenerateBoldly(TypeOf<Rows>(), random);
  EXPECT_GT(std::count_if(rows.parts.end() - 100, rows.parts.end(),
                          [](const Value& row) { return !row.parts.empty(); }),
            50);
}

TEST(SamplerTest, SomeListsHaveManyLongElements) {
  const Type& type = TypeOf<
      std::tuple<std::vector<std::vector<int>>, std::vector<std::string>>>();
  Sampler sampler(type);
  Random random(1);
  int tables[2] = {};
  for (int i = 0; i < 4000; ++i) {
    const Value value = Decode(type, sampler.Next(random));
    for (const int at : {0, 1}) {
      tables[at] +=
          std::ranges::count_if(value.parts[at].parts, [](const Value& row) {
            return row.parts.size() + row.bytes.size() > 20;
          }) >= 10;
    }
  }
  EXPECT_GT(tables[0], 5);
  EXPECT_GT(tables[1], 5);
}

TEST(SamplerTest, ASetGetsAsManyKeysAsItNeeds) {
  using Digits = Sized<std::set<InRange<int, 0, 9>>, 10>;
  Random random(1);
  int whole = 0;
  for (int i = 0; i < 100; ++i) {
    std::set<uint64_t> keys;
    for (const Value& key : Generate(TypeOf<Digits>(), random).parts)
      keys.insert(key.number);
    whole += keys.size() == 10;
  }
  EXPECT_GT(whole, 95);
}

TEST(SamplerTest, StringsOfALanguageAreVariedAndReachTheirSize) {
  Random random(1);
  const Language dates =
      *Language::Of(*ParsePattern("(0[1-9]|1[012])/[12][0-9]/[0-9]{4}"));
  std::set<std::string> seen;
  for (int i = 0; i < 1000; ++i) {
    const std::string date = dates.Sample("", 0, SIZE_MAX, random);
    ASSERT_EQ(dates.Fit(date, 0, SIZE_MAX), date);
    seen.insert(date);
  }
  EXPECT_GT(seen.size(), 990u);
  const Language words = *Language::Of(*ParsePattern("x|a+b"));
  EXPECT_EQ(words.Sample("", 3000, 3000, random), std::string(2999, 'a') + "b");
}

}  // namespace
}  // namespace cerebro::gtest
