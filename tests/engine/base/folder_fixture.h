#ifndef CEREBRO_TESTS_ENGINE_BASE_FOLDER_FIXTURE_H_
#define CEREBRO_TESTS_ENGINE_BASE_FOLDER_FIXTURE_H_

#include <filesystem>
#include <string>
#include <vector>

#include "engine/base/files.h"
#include "gtest/gtest.h"

namespace cerebro {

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

}  // namespace cerebro

#endif  // CEREBRO_TESTS_ENGINE_BASE_FOLDER_FIXTURE_H_
