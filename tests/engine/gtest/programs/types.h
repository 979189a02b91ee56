#ifndef CEREBRO_TESTS_ENGINE_GTEST_PROGRAMS_TYPES_H_
#define CEREBRO_TESTS_ENGINE_GTEST_PROGRAMS_TYPES_H_

// Types that a fuzz test is to take with no glue.

#include <array>
#include <bitset>
#include <chrono>
#include <complex>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <set>
#include <stack>
#include <string>
#include <variant>
#include <vector>

namespace sample {

enum class Status : uint32_t {
  kOk = 200,
  kTeapot = 41800,
  kMagic = 0xCAFEF00D
};
enum Far : int { kBelow = -70000, kAbove = 70000 };
enum class Access : uint8_t { kRead = 1, kWrite = 2, kRun = 8 };
inline Access operator|(Access a, Access b) {
  return static_cast<Access>(static_cast<int>(a) | static_cast<int>(b));
}
enum OpenFlags : unsigned { kCreate = 1, kAppend = 4, kSync = 1U << 20 };

struct Empty {};
struct Point {
  int x;
  bool is_set;
};
struct Record {
  char name[6];
  uint16_t grid[2][2];
  Point corners[2];
};
struct Packed {
  unsigned low : 8;
  bool flag : 1;
};
struct Nested {
  const Point origin;
  std::string label = "none";
  std::optional<std::vector<Point>> path;
  std::map<std::string, std::set<int8_t>> tags;
};
struct Derived : Point {
  std::optional<int> extra;
  std::vector<std::string> words;
};
struct Sum;
using Term = std::variant<int64_t, std::string, std::unique_ptr<Sum>>;
struct Sum {
  Term first;
  std::vector<Term> others;
};
struct Chain {
  uint8_t link;
  std::shared_ptr<const Chain> next;
};

}  // namespace sample

// Each can be taken apart again, and has one order of its elements.
#define SAMPLE_PARAMETERS                                                    \
  sample::Status a, sample::Far b, sample::Access c, sample::OpenFlags d,    \
      sample::Empty e, sample::Record f, sample::Nested g, sample::Sum h,    \
      sample::Chain i, std::array<std::vector<int16_t>, 2> j,                \
      std::deque<bool> k, std::list<sample::Point> l,                        \
      std::forward_list<std::u16string> m, std::multiset<std::wstring> n,    \
      std::multimap<char, std::unique_ptr<int>> o, std::queue<int> p,        \
      std::stack<std::string> q, std::variant<std::monostate, long, long> r, \
      std::optional<std::variant<bool, std::string, uint8_t>> s,             \
      std::chrono::minutes t, std::chrono::system_clock::time_point u,       \
      std::u32string_view v, const char *w, std::filesystem::path x,         \
      std::bitset<5> y, std::vector<std::map<int, std::array<char, 2>>> z

#endif  // CEREBRO_TESTS_ENGINE_GTEST_PROGRAMS_TYPES_H_
