// Runs and workers start on different seeds.

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/build.h"
#include "tests/support/exit_codes.h"
#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

// The best seed's mutants soon crash. Each of the others has a secret.
constexpr char kCrashingFavourite[] = R"(
  #include <stdint.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <string.h>
  #define DOOR(n) case n: if (word == 0x5EC2E700 + n) puts("secret"); break;
  #define DOORS(n) DOOR(n + 1) DOOR(n + 2) DOOR(n + 3) DOOR(n + 4) DOOR(n + 5)
  __attribute__((optnone, noinline))
  int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size < 6) return 0;
    uint32_t word;
    memcpy(&word, data + 1, sizeof(word));
    if (memcmp(data, "\0..", 3) == 0 && data[3] != '.') abort();
    switch (data[0]) { DOORS(0) DOORS(5) DOORS(10) DOORS(15) }
    fflush(stdout);
    return 0;
  })";

int RunsThatFindASecret() {
  const TempDir dir;
  dir.Write("seeds/0", std::string(1, '\0') + ".....");
  for (char door = 1; door <= 20; ++door) {
    dir.Write(absl::StrCat("seeds/", int{door}), door + std::string(12, '-'));
  }
  const std::string fuzzer = Build({.text = kCrashingFavourite});
  int fruitful_runs = 0;
  for (int seed = 1; seed <= 10; ++seed) {
    const std::string corpus = absl::StrCat("corpus", seed);
    dir.MakeDir(corpus);
    const Ended ended = RunProcess({{fuzzer, absl::StrCat("-seed=", seed),
                                     "-runs=100000", corpus, "seeds"},
                                    {},
                                    dir.path()});
    EXPECT_EQ(ended.status, kCrashExit) << ended;
    fruitful_runs += absl::StrContains(ended.out, "secret") ? 1 : 0;
  }
  return fruitful_runs;
}

TEST(OpeningTest, AShallowBugDoesNotKeepEveryRunFromTheOtherSeeds) {
  EXPECT_GE(RunsThatFindASecret(), 3);
}

// Each worker prints the seed of its first turn.
constexpr char kFirstTurn[] = R"(
  #include <stdint.h>
  #include <unistd.h>
  static volatile int sink, has_printed;
  size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max, unsigned seed) {
    if (!has_printed++) write(1, data, 1);
    return size;
  }
  __attribute__((optnone, noinline)) int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    if (size > 0 && data[0] == 'a') sink = 1;
    if (size > 0 && data[0] == 'b') sink = 2;
    return 0;
  })";

TEST(OpeningTest, TheWorkersOfAFleetStartOnDifferentSeeds) {
  const TempDir dir;
  dir.Write("corpus/a", "a");
  dir.Write("corpus/b", "b");
  const Ended ended =
      RunProcess({{Build({.text = kFirstTurn}), "-fork=2", "-seed=1",
                   "-runs=200000", "-use_cmp=0", "corpus"},
                  {},
                  dir.path()});
  EXPECT_THAT(ended.out, ::testing::AnyOf("ab", "ba"));
}

}  // namespace
}  // namespace cerebro::test
