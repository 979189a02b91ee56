// Tests that would pass, or say little, if values were poor or results lost.

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <thread>

#include "cerebro/domains.h"

namespace {

using namespace cerebro;  // NOLINT(google-build-using-namespace)

const bool kIsBuggy = getenv("FIXED") == nullptr;

// No compare gives it away.
bool IsHashOf(const std::string& text, const char* secret) {
  return std::hash<std::string>()(text) == std::hash<std::string>()(secret);
}

// Each of Varied passes only if its labels are frequent.

CEREBRO_FUZZ_TEST(Varied, Pixels, const std::vector<uint16_t>& pixels) {
  if (pixels.size() >= 256 &&
      std::count(pixels.end() - 64, pixels.end(), 0) < 32)
    CEREBRO_LABEL("lit to the end");
}
CEREBRO_FUZZ_DOMAINS(
    Varied, Pixels,
    FlatMap([](int w,
               int h) { return VectorOf(Any<uint16_t>()).WithSize(w * h); },
            Between(1, 32), Between(1, 32)));
CEREBRO_FUZZ_SETTINGS(Varied, Pixels)
    .Runs(500)
    .LeastShare("lit to the end", 10);

CEREBRO_FUZZ_TEST(Varied, Later, const std::string& /*text*/, size_t at,
                  const std::string& date) {
  CEREBRO_LABEL("year ends with " + date.substr(9));
  if (at > 0) CEREBRO_LABEL(std::string("not ") + "first");
}
CEREBRO_FUZZ_DOMAINS(
    Varied, Later, Ascii().WithSize(10, 20),
    [](const auto& text) { return IndexOf(text); },
    Matching("(0[1-9]|1[012])/[12][0-9]/[0-9]{4}"));
CEREBRO_FUZZ_SETTINGS(Varied, Later)
    .Runs(2000)
    .LeastShare("year ends with 3", 3)
    .LeastShare("year ends with 8", 3)
    .LeastShare("not first", 35);

CEREBRO_FUZZ_TEST(Labels, AreTooRare, uint8_t number) {
  if (number % 2 == 0) GTEST_SKIP();
  CEREBRO_LABEL("odd");
  CEREBRO_LABEL("odd");
}
CEREBRO_FUZZ_SETTINGS(Labels, AreTooRare).Runs(300).LeastShare("even", 0.5);

CEREBRO_FUZZ_TEST(Sizes, AreReached, const std::string& text, int last) {
  EXPECT_FALSE(text.size() == 20000 && last != 0);
}
CEREBRO_FUZZ_DOMAINS(Sizes, AreReached, Any<std::string>().WithMaxSize(20000),
                     NonZero<int>());

CEREBRO_FUZZ_TEST(Sizes, AreCut, const std::string&) {}
CEREBRO_FUZZ_DOMAINS(Sizes, AreCut, Any<std::string>().WithMaxSize(900));
CEREBRO_FUZZ_SETTINGS(Sizes, AreCut).Runs(100).Flag("-max_len=100");

template <typename Container>
void ReadPast(const Container& container) {
  if (container.size() != 3) return;
  [[maybe_unused]] const volatile auto next = container.data()[3];
}
CEREBRO_FUZZ_TEST(Overread, View, std::string_view text) { ReadPast(text); }
CEREBRO_FUZZ_DOMAINS(Overread, View, Ascii());
CEREBRO_FUZZ_TEST(Overread, Vector, const std::vector<int>& numbers) {
  ReadPast(numbers);
}
CEREBRO_FUZZ_DOMAINS(Overread, Vector, VectorOf(Between(0, 9)));
CEREBRO_FUZZ_TEST(Overread, Mapped, const std::vector<int>& numbers) {
  ReadPast(numbers);
}
CEREBRO_FUZZ_DOMAINS(Overread, Mapped,
                     Map(
                         [](std::vector<int> numbers) {
                           numbers.reserve(64);
                           return numbers;
                         },
                         Any<std::vector<int>>()));

CEREBRO_FUZZ_TEST(Lost, Misfits, uint8_t byte) { EXPECT_GE(byte, 200); }
CEREBRO_FUZZ_DOMAINS(Lost, Misfits, Between(200, 256));
CEREBRO_FUZZ_TEST(Lost, Elements, const std::vector<int>&) {}
CEREBRO_FUZZ_DOMAINS(Lost, Elements,
                     VectorOf(Filter([](int) { return false; }, Any<int>())));

CEREBRO_FUZZ_TEST(Seeds, OfADomain, int,
                  const std::optional<std::string>& word) {
  EXPECT_FALSE(word && IsHashOf(*word, "swordfish"));
}
CEREBRO_FUZZ_DOMAINS(Seeds, OfADomain, Any<int>(),
                     OptionalOf(Ascii().WithSeeds({"other", "swordfish"})));
CEREBRO_FUZZ_TEST(Seeds, AtRunTime, const std::string& word) {
  EXPECT_FALSE(IsHashOf(word, "swordfish"));
}
CEREBRO_FUZZ_EXAMPLES_FROM(Seeds, AtRunTime,
                           std::vector<std::string>{
                               "", std::string("sword") + "fish"});
CEREBRO_FUZZ_TEST(Seeds, Outside, int) {}
CEREBRO_FUZZ_DOMAINS(Seeds, Outside, Between(1, 9).WithSeeds({10}));

struct Box : testing::Test {
  void Open(int) {}
  void Put(int id) { ids.insert(id); }
  void Name(const std::string& name) { is_named = IsHashOf(name, "swordfish"); }
  void Clear() { ids.clear(); }
  void Take(size_t) { EXPECT_FALSE(kIsBuggy && is_named && ids.count(-7) > 0); }
  bool Never() const { return false; }
  bool IsSmall() const { return ids.size() < 2; }
  testing::AssertionResult HasRoom() const {
    return ids.size() < 100 ? testing::AssertionSuccess()
                            : testing::AssertionFailure() << "it is full";
  }

