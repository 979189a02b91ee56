// Tests whose failures are easily missed or blurred.

#include <unistd.h>

#include <cassert>
#include <fstream>
#include <future>
#include <set>
#include <stdexcept>
#include <thread>

#include "cerebro/fuzz_test.h"
#include "gmock/gmock.h"

namespace {

void Note(const char* event) {
  std::ofstream("events", std::ios::app) << event;
}

struct MockFile {
  MOCK_METHOD(void, Open, ());
  MOCK_METHOD(void, Write, (int));
};

struct Saver : testing::Test {
  MockFile file;
};
CEREBRO_FUZZ_TEST_F(Saver, Writes, int n) {
  EXPECT_CALL(file, Write(n));
  file.Write(n);
}
CEREBRO_FUZZ_TEST_F(Saver, Forgets, int n) { EXPECT_CALL(file, Write(n)); }
CEREBRO_FUZZ_EXAMPLES(Saver, Forgets, {5});
CEREBRO_FUZZ_TEST_FRESH(Saver, ForgetsOne, int n) {
  EXPECT_CALL(file, Write(n));
  if (n != 424242) file.Write(n);
}

CEREBRO_FUZZ_TEST(Mock, HasTwoBugs, int n) {
  MockFile file;
  EXPECT_CALL(file, Open());
  EXPECT_CALL(file, Write(0));
  if (n != 1111) file.Open();
  if (n != 2222) file.Write(0);
}
CEREBRO_FUZZ_EXAMPLES(Mock, HasTwoBugs, {1111}, {2222});

void ExpectSmall(int n) { EXPECT_LT(n, 100); }
CEREBRO_FUZZ_TEST(Helper, HasTwoCallers, int n) {
  if (n == 1111) ExpectSmall(n);
  if (n == 2222) ExpectSmall(n);
}
CEREBRO_FUZZ_EXAMPLES(Helper, HasTwoCallers, {1111}, {2222});

int bodies_in_this_process = 0;

class Handles : public testing::Test {
 protected:
  int open_ = 0;

 private:
  void SetUp() override {
    if (getenv("SKIP_ALL") != nullptr) GTEST_SKIP() << "no handles here";
    if (getenv("THROW") != nullptr) throw std::runtime_error("out of handles");
    Note("<");
  }
  void TearDown() override {
    Note(">");
    EXPECT_EQ(open_, 0);
  }
};
CEREBRO_FUZZ_TEST_F(Handles, Closes, int) { ++bodies_in_this_process; }
CEREBRO_FUZZ_TEST_F(Handles, LeavesOneOpen, int n) {
  if (n == 77777) ++open_;
}
CEREBRO_FUZZ_TEST_FRESH(Handles, LeavesSomeOpen, int n) { open_ = n > 500; }
TEST_F(Handles, AreNotTouchedByTheOthers) {
  EXPECT_EQ(bodies_in_this_process, 0);
}

struct Keys : testing::Test {
  std::set<int> seen;
};
CEREBRO_FUZZ_TEST_F(Keys, AreNew, int key) {
  EXPECT_TRUE(seen.insert(key).second);
}
CEREBRO_FUZZ_TEST_FRESH(Keys, AreNewEachTime, int key) {
  EXPECT_TRUE(seen.insert(key).second);
}

struct Pool : testing::Test {
  ~Pool() override {
    job.set_value();
    worker.join();
  }
  void TearDown() override { EXPECT_FALSE(is_dirty); }

  bool is_dirty = false;
  std::promise<void> job;
  std::thread worker{[done = job.get_future()] { done.wait(); }};
};
CEREBRO_FUZZ_TEST_F(Pool, Magic, const std::string& word) {
  EXPECT_FALSE(word == "magic-word");
}
CEREBRO_FUZZ_TEST_F(Pool, Soils, bool soils) { is_dirty |= soils; }

bool IsVersion(const std::string& s) {
  return s.size() > 5 && s[0] == 'v' && s[1] == '1' && s[2] == '.' &&
         s[3] == '2' && s[4] == '-';
}
CEREBRO_FUZZ_TEST(Skips, HideABug, const std::string& text) {
  if (!IsVersion(text)) GTEST_SKIP();
  EXPECT_NE(getenv("FIXED"), nullptr);
}
CEREBRO_FUZZ_TEST(Skips, All, int) { GTEST_SKIP(); }
CEREBRO_FUZZ_TEST(Skips, Most, int) {
  static int runs = 0;
  if (++runs % 25 != 0) GTEST_SKIP();
}

CEREBRO_FUZZ_TEST(Text, OfThrow, int n) {
  if (n == 7) throw std::runtime_error("words-of-the-exception");
}
CEREBRO_FUZZ_TEST(Text, OfAssert, [[maybe_unused]] int n) {
  assert(n != 7 && "words-of-the-assert");
}
CEREBRO_FUZZ_TEST(Text, OfCheck, int n) {
  if (n != 7) return;
  fputs("words-of-the-check\n", stderr);
  abort();
}

CEREBRO_FUZZ_TEST(Least, Remainder, uint32_t n) {
  EXPECT_FALSE(n > 1000 && n % 10 == 7);
}
CEREBRO_FUZZ_TEST(Least, Equal, int a, int b) {
  EXPECT_FALSE(a > 10 && a == b);
}
CEREBRO_FUZZ_TEST(Least, Index, const std::vector<int>& v, size_t i) {
  if (i >= v.size()) GTEST_SKIP();
  EXPECT_FALSE(v.size() > 8 && i == v.size() - 2);
}
CEREBRO_FUZZ_TEST(Least, Wide, cerebro::InRange<int64_t, 0, 1LL << 62> id) {
  EXPECT_TRUE(static_cast<int64_t>(static_cast<double>(id)) == id);
}

// Inside a Fuzzable, no name of Cerebro's may hide one of the user's.
struct Settings {
  int level;
};
struct Filter {
  Settings settings;
};
enum class Kind { kFile, kFolder };

}  // namespace

template <>
struct cerebro::Fuzzable<Filter> {
  static Filter Make(Settings settings) { return {settings}; }
};

namespace {

void PrintTo(const Filter& filter, std::ostream* stream) {
  *stream << "level */ " << filter.settings.level;
}
CEREBRO_FUZZ_TEST(Own, IsPrinted, const std::vector<Filter>& filters, Kind) {
  EXPECT_TRUE(filters.empty());
}
CEREBRO_FUZZ_TEST(Own, HasAnExampleWithNoSplit, Filter filter) {
  EXPECT_NE(std::hash<std::string>()(std::to_string(filter.settings.level)),
            std::hash<std::string>()("918273"));
}
CEREBRO_FUZZ_EXAMPLES(Own, HasAnExampleWithNoSplit, {Filter{{918273}}});

}  // namespace
