#include "engine/gtest/shrink/shrinker.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <set>

#include "gtest/gtest.h"
#include "tests/engine/gtest/values_fixture.h"

namespace cerebro::gtest {
namespace {

using namespace std::string_literals;  // NOLINT(google-build-using-namespace)

template <typename T, typename Predicate>
std::string Shrunk(T start, Predicate fails) {
  const Type& type = TypeOf<std::tuple<T>>();
  std::set<std::string> seen;
  const Value least = Shrink(
      type, FromCpp(std::tuple<T>(std::move(start))), [&](Value candidate) {
        EXPECT_EQ(Decode(type, Encode(type, candidate)), candidate);
        EXPECT_TRUE(seen.insert(Encode(type, candidate)).second);
        const Delivery delivery(type, candidate);
        return fails(internal::Read<T>(delivery.node().parts[0]))
                   ? Verdict::kSameBug
                   : Verdict::kNotThatBug;
      });
  EXPECT_LT(seen.size(), 20000u);
  return Literal(*type.parts[0], least.parts[0]);
}

TEST(ShrinkerTest, NumbersStopAtTheEdgeOfTheBug) {
  const auto always = [](const auto&) { return true; };
  EXPECT_EQ(Shrunk(INT_MIN, [](int n) { return n < -41; }), "-42");
  EXPECT_EQ(Shrunk(-999, [](int n) { return n % 2 != 0; }), "1");
  EXPECT_EQ(Shrunk(UINT64_MAX, [](uint64_t n) { return n > 9; }), "10");
  EXPECT_EQ(Shrunk(InRange<int, -90, -5>(-70), always), "-5");
  EXPECT_EQ(Shrunk(InRange<int, 5, 90>(70), always), "5");
  EXPECT_EQ(Shrunk(-3.7e200, [](double x) { return x < -99.5; }), "-100.0");
  EXPECT_EQ(Shrunk(Wide::kFlag, always), "Wide::kBack");
}

TEST(ShrinkerTest, ContainersKeepOnlyWhatTheBugNeeds) {
  EXPECT_EQ(Shrunk("xy:\x80z/w"s,
                   [](const std::string& text) {
                     const size_t colon = text.find(':');
                     return colon > 0 && colon < text.size();
                   }),
            "\"a:\"");
  EXPECT_EQ(Shrunk(std::vector<int>{5, 900, 3, 70, 2},
                   [](const std::vector<int>& numbers) {
                     return !std::is_sorted(numbers.begin(), numbers.end());
                   }),
            "{1, 0}");
  EXPECT_EQ(
      Shrunk(Sized<std::string, 2>("hello"), [](const auto&) { return true; }),
      "\"aa\"");
}

TEST(ShrinkerTest, AnIntegerGetsPastValuesThatPass) {
  EXPECT_EQ(
      Shrunk(4000000007U, [](unsigned n) { return n > 1000 && n % 10 == 7; }),
      "1007");
  EXPECT_EQ(Shrunk(97 * 1234567, [](int n) { return n > 5000 && n % 97 == 0; }),
            "5044");
  EXPECT_EQ(Shrunk(UINT64_MAX - 2,
                   [](uint64_t n) { return (n & 0x100400001) == 0x100400001; }),
            "4299161601");
  EXPECT_EQ(Shrunk((int64_t{1} << 62) - 12345,
                   [](int64_t n) {
                     return static_cast<int64_t>(static_cast<double>(n)) != n;
                   }),
            "9007199254740993");
}

TEST(ShrinkerTest, AFloatBecomesARoundOne) {
  EXPECT_EQ(Shrunk(0.50937, [](double x) { return x > 0.5 && x < 0.51; }),
            "0.501");
  EXPECT_EQ(Shrunk(7.123e-9, [](double x) { return x > 0 && x < 0.6; }), "0.1");
  EXPECT_EQ(Shrunk(1234.5678, [](double x) { return x == 1234.5678; }),
            "1234.5678");
}

TEST(ShrinkerTest, LinkedValuesShrinkTogether) {
  using Pair = std::pair<int, int64_t>;
  EXPECT_EQ(
      Shrunk(Pair(987654, 987654),
             [](Pair it) { return it.first > 10 && it.first == it.second; }),
      "{11, 11}");
  EXPECT_EQ(Shrunk(Pair(987654, 987661),
                   [](Pair it) {
                     return it.first > 10 && it.first + int64_t{7} == it.second;
                   }),
            "{11, 18}");
  EXPECT_EQ(Shrunk(Pair(400, 600),
                   [](Pair it) { return it.first + it.second == 1000; }),
            "{0, 1000}");
  using Indexed = std::pair<std::string, size_t>;
  EXPECT_EQ(Shrunk(Indexed(std::string(300, 'x'), 298),
                   [](const Indexed& it) {
                     return it.first.size() > 3 &&
                            it.second + 2 == it.first.size();
                   }),
            "{\"aaaa\", 2}");
  EXPECT_EQ(Shrunk(std::pair("same text"s, "same text"s),
                   [](const auto& it) {
                     return !it.first.empty() && it.first == it.second;
                   }),
            "{\"a\", \"a\"}");
}

TEST(ShrinkerTest, NeighboursComeDownFromTheTopOfTheirRange) {
  using Number = InRange<int, 1, INT_MAX>;
  using Pair = std::pair<Number, Number>;
  EXPECT_EQ(Shrunk(Pair(INT_MAX, INT_MAX - 1),
                   [](Pair it) {
                     return it.first >= 10 &&
                            std::abs(it.first - it.second) == 1;
                   }),
            "{10, 9}");
}

TEST(ShrinkerTest, ElementsThatAddUpAreMerged) {
  const auto add_up_to = [](int goal) {
    return [goal](const auto& amounts) {
      return std::accumulate(amounts.begin(), amounts.end(), 0) == goal;
    };
  };
  EXPECT_EQ(Shrunk(std::vector<InRange<int, 1, 400>>(111, 9), add_up_to(999)),
            "{199, 400, 400}");
  EXPECT_EQ(Shrunk(std::vector<InRange<int, -50, -1>>(20, -5), add_up_to(-100)),
            "{-50, -50}");
}

TEST(ShrinkerTest, ALongStringBecomesPlainAroundWhatMatters) {
  const std::string least =
      Shrunk(Sized<std::string, 400, 400>(std::string(400, 'x')),
             [](const std::string& text) { return text[300] == 'x'; });
  EXPECT_EQ(least,
            '"' + std::string(300, 'a') + 'x' + std::string(99, 'a') + '"');
}

TEST(ShrinkerTest, KeysThatNeedOnlyDifferCountUpFromZero) {
  EXPECT_EQ(Shrunk(std::vector<int>{-70, 5, -3, -9},
                   [](const std::vector<int>& keys) {
                     return std::set(keys.begin(), keys.end()).size() > 3;
                   }),
            "{0, 1, 2, 3}");
}

TEST(ShrinkerTest, ATreeShrinksToThePartThatFails) {
  const auto has_seven = [](const auto& self, const Tree& tree) -> bool {
    return tree.label == 7 ||
           std::any_of(tree.children.begin(), tree.children.end(),
                       [&](const Tree& it) { return self(self, it); });
  };
  EXPECT_EQ(
      Shrunk(Tree{1, {{2, {}}, {3, {{7, {{4, {}}}}}}}},
             [&](const Tree& tree) { return has_seven(has_seven, tree); }),
      "cerebro::Fuzzable<Tree>::Make(7, {})");
}

TEST(ShrinkerTest, OtherTypesShrinkToo) {
  const auto always = [](const auto&) { return true; };
  EXPECT_EQ(Shrunk(std::variant<int, std::string>("text"), always), "0");
  EXPECT_EQ(Shrunk(U"x\U0001F600y"s,
                   [](const std::u32string& text) {
                     return std::any_of(text.begin(), text.end(),
                                        [](char32_t c) { return c > 0xD7FF; });
                   }),
            R"(U"\uE000")");
  EXPECT_EQ(Shrunk(static_cast<sample::Access>(11),
                   [](sample::Access it) { return static_cast<int>(it) > 9; }),
            "sample::Access::kWrite | sample::Access::kRun");
}

}  // namespace
}  // namespace cerebro::gtest
