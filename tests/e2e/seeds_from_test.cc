// -seeds_from.

#include <unistd.h>

#include "gmock/gmock.h"
#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

// Between its option bytes it takes "doc:", a letter, and a full stop.
std::string Parser(int front = 0, int back = 0) {
  return Build({.text = R"(#include <stdlib.h>
#include <string.h>
static volatile unsigned sink;
#define CASE(c) if (data[4] == c) sink = c;
int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size < FRONT + BACK + 6) return 0;
  data += FRONT;
  size -= FRONT + BACK;
  if (memcmp(data, "doc:", 4) != 0) return 0;
  if (data[4] == '!') abort();
  while (data[4] == '~') sink = 0;
  for (size_t i = 4; i < size; ++i) sink += data[i] == ' ' ? 1 : sink;
  if (data[size - 1] != '.') return 0;
  for (int i = 0; i < 2; ++i) sink += i == 0 ? 1 : sink;
  CASE('a') CASE('b') CASE('c') CASE('d') CASE('e')
  return 0;
})",
                .flags = {"-fsanitize=fuzzer-no-link", "-O0",
                          "-DFRONT=" + std::to_string(front),
                          "-DBACK=" + std::to_string(back)}});
}

class SeedsFromTest : public FuzzerTest {
 protected:
  Ended Harvest(const std::string& program = Parser(),
                const Words& environment = {}) const {
    return Run(program, {"-seeds_from=tree", "-runs=0", "corpus"}, environment);
  }

  void Git(const Words& words) const {
    ASSERT_EQ(RunProcess({Join({"git"}, words), {}, path()}).status, 0);
  }
};

TEST_F(SeedsFromTest, TakesFilesLiteralsArraysAndBlocksAndSaysFromWhere) {
  Write("tree/odd name\n.bin", "doc:a.");
  Write("tree/test.c",
        "\xEF\xBB\xBF"
        "f(\"doc:\"\r\n\"b.\");\r\nx[] = {100, 111, 99, 58, 99, 46};");
  Write("tree/guide.md", "Use { doc:d. } there\n");
  Write("tree/long.bin", "doc:a_adds_nothing_to_the_short_one.");
  EXPECT_TRUE(Ends(
      Run(Parser(), {"-seeds_from=tree", "-runs=0", "-verbosity=2", "corpus"}),
      0, {"seeds from test.c", Sha1Of("doc:c.") + " is from test.c:3"}));
  EXPECT_THAT(Contents("corpus"),
              IsSupersetOf({"doc:a.", "doc:b.", "doc:c.", "doc:d."}));
  EXPECT_THAT(Contents("corpus"), Not(Contains(HasSubstr("nothing"))));
  EXPECT_TRUE(IsWhole("corpus"));
  EXPECT_EQ(List("tree").size(), 4u);
  EXPECT_TRUE(Ends(Harvest(), 0, {"0 seeds add 0 edges"}));
}

TEST_F(SeedsFromTest, LearnsOptionBytesAtBothEnds) {
  Write("tree/a", "doc:a.");
  Write("tree/b", "doc:b and some more text.");
  EXPECT_TRUE(Ends(Harvest(Parser(3, 2)), 0, {"3 in front and 2 behind"}));
  EXPECT_THAT(Contents("corpus"),
              Contains(std::string("\0\0\0doc:a.\0\0", 11)));
}

TEST_F(SeedsFromTest, FollowsNoLinkAndTakesNoDotFile) {
  Write("outside/file", "doc:a.");
  Write("tree/.env", "doc:b.");
  Write("tree/plain", "doc:c.");
  ASSERT_EQ(symlink("../outside", Path("tree/folder").c_str()), 0);
  ASSERT_EQ(symlink("../outside/file", Path("tree/link").c_str()), 0);
  EXPECT_TRUE(Ends(Harvest(), 0));
  EXPECT_EQ(Contents("corpus"), Words{"doc:c."});
}

TEST_F(SeedsFromTest, TakesOnlyTrackedFilesOfACheckoutAroundOrInside) {
  for (const char* checkout : {"tree/inner", "tree", "."}) {
    Write("tree/inner/tracked", "doc:a.");
    Write("tree/inner/moved/file", "doc:a.");
    Git({"init", "-q", checkout});
    Git({"-C", "tree/inner", "add", "."});
    Write("tree/inner/private", "doc:b.");
    // A tracked path that now leads out of the tree.
    Write("outside/file", "doc:c.");
    Remove("tree/inner/moved");
    ASSERT_EQ(symlink("../../outside", Path("tree/inner/moved").c_str()), 0);
    EXPECT_TRUE(Ends(Harvest(), 0));
    EXPECT_EQ(Contents("corpus"), Words{"doc:a."}) << checkout;
    for (const char* folder : {"tree", "corpus"}) Remove(folder);
    MakeDir("corpus");
  }
}

TEST_F(SeedsFromTest, RefusesACheckoutThatGitCannotList) {
  Git({"init", "-q", "tree"});
  Write("tree/private", "doc:a.");
  EXPECT_TRUE(Ends(Harvest(Parser(), {"PATH=/nowhere"}), 1,
                   {"make 'git ls-files' work there"}));
  EXPECT_THAT(List("corpus"), IsEmpty());
  EXPECT_TRUE(Ends(Run(Parser(), {"-seeds_from=absent"}), 1,
                   {"-seeds_from: 'absent' is no folder"}));
}

TEST_F(SeedsFromTest, ACrashIsAFindingAndNeitherItNorAHangIsASeed) {
  Write("tree/crash", "doc:!.");
  Write("tree/hang", "doc:~.");
  Write("tree/good", "doc:a.");
  Write("tree/finding", "doc:b.\n#cerebro-trailer 9 other\n");
  const Ended ended = Harvest();
  EXPECT_NE(ended.status, 0);
  EXPECT_TRUE(Saved(ended, "crash", "doc:!."));
  EXPECT_THAT(ended.log, HasSubstr("an input from crash fails"));
  EXPECT_EQ(Contents("corpus"), Words{"doc:a."});
}

TEST_F(SeedsFromTest, NeedsNoCorpusFolderAndTakesDictionaries) {
  Write("tree/a", "doc:a.");
  Write("tree/words.dict", "# Tokens\r\nk=\"doc:\"\r\n");
  Write("tree/spelling.dict", "apple\npear\n");
  MakeDir("tmp");
  EXPECT_TRUE(Ends(
      Run(Parser(), {"-seeds_from=tree", "-runs=0"}, {"TMPDIR=" + Path("tmp")}),
      0, {"seed corpus: files: ", "Dictionary: 1 entries"}));
  EXPECT_THAT(List("tmp"), IsEmpty());
}

TEST_F(SeedsFromTest, RefusesAMissingDictionaryBeforeItTakesAnything) {
  Write("tree/a", "doc:a.");
  MakeDir("corpus");
  EXPECT_TRUE(
      Ends(Run(Parser(), {"-seeds_from=tree", "-dict=absent", "corpus"}), 1,
           {"cannot use the dictionary"}));
  EXPECT_THAT(List("corpus"), IsEmpty());
}

TEST_F(SeedsFromTest, ARunWithNoSeedsNamesTheFlag) {
  EXPECT_TRUE(Ends(Run(Parser(), {"-runs=0"}), 0, {"-seeds_from=DIR"}));
}

}  // namespace
}  // namespace cerebro::test
