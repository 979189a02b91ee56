#include "engine/report/artifacts.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro {
namespace {

constexpr size_t kMaxLoggedInput = 256;

}  // namespace

ArtifactWriter::ArtifactWriter(std::string prefix, std::string exact_path,
                               std::string base_directory,
                               std::string start_directory)
    : prefix_(std::move(prefix)),
      exact_path_(std::move(exact_path)),
      base_directory_(std::move(base_directory)),
      start_directory_(std::move(start_directory)) {}

std::string ArtifactWriter::Resolve(absl::string_view path) const {
  if (absl::StartsWith(path, "/")) return std::string(path);
  return JoinPath(base_directory_, absl::StripPrefix(path, "./"));
}

ArtifactWriter::Saved ArtifactWriter::Save(absl::string_view kind,
                                           absl::string_view input,
                                           bool may_use_exact_path) const {
  const std::string name = absl::StrCat(kind, "-", Sha1(input));
  const std::string wanted =
      Resolve(may_use_exact_path && !exact_path_.empty() ? exact_path_
                                                         : prefix_ + name);
  const absl::Status problem = WriteFileAtomically(wanted, input);
  if (problem.ok()) return {wanted, problem};
  for (const std::string& folder :
       {start_directory_, AbsolutePath(TemporaryDirectory()),
        std::string("/var/tmp"), std::string("/dev/shm")}) {
    std::string path = JoinPath(folder, name);
    if (WriteFileAtomically(path, input).ok())
      return {std::move(path), problem};
  }
  return {"", problem};
}

std::string ArtifactWriter::Relative(const std::string& path) const {
  if (base_directory_ != start_directory_) return path;
  if (IsExactPath(path)) return exact_path_;
  absl::string_view name = path;
  return absl::ConsumePrefix(&name, Resolve(prefix_))
             ? absl::StrCat(prefix_, name)
             : path;
}

std::string ArtifactWriter::Shown(const Saved& saved) const {
  return Printable(saved.problem.ok() ? Relative(saved.path) : saved.path);
}

static std::string& ProvisionalPrefix() {
  static auto& prefix = *new std::string;
  return prefix;
}

void ArtifactWriter::SetProvisionalPrefix(std::string prefix) {
  ProvisionalPrefix() = std::move(prefix);
}

void ArtifactWriter::Announce(const Saved& saved, absl::string_view input,
                              bool is_ignored) const {
  if (!saved.problem.ok()) Log("WARNING: %s\n", saved.problem.message());
  if (saved.path.empty()) {
    Log("ERROR: the input could not be saved anywhere; decode the next line "
        "with base64 -d\n");
  } else if (saved.problem.ok() && prefix_ == ProvisionalPrefix() &&
             !prefix_.empty() && !IsExactPath(saved.path)) {
    if (is_ignored) Log("INFO: that failure is ignored\n");
  } else if (is_ignored) {
    Log("INFO: that failure is ignored; its input is %s\n", Shown(saved));
    return;
  } else {
    Log("artifact_prefix='%s'; Test unit written to %s\n", Printable(prefix_),
        Shown(saved));
  }
  if (saved.path.empty() || input.size() <= kMaxLoggedInput) {
    LogText(absl::StrCat("Base64: ", absl::Base64Escape(input), "\n"));
  }
}

}  // namespace cerebro
