#include "tests/support/temp_dir.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace cerebro::test {

namespace fs = std::filesystem;

std::string ReadWholeFile(const std::string& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

TempDir::TempDir()
    : path_(fs::canonical(fs::temp_directory_path()) / "cerebro-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    perror("mkdtemp");
    abort();
  }
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempDir::Path(const std::string& name) const {
  return fs::path(path_) / name;
}

std::string TempDir::Write(const std::string& name,
                           const std::string& content) const {
  const fs::path path = Path(name);
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string TempDir::MakeDir(const std::string& name) const {
  fs::create_directories(Path(name));
  return Path(name);
}

std::string TempDir::Read(const std::string& name) const {
  return ReadWholeFile(Path(name));
}

bool TempDir::Has(const std::string& name) const {
  return fs::exists(Path(name));
}

void TempDir::Remove(const std::string& name) const {
  fs::remove_all(Path(name));
}

std::vector<std::string> TempDir::List(const std::string& folder,
                                       const std::string& prefix) const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(Path(folder), ignored)) {
    std::string name = entry.path().filename();
    if (name.starts_with(prefix)) names.push_back(std::move(name));
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> TempDir::Contents(const std::string& folder) const {
  std::vector<std::string> contents = List(folder);
  for (std::string& entry : contents) entry = Read(fs::path(folder) / entry);
  std::sort(contents.begin(), contents.end());
  return contents;
}

}  // namespace cerebro::test
