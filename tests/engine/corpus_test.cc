#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <string>
#include <vector>

#include "engine/base/arena.h"
#include "engine/base/files.h"
#include "engine/base/random.h"
#include "engine/base/text.h"
#include "engine/corpus/corpus_directory.h"
#include "engine/corpus/merge_selection.h"
#include "engine/fleet/seed_exchange.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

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

class FolderTest : public ::testing::Test {
 protected:
  FolderTest() : root_(::testing::TempDir() + "cerebro folder XXXXXX") {
    EXPECT_NE(mkdtemp(root_.data()), nullptr);
  }
  ~FolderTest() override { std::filesystem::remove_all(root_); }

  std::string Path(absl::string_view name) const {
    return JoinPath(root_, name);
  }

  void Write(absl::string_view name, absl::string_view content) {
    ASSERT_TRUE(CreateDirectories(DirectoryOf(Path(name))).ok());
    ASSERT_TRUE(WriteFileAtomically(Path(name), content).ok());
  }

  std::vector<std::string> Names(const std::vector<FileEntry>& files) const {
    std::vector<std::string> names;
    names.reserve(files.size());
    for (const FileEntry& file : files)
      names.push_back(file.path.substr(root_.size() + 1));
    return names;
  }

  std::string root_;
};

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

TEST_F(FolderTest, ACorpusFolderReportsOnlyWhatOthersHaveWritten) {
  CorpusDirectory directory(root_);
  EXPECT_TRUE(directory.Save("ours"));
  EXPECT_FALSE(directory.Save("ours"));
  Write("theirs", "half");
  EXPECT_THAT(Names(directory.TakeNewFiles()), ElementsAre("theirs"));
  EXPECT_THAT(directory.TakeNewFiles(), IsEmpty());
  Write("theirs", "half and the rest");
  EXPECT_THAT(Names(directory.TakeNewFiles()), ElementsAre("theirs"));
}

TEST_F(FolderTest, ACorpusFolderKeepsAnInputUntilItCanBeWritten) {
  Write("blocked", "a file where the folder should be");
  CorpusDirectory directory(Path("blocked"));
  EXPECT_FALSE(directory.Save("abc"));
  EXPECT_FALSE(directory.RetryFailedWrites());
  unlink(Path("blocked").c_str());
  EXPECT_TRUE(directory.RetryFailedWrites());
  EXPECT_EQ(*ReadFile(directory.PathOf("abc"), 3), "abc");
}

std::vector<MergeFile> FilesHitting(
    const std::vector<std::vector<uint32_t>>& edges) {
  std::vector<MergeFile> files(edges.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    for (uint32_t edge : edges[i])
      files[i].features.push_back(MakeFeature(edge, 0));
  }
  return files;
}

TEST(MergeSelectionTest, SetCoverNeedsFewerFilesForTheSameFeatures) {
  const auto files = FilesHitting({{0}, {0}, {1}, {2}, {1, 2, 3}, {3, 4}});
  const MergeSelection in_order = SelectInOrder(files, /*kept_count=*/1);
  const MergeSelection cover = SelectBySetCover(files, /*kept_count=*/1);
  EXPECT_THAT(in_order.files, ElementsAre(2, 3, 4, 5));
  EXPECT_THAT(cover.files, ElementsAre(4, 5));
  EXPECT_EQ(in_order.new_edges, 4U);
  EXPECT_EQ(cover.new_features, 4U);
}

TEST(SeedExchangeTest, TheSupervisorGetsEveryRecordThoughTheRingWraps) {
  SeedExchange exchange = *SeedExchange::Create(2, /*survives_exec=*/false);
  uint32_t received = 0;
  const auto input = [](uint32_t number) {
    return std::string(300001, static_cast<char>(number));
  };
  const auto receive = [&] {
    exchange.ReceiveAsSupervisor([&](SeedRecord& record) {
      EXPECT_TRUE(record.input == input(received));
      EXPECT_THAT(record.claims, ElementsAre(received));
      EXPECT_THAT(record.trace.functions, ElementsAre(1, 2));
      ++received;
    });
  };
  const uint32_t count = 3 * SeedExchange::kRingSize / input(0).size();
  for (uint32_t number = 0; number < count; ++number) {
    SeedRecord record;
    record.input = input(number);
    record.claims = {number};
    record.trace.functions = {1, 2};
    exchange.Publish(1, record, receive);
  }
  receive();
  EXPECT_EQ(received, count);
}

}  // namespace
}  // namespace cerebro
