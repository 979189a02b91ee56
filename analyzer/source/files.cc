#include "analyzer/source/files.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"

namespace cerebro::source {

namespace fs = std::filesystem;

std::string RealPath(const std::string& directory, const std::string& path) {
  std::error_code error;
  const fs::path joined = fs::absolute(fs::path(directory) / path, error);
  const fs::path real = fs::weakly_canonical(joined, error);
  return error ? joined.lexically_normal() : real;
}

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  CEREBRO_ASSIGN_OR_RETURN(bytes, ReadFile(path, size_t{4} << 30));
  return NormalizeText(bytes);
}

absl::Status CheckWritable(const std::string& path) {
  std::error_code error;
  if (fs::is_other(path, error)) return absl::OkStatus();
  const bool is_folder =
      fs::is_directory(path, error) || absl::EndsWith(path, "/");
  const fs::path parent = fs::path(RealPath(".", path)).parent_path() / ".";
  if (!is_folder && access(parent.c_str(), W_OK) == 0) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "cannot write ", path, ": ", std::strerror(is_folder ? EISDIR : errno)));
}

}  // namespace cerebro::source
