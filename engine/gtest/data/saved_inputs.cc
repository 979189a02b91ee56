#include "engine/gtest/data/saved_inputs.h"

#include <dirent.h>

#include <algorithm>
#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/data/settings.h"
#include "engine/gtest/values/versions.h"
#include "engine/process/ending.h"

namespace cerebro::gtest {
namespace {

std::string FolderIn(const char* variable, const std::string& otherwise) {
  const char* chosen = getenv(variable);
  return chosen != nullptr && *chosen != '\0' ? AbsolutePath(chosen)
                                              : otherwise;
}

// 0 if it is no folder of inputs, and -1 if it has no number.
int VersionOfFolder(absl::string_view name) {
  if (!absl::ConsumePrefix(&name, "corpus-v") &&
      !absl::ConsumePrefix(&name, "findings-v"))
    return 0;
  int version = 0;
  return absl::SimpleAtoi(name, &version) && version > 0 ? version : -1;
}

}  // namespace

std::string DataDirectory(const internal::FuzzTest& test) {
  return FolderIn("CEREBRO_FUZZ_DATA_DIR",
                  *test.data_directory != '\0'
                      ? AbsolutePath(test.data_directory)
                      : JoinPath(DirectoryOf(SourceOf(test)), "fuzz-data"));
}

std::string FolderName(const internal::FuzzTest& test) {
  return absl::StrReplaceAll(FullName(test), {{"/", "-"}});
}

absl::StatusOr<SavedInputs> SavedInputs::Of(const internal::FuzzTest& test,
                                            int version) {
  SavedInputs saved;
  const std::string data = DataDirectory(test);
  saved.root_ = JoinPath(data, FolderName(test));
  saved.corpus_root_ =
      JoinPath(FolderIn("CEREBRO_FUZZ_CORPUS_DIR", data), FolderName(test));
  saved.version_ = version;
  for (const std::string& root : {saved.root_, saved.corpus_root_}) {
    for (const std::string& name : NamesIn(root)) {
      const int found = VersionOfFolder(name);
      const std::string path = JoinPath(root, name);
      if ((found >= 0 && found <= kEncodingVersion) || NamesIn(path).empty())
        continue;
      return absl::FailedPreconditionError(absl::StrCat(
          "'", Printable(path), "' is not in version 1 to ", kEncodingVersion,
          " of the encoding; upgrade Cerebro, or remove the folder"));
    }
  }
  return saved;
}

std::string SavedInputs::Folder(const std::string& root, bool is_findings,
                                int version) {
  return JoinPath(
      root, absl::StrCat(is_findings ? "findings-v" : "corpus-v", version));
}

bool SavedInputs::is_reachable() const {
  return KindOfPath(DirectoryOf(DirectoryOf(root_))) == PathKind::kDirectory;
}

std::vector<SavedInputs::Entry> SavedInputs::Folders() const {
  std::vector<Entry> folders;
  const auto add = [&folders](const std::string& root, bool is_findings) {
    for (int version = 1; version <= kEncodingVersion; ++version) {
      std::string path = Folder(root, is_findings, version);
      if (KindOfPath(path) != PathKind::kMissing)
        folders.push_back({std::move(path), is_findings});
    }
  };
  add(root_, true);
  add(corpus_root_, false);
  if (corpus_root_ != root_) add(root_, false);
  return folders;
}

absl::StatusOr<std::vector<SavedInputs::Entry>> SavedInputs::Files() const {
  std::vector<Entry> files;
  for (const Entry& folder : Folders()) {
    CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(folder.path));
    if (!listing.warnings.empty()) {
      return absl::FailedPreconditionError(listing.warnings[0]);
    }
    for (FileEntry& file : listing.files)
      files.push_back({std::move(file.path), folder.is_finding});
  }
  return files;
}

int VersionAt(const std::string& path) {
  const int version = VersionOfFolder(NameOf(NormalPath(AbsolutePath(
      KindOfPath(path) == PathKind::kDirectory ? path : DirectoryOf(path)))));
  return version > 0 && version <= kEncodingVersion ? version
                                                    : kEncodingVersion;
}

std::vector<std::string> NamesIn(const std::string& folder) {
  std::vector<std::string> names;
  DIR* stream = opendir(folder.c_str());
  if (stream == nullptr) return names;
  while (const dirent* entry = readdir(stream)) {
    const absl::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(stream);
  std::sort(names.begin(), names.end());
  return names;
}

bool IsNamedAsFinding(absl::string_view name) {
  const size_t dash = name.find('-');
  return dash != name.npos && IsArtifactKind(name.substr(0, dash));
}

absl::StatusOr<std::string> SaveInput(const std::string& folder,
                                      absl::string_view prefix,
                                      absl::string_view input) {
  std::string path = JoinPath(folder, absl::StrCat(prefix, Sha1(input)));
  CEREBRO_RETURN_IF_ERROR(WriteFileAtomically(path, input));
  return path;
}

}  // namespace cerebro::gtest
