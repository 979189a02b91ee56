#include "engine/corpus/corpus.h"

#include <unistd.h>

#include <string>
#include <vector>

#include "engine/base/files.h"
#include "engine/corpus/corpus_directory.h"
#include "engine/corpus/merge_selection.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/engine/base/folder_fixture.h"

namespace cerebro {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(CorpusTest, NeitherOfTwoSeedsWithTheSameBytesMayDeleteTheirFile) {
  Corpus corpus;
  Corpus::Seed owner;
  owner.owns_file = true;
  const SeedId first = corpus.Add("abx", owner);
  const SeedId second = corpus.Add("aby", owner);
  corpus.Replace(first, "ab");
  EXPECT_TRUE(corpus.seed(first).owns_file);
  corpus.Replace(second, "ab");
  EXPECT_FALSE(corpus.seed(first).owns_file);
  EXPECT_FALSE(corpus.seed(second).owns_file);
}

TEST_F(FolderTest, ACorpusFolderReportsOnlyWhatOthersHaveWritten) {
  CorpusDirectory directory(root_);
  EXPECT_TRUE(directory.Save("ours").is_own);
  EXPECT_FALSE(directory.Save("ours").is_own);
  Write("theirs", "half");
  EXPECT_THAT(Names(directory.TakeNewFiles()), ElementsAre("theirs"));
  EXPECT_THAT(directory.TakeNewFiles(), IsEmpty());
  Write("theirs", "half and the rest");
  EXPECT_THAT(Names(directory.TakeNewFiles()), ElementsAre("theirs"));
}

TEST_F(FolderTest, ACorpusFolderKeepsAnInputUntilItCanBeWritten) {
  Write("blocked", "a file where the folder should be");
  CorpusDirectory directory(Path("blocked"));
  const CorpusDirectory::Saved saved = directory.Save("abc");
  EXPECT_FALSE(saved.is_own);
  EXPECT_FALSE(directory.writer().RetryFailedWrites());
  unlink(Path("blocked").c_str());
  EXPECT_TRUE(directory.writer().RetryFailedWrites());
  EXPECT_EQ(*ReadFile(saved.path, 3), "abc");
}

class JournalTest : public FolderTest {
 protected:
  JournalTest() { directory_.UseJournal(*journal_); }

  std::vector<std::string> Contents() const {
    std::vector<std::string> contents;
    const FileListing listing = *ListFiles(root_);
    contents.reserve(listing.files.size());
    for (const FileEntry& file : listing.files)
      contents.push_back(*ReadFile(file.path, file.size));
    std::sort(contents.begin(), contents.end());
    return contents;
  }

  std::unique_ptr<SeedJournal> journal_ = std::make_unique<SeedJournal>();
  CorpusDirectory directory_{root_};
  SeedWriter writer_;
};

TEST_F(JournalTest, ABatchLeavesWhatItsChangesWouldOneByOne) {
  for (const char* input : {"old", "back", "kept"}) directory_.Save(input);
  EXPECT_THAT(Contents(), IsEmpty());
  writer_.Drain(*journal_);
  directory_.Save("brief");
  for (const char* input : {"old", "back", "brief"}) directory_.Remove(input);
  EXPECT_TRUE(directory_.Save("back").is_own);
  EXPECT_THAT(Contents(), ElementsAre("back", "kept", "old"));
  writer_.Drain(*journal_);
  EXPECT_THAT(Contents(), ElementsAre("back", "kept"));
}

TEST_F(JournalTest, AFileThatAnotherFuzzerWroteFirstIsNotRemoved) {
  directory_.Save("both");
  Write(Sha1("both"), "both");
  writer_.Drain(*journal_);
  directory_.Remove("both");
  writer_.Drain(*journal_);
  EXPECT_THAT(Contents(), ElementsAre("both"));
}

TEST_F(JournalTest, WhatDoesNotFitIsWrittenAtOnce) {
  std::vector<std::string> inputs = {
      std::string(SeedJournal::kMaxEntryBytes + 1, '\1')};
  directory_.Save(inputs[0]);
  EXPECT_EQ(Contents(), inputs);
  // It fills up twice, and goes round.
  for (int i = 100; i < 300; ++i) {
    directory_.Save(
        inputs.emplace_back(std::to_string(i) + std::string(60000, 'x')));
    if (i % 100 == 99) writer_.Drain(*journal_);
  }
  EXPECT_TRUE(Contents() == inputs);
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

}  // namespace
}  // namespace cerebro
