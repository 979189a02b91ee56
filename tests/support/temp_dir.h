#ifndef CEREBRO_TESTS_SUPPORT_TEMP_DIR_H_
#define CEREBRO_TESTS_SUPPORT_TEMP_DIR_H_

#include <string>
#include <vector>

namespace cerebro::test {

// Empty if the file cannot be read.
std::string ReadWholeFile(const std::string& path);

// A new folder, removed with its contents at the end. Names are relative to it.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  // An absolute `name` is returned as it is.
  std::string Path(const std::string& name) const;

  // These two create missing parents, and return the absolute path.
  std::string Write(const std::string& name, const std::string& content) const;
  std::string MakeDir(const std::string& name) const;

  std::string Read(const std::string& name) const;
  bool Has(const std::string& name) const;
  void Remove(const std::string& name) const;
  // The sorted names of the entries of `folder` that start with `prefix`.
  std::vector<std::string> List(const std::string& folder,
                                const std::string& prefix = "") const;
  // The sorted contents of the files in `folder`.
  std::vector<std::string> Contents(const std::string& folder) const;

 private:
  std::string path_;
};

}  // namespace cerebro::test

#endif  // CEREBRO_TESTS_SUPPORT_TEMP_DIR_H_
