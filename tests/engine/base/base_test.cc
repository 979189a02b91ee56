#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "engine/base/arena.h"
#include "engine/base/random.h"
#include "engine/base/text.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/base/folder_fixture.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Sha1Test, GivesTheStandardsDigest) {
  EXPECT_EQ(Sha1("abc"), "a9993e364706816aba3e25717850c26c9cd0d89d");
}

TEST(NormalizeTextTest, ReadsWhatEditorsSave) {
  EXPECT_EQ(NormalizeText("\xEF\xBB\xBF"
                          "a\r\nb\rc\n"),
            "a\nb\nc\n");
  EXPECT_EQ(NormalizeText({"\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x00\xDE", 12}),
            "é\n\U0001F600");
  EXPECT_EQ(NormalizeText({"\xFE\xFF\0a", 4}), "a");
}

TEST(ArenaTest, LiveBlocksAreAlignedAndNeverOverlap) {
  struct Block {
    char* bytes = nullptr;
    size_t size = 0;
  };
  Random random(1);
  std::vector<Block> blocks(100);
  for (int step = 0; step < 5000; ++step) {
    const size_t index = random.Below(blocks.size());
    Block& block = blocks[index];
    ASSERT_EQ(std::string(block.size, static_cast<char>(index)),
              std::string(block.bytes, block.bytes + block.size));
    arena::Free(block.bytes);
    block.size = random.Below(size_t{1} << random.Below(18));
    block.bytes = static_cast<char*>(arena::Allocate(block.size));
    ASSERT_EQ(reinterpret_cast<uintptr_t>(block.bytes) % 16, 0U);
    std::memset(block.bytes, static_cast<int>(index), block.size);
  }
  EXPECT_LT(arena::PeakBytes(), size_t{16} << 20);  // Freed blocks are reused.
}

TEST_F(FolderTest, ListingTakesDotFilesAndLinksAndSaysWhatItSkips) {
  for (const char* name : {"b", ".a", "sub/c", ".git/d"}) Write(name, "x");
  ASSERT_EQ(symlink("b", Path("link").c_str()), 0);
  ASSERT_EQ(symlink("..", Path("sub/loop").c_str()), 0);
  ASSERT_EQ(mkfifo(Path("pipe").c_str(), 0600), 0);
  const absl::StatusOr<FileListing> listing = ListFiles(root_);
  EXPECT_THAT(Names(listing->files), ElementsAre(".a", "b", "link", "sub/c"));
  EXPECT_THAT(listing->warnings, ElementsAre(HasSubstr("pipe")));
}

TEST_F(FolderTest, WritingReplacesAFileAndLeavesNothingElse) {
  Write("file", "old content");
  Write("file", "new");
  EXPECT_EQ(*ReadFile(Path("file"), 3), "new");
  EXPECT_TRUE(absl::IsOutOfRange(ReadFile(Path("file"), 2).status()));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(root_), {}), 1);
}

TEST(NormalizeTextTest, StopsAtHalfASurrogatePair) {
  EXPECT_EQ(NormalizeText({"\xFF\xFEx\0\x3D\xD8", 6}), "x");
}

TEST(Utf8Test, OverlongFormsSurrogatesAndCutCharactersAreStrayBytes) {
  const auto marked = [](absl::string_view bytes) {
    return ReplaceStrayBytes(bytes, [](unsigned char) { return "?"; });
  };
  EXPECT_EQ(marked("\xF0\x9F\x98\x80"), "\U0001F600");
  EXPECT_EQ(marked("\xE0\x80\x80"), "???");
  EXPECT_EQ(marked("\xED\xA0\x80"), "???");
  EXPECT_EQ(marked("\xE2\x82"), "??");
  EXPECT_EQ(JsonString("caf\xE9\n\""), R"("café\n\"")");
}

}  // namespace
}  // namespace cerebro
