#include "engine/gtest/saved_inputs.h"

#include <cstdlib>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/encoding.h"

namespace cerebro::gtest {
namespace {

std::string DataDirectory(const internal::FuzzTest& test) {
  const char* chosen = getenv("CEREBRO_FUZZ_DATA_DIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  if (*test.data_directory != '\0') return test.data_directory;
  return JoinPath(DirectoryOf(test.file), "fuzz-data");
}

}  // namespace

absl::StatusOr<SavedInputs> SavedInputs::Of(const internal::FuzzTest& test) {
  SavedInputs saved(AbsolutePath(JoinPath(DataDirectory(test), test.name)));
  if (KindOfPath(saved.root_) == PathKind::kMissing) return saved;
  CEREBRO_ASSIGN_OR_RETURN(
      others, ListFiles(saved.root_, [&](absl::string_view path) {
        return path == saved.corpus() || path == saved.findings();
      }));
  for (const FileEntry& file : others.files) {
    const absl::string_view name =
        absl::string_view(file.path).substr(saved.root_.size() + 1);
    if (absl::StartsWith(name, "corpus-v") ||
        absl::StartsWith(name, "findings-v")) {
      return absl::FailedPreconditionError(absl::StrCat(
          "'", Printable(DirectoryOf(file.path)), "' is not in version ",
          kEncodingVersion,
          " of the encoding; upgrade Cerebro, or remove the folder"));
    }
  }
  return saved;
}

std::string SavedInputs::Folder(absl::string_view kind) const {
  return JoinPath(root_, absl::StrCat(kind, "-v", kEncodingVersion));
}

bool SavedInputs::is_reachable() const {
  return KindOfPath(DirectoryOf(DirectoryOf(root_))) == PathKind::kDirectory;
}

absl::StatusOr<std::vector<std::string>> SavedInputs::List() const {
  std::vector<std::string> paths;
  for (const std::string& folder : {findings(), corpus()}) {
    if (KindOfPath(folder) == PathKind::kMissing) continue;
    CEREBRO_ASSIGN_OR_RETURN(listing, ListFiles(folder));
    if (!listing.warnings.empty()) {
      return absl::FailedPreconditionError(listing.warnings[0]);
    }
    for (FileEntry& file : listing.files) paths.push_back(std::move(file.path));
  }
  return paths;
}

bool IsNamedAsFinding(absl::string_view name) {
  return absl::StartsWith(name, "crash-") || absl::StartsWith(name, "leak-") ||
         absl::StartsWith(name, "timeout-") || absl::StartsWith(name, "oom-");
}

absl::StatusOr<std::string> SaveInput(const std::string& folder,
                                      absl::string_view prefix,
                                      absl::string_view input) {
  std::string path = JoinPath(folder, absl::StrCat(prefix, Sha1(input)));
  CEREBRO_RETURN_IF_ERROR(WriteFileAtomically(path, input));
  return path;
}

}  // namespace cerebro::gtest
