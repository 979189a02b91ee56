#ifndef CEREBRO_TESTS_ANALYZER_SOURCE_ANALYZER_FIXTURE_H_
#define CEREBRO_TESTS_ANALYZER_SOURCE_ANALYZER_FIXTURE_H_

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include "analyzer/model/profile.h"
#include "analyzer/source/files.h"
#include "gtest/gtest.h"

namespace cerebro::source {

// Runs cerebro-analyze on files in a directory of the test's own.
class AnalyzerFixture : public testing::Test {
 protected:
  using Names = std::set<std::string>;

  void SetUp() override {
    std::string pattern = testing::TempDir() + "cerebro-analyze-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    base_ = std::filesystem::canonical(pattern);
    root_ = base_ / "project";
    std::filesystem::create_directory(root_);
  }
  void TearDown() override { std::filesystem::remove_all(base_); }

  void Write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path, std::ios::binary) << text;
  }
  std::string Read(const std::string& path) const {
    return ReadTextFile(root_ / path).value_or("");
  }

  // Returns the exit code, and keeps both streams in `output_`.
  int Spawn(std::vector<std::string> command) {
    std::vector<char*> argv;
    argv.reserve(command.size() + 1);
    for (std::string& word : command) argv.push_back(word.data());
    argv.push_back(nullptr);
    const std::string log = base_ / "log";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, root_.c_str());
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t pid = 0;
    int status = -1;
    if (posix_spawn(&pid, argv[0], &actions, nullptr, argv.data(), environ) ==
        0) {
      waitpid(pid, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    output_ = ReadTextFile(log).value_or("");
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int Run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), ANALYZER_PATH);
    const int code = Spawn(arguments);
    profile_ = ParseProfile(Read("profile.json")).value_or(Profile());
    return code;
  }

  void Analyze(const std::string& file, const std::string& text) {
    Write(file, text);
    EXPECT_EQ(Run({file}), 0) << output_;
  }

  // Returns an entry with an empty name, and fails, if there is none.
  ProfileFunction Find(const std::string& name,
                       const std::string& file = "") const {
    for (const ProfileFunction& function : profile_.functions) {
      if (function.name == name && (file.empty() || function.file == file)) {
        return function;
      }
    }
    ADD_FAILURE() << "no " << name << " in " << FormatProfile(profile_);
    return {};
  }

  Names AllNames() const {
    Names names;
    for (const auto& function : profile_.functions) names.insert(function.name);
    return names;
  }

  // Indirect callees are marked with a star.
  Names CallsOf(const std::string& name) const {
    const ProfileFunction caller = Find(name);
    Names names;
    for (const uint32_t callee : caller.direct_calls) {
      names.insert(profile_.functions[callee].name);
    }
    for (const uint32_t callee : caller.indirect_calls) {
      names.insert("*" + profile_.functions[callee].name);
    }
    return names;
  }

  std::filesystem::path base_;
  std::filesystem::path root_;
  std::string output_;
  Profile profile_;
};

}  // namespace cerebro::source

#endif  // CEREBRO_TESTS_ANALYZER_SOURCE_ANALYZER_FIXTURE_H_
