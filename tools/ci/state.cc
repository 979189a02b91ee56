#include "tools/ci/state.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/run_dir/records.h"

namespace cerebro::ci {
namespace {

namespace fs = std::filesystem;

constexpr char kFuzzersFolder[] = "fuzzers";

absl::Status Check(const std::error_code& error, const char* action,
                   const std::string& path) {
  errno = error.value();
  return error ? SystemError(action, path) : absl::OkStatus();
}

// A build folder may move, so the name counts; but not while the program that
// had the state is still there, and is another one.
bool IsStateOf(const std::string& folder, const Fuzzer& fuzzer) {
  std::vector<std::string> problems;
  const RunInfo info = ReadRunInfo(folder, problems).value_or(RunInfo());
  if (info.arguments.empty())
    return true;  // The fuzzer will say what is wrong.
  absl::string_view test;
  for (absl::string_view it : info.arguments) {
    if (absl::ConsumePrefix(&it, "--fuzz=")) test = it;
  }
  const std::string& owner = info.arguments[0];
  const std::string path(
      absl::StripPrefix(owner, JoinPath(info.directory, "")));
  return NameOf(owner) == NameOf(fuzzer.path) && test == fuzzer.test &&
         (KindOfPath(path) == PathKind::kMissing ||
          RealPath(path) == RealPath(fuzzer.path) ||
          Sha1OfFile(path) == Sha1OfFile(fuzzer.path));
}

// The first fuzzer that is run alone has the folder itself.
std::string StateOf(const Request& request, const Fuzzer& fuzzer) {
  std::string root = AbsolutePath(request.state);
  const std::string others = JoinPath(root, kFuzzersFolder);
  if (LooksLikeRunDirectory(root)
          ? IsStateOf(root, fuzzer)
          : !request.is_project() && KindOfPath(others) == PathKind::kMissing)
    return root;
  for (int number = 1;; ++number) {
    std::string folder =
        JoinPath(others, number == 1 ? fuzzer.name
                                     : absl::StrCat(fuzzer.name, "~", number));
    if (IsStateOf(folder, fuzzer)) return folder;
  }
}

absl::Status CopyState(const std::string& from, const std::string& to) {
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(to));
  std::error_code error;
  if (KindOfPath(from) == PathKind::kMissing) return absl::OkStatus();
  for (const auto& it : fs::directory_iterator(from, error)) {
    if (it.path().filename() != kFuzzersFolder && !error)
      fs::copy(it.path(), to / it.path().filename(),
               fs::copy_options::recursive, error);
  }
  return Check(error, "cannot copy", from);
}

}  // namespace

absl::Status ClearOut(const Request& request) {
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(request.out));
  const fs::path out = request.out;
  std::error_code error;
  if (fs::exists(out / "findings", error) &&
      !fs::is_empty(out / "findings", error)) {
    fs::copy(out / "findings", out / "earlier-findings",
             fs::copy_options::recursive | fs::copy_options::overwrite_existing,
             error);
  }
  for (const char* name : {"findings", "report.html", "summary.md",
                           "coverage.lcov", "results.sarif"}) {
    if (!error) fs::remove_all(out / name, error);
  }
  return Check(error, "cannot clear", request.out);
}

absl::StatusOr<Folders> MakeFolders(const Request& request,
                                    const Fuzzer& fuzzer) {
  const auto in_out = [&](const char* kind) {
    const std::string folder = JoinPath(RealPath(request.out), kind);
    return request.is_project() ? JoinPath(folder, fuzzer.name) : folder;
  };
  Folders folders = {StateOf(request, fuzzer), in_out("findings"), ""};
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(folders.findings));
  std::error_code error;
  if (request.is_project()) {
    folders.log = in_out("logs") + ".log";
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(DirectoryOf(folders.log)));
    fs::remove(folders.log, error);
  }
  if (request.base.empty()) return folders;
  // A pull request's own finding must be new again when its job is run again.
  const std::string copy = in_out(request.is_project() ? "runs" : "run");
  if (RealPath(copy) == RealPath(folders.run))
    return absl::InvalidArgumentError(
        "--state is the folder that --out needs for a copy of it; name "
        "another");
  fs::remove_all(copy, error);
  CEREBRO_RETURN_IF_ERROR(Check(error, "cannot clear", copy));
  CEREBRO_RETURN_IF_ERROR(CopyState(std::exchange(folders.run, copy), copy));
  return folders;
}

}  // namespace cerebro::ci
