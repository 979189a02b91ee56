#include "tests/support/build.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/support/process.h"
#include "tests/support/temp_dir.h"

namespace cerebro::test {
namespace {

namespace fs = std::filesystem;

fs::path FolderFor(const Recipe& recipe) {
  std::string key = recipe.compiler + '\n' + recipe.name + '\n' + recipe.text;
  for (const std::string& file : recipe.files) key += '\n' + file;
  for (const std::string& flag : recipe.flags) key += '\n' + flag;
  if (recipe.links_engine) key += "\nengine";
  return fs::path(CACHE_ROOT) / std::to_string(std::hash<std::string>()(key));
}

std::string StampOf(const std::vector<std::string>& inputs) {
  std::string stamp = "inputs:";
  for (const std::string& input : inputs) {
    stamp += ' ';
    stamp += std::to_string(std::hash<std::string>()(ReadWholeFile(input)));
  }
  return stamp;
}

void Compile(const Recipe& recipe, const std::vector<std::string>& inputs,
             const fs::path& folder) {
  std::vector<std::string> line = {recipe.compiler, "-g", "-O1"};
  if (!recipe.text.empty()) {
    const bool is_cxx = recipe.compiler.find("++") != std::string::npos;
    line.push_back(folder / (is_cxx ? "harness.cc" : "harness.c"));
    std::ofstream(line.back()) << recipe.text;
  }
  line.insert(line.end(), inputs.begin(), inputs.end());
  line.insert(line.end(), recipe.flags.begin(), recipe.flags.end());
  line.insert(line.end(), {"-o", folder / recipe.name});
  const Ended ended = RunProcess({.arguments = line, .deadline_seconds = 280});
  if (ended.status == 0) return;
  for (const std::string& word : line) std::cerr << word << ' ';
  std::cerr << "\nfailed with " << ended << '\n';
  abort();
}

}  // namespace

std::string EngineArchive() { return ENGINE_ARCHIVE; }

std::string SourcePath(const std::string& relative) {
  return fs::path(SOURCE_ROOT) / relative;
}

std::string Build(const Recipe& recipe) {
  const fs::path folder = FolderFor(recipe);
  fs::create_directories(folder);
  std::vector<std::string> inputs = recipe.files;
  if (recipe.links_engine) inputs.push_back(EngineArchive());
  const std::string stamp = StampOf(inputs) + StampOf(recipe.headers);

  // Tests run side by side.
  const int lock = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock, LOCK_EX);
  if (ReadWholeFile(folder / "stamp") != stamp) {
    fs::remove(folder / "stamp");
    Compile(recipe, inputs, folder);
    std::ofstream(folder / "stamp") << stamp;
  }
  close(lock);
  return folder / recipe.name;
}

}  // namespace cerebro::test