  std::set<int> ids;
  bool is_named = false;
};

CEREBRO_FUZZ_SEQUENCE(Box, StaysSmall) {
  CEREBRO_CALL(Put);
  CEREBRO_INVARIANT(IsSmall);
}

CEREBRO_FUZZ_SEQUENCE(Box, Fills) {
  CEREBRO_CALL(Put);
  CEREBRO_CALL(Clear);
  CEREBRO_CALL(HasRoom);
}

CEREBRO_FUZZ_SEQUENCE(Box, HasAnIdleCall) {
  CEREBRO_CALL(Never);
  CEREBRO_CALL(Clear).If(&Box::Never);
}

CEREBRO_FUZZ_SEQUENCE(Box, Grows) {
  const bool has_grown = getenv("GROWN") != nullptr;
  if (has_grown) CEREBRO_CALL(Clear);
  auto& open = CEREBRO_CALL(Open).First();
  auto& put = CEREBRO_CALL(Put);
  auto& name = CEREBRO_CALL(Name).With(Ascii());
  auto& take = CEREBRO_CALL(Take);
  if (has_grown) {
    CEREBRO_INVARIANT(HasRoom);
  } else {
    CEREBRO_EXAMPLE(open(5), put(1), name("swordfish"), put(-7), take(9));
  }
}

CEREBRO_FUZZ_SEQUENCE(Box, HasAnExampleWithNoBytes) {
  auto& put = CEREBRO_CALL(Put);
  auto& name = CEREBRO_CALL(Name);
  auto& take =
      CEREBRO_CALL(Take).With([](const Box& box) { return IndexOf(box.ids); });
  CEREBRO_EXAMPLE(name("swordfish"), put(-7), take(0));
}

struct Device : testing::Test {
  void SetUp() override { GTEST_SKIP() << "no such device"; }
  void TearDown() override {
    if (!IsSkipped()) abort();
  }
};
CEREBRO_FUZZ_TEST_FRESH(Device, Fresh, int) {}
CEREBRO_FUZZ_TEST_F(Device, Shared, int) {}

void NeedOdd(int number) {
  if (number % 2 == 0) GTEST_SKIP();
}
CEREBRO_FUZZ_TEST(Skips, AreKnown, int number) {
  NeedOdd(number);
  EXPECT_EQ(IsSkipped(), number % 2 == 0);
}

CEREBRO_FUZZ_TEST(Dies, AsExpected, uint8_t number) {
  if (getenv("THREADSAFE") != nullptr)
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH((fprintf(stderr, "bad %d", number), abort()), "bad");
  EXPECT_DEATH(ReadPast(std::vector<int>(3)), "heap-buffer-overflow");
}

CEREBRO_FUZZ_TEST(Text, HasNoX, const std::string& text) {
  EXPECT_FALSE(kIsBuggy && text.find('X') != std::string::npos);
}

CEREBRO_FUZZ_TEST(Text, Crashes, const std::string& text, int number) {
  if (text.size() > 5 && number > 77) abort();
}

// The body needs the suite's thread, which a fork would lack.
class Served : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    if (getenv("ALONE") != nullptr &&
        flock(open("lock", O_CREAT | O_RDWR | O_CLOEXEC, 0600),
              LOCK_EX | LOCK_NB) != 0)
      exit(1);
    if (pipe2(requests_, O_CLOEXEC) != 0 || pipe2(replies_, O_CLOEXEC) != 0)
      abort();
    server_ = std::thread([] {
      for (char byte = 0; read(requests_[0], &byte, 1) == 1 &&
                          write(replies_[1], &byte, 1) == 1;) {
      }
    });
  }
  static void TearDownTestSuite() {
    close(requests_[1]);
    server_.join();
  }
  static char Echo(char byte) {
    return write(requests_[1], &byte, 1) == 1 &&
                   read(replies_[0], &byte, 1) == 1
               ? byte
               : '\0';
  }
  void Send(char byte) { sum_ += Echo(byte) == 'a'; }
  bool IsCalm() const { return sum_ < 2; }

 private:
  static inline int requests_[2];
  static inline int replies_[2];
  static inline std::thread server_;
  int sum_ = 0;
};

CEREBRO_FUZZ_TEST_F(Served, Passes, char byte) { EXPECT_EQ(Echo(byte), byte); }
CEREBRO_FUZZ_TEST_F(Served, Crashes, const std::string& word, int number) {
  if (Echo('a') == 'a' && word == "magic-word" && number > 500) abort();
}
CEREBRO_FUZZ_TEST_FRESH(Served, Hangs, bool waits) {
  if (!waits) return;
  for (;;) pause();
}
CEREBRO_FUZZ_SEQUENCE(Served, Calls) {
  CEREBRO_CALL(Send);
  CEREBRO_INVARIANT(IsCalm);
}

TEST(Earlier, LeavesAThread) {
  std::ofstream("events", std::ios::app) << "once";
  std::thread([] {
    for (;;) pause();
  }).detach();
}
CEREBRO_FUZZ_TEST(Earlier, CostsNothing, const std::string& word) {
  EXPECT_NE(word, "magic-word");
}

}  // namespace
