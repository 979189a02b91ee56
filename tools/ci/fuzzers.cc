#include "tools/ci/fuzzers.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "analyzer/binary/elf_file.h"
#include "engine/base/log.h"
#include "engine/base/programs.h"
#include "engine/base/status_macros.h"
#include "engine/base/text.h"
#include "engine/watch/program_file.h"
#include "tools/ci/change.h"
#include "tools/ci/seed_archive.h"

namespace cerebro::ci {
namespace {

constexpr size_t kMaxOptionsBytes = size_t{1} << 20;
constexpr size_t kMaxArchiveBytes = size_t{4} << 30;

bool IsProgram(const std::string& path) {
  return KindOfPath(path) == PathKind::kFile && access(path.c_str(), X_OK) == 0;
}

bool Holds(const ElfFile& file, absl::string_view text) {
  return memmem(file.bytes().data(), file.bytes().size(), text.data(),
                text.size()) != nullptr;
}

absl::Status About(const std::string& path, absl::string_view problem) {
  return absl::InvalidArgumentError(
      absl::StrCat("'", Printable(path), "': ", problem));
}

// The job has its own time and folders.
bool IsTheJobs(absl::string_view flag) {
  return flag == "max_total_time" || flag == "artifact_prefix" ||
         flag == "jobs" || flag == "workers";
}

absl::Status ReadOptions(Fuzzer& fuzzer) {
  const std::string path = fuzzer.path + ".options";
  if (KindOfPath(path) == PathKind::kMissing) return absl::OkStatus();
  CEREBRO_ASSIGN_OR_RETURN(bytes, ReadFile(path, kMaxOptionsBytes));
  const std::string text = NormalizeText(bytes);
  std::string section;
  std::map<std::string, std::string> sanitizers;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (line[0] == '[' && line.back() == ']') {
      section = absl::AsciiStrToUpper(line.substr(1, line.size() - 2));
      continue;
    }
    const size_t equals = line.find_first_of("=:");
    if (equals == line.npos || section.empty())
      return About(
          path,
          absl::StrCat(
              "'", Printable(line),
              "' is no 'name = value' below a heading such as [libfuzzer]"));
    const absl::string_view name =
        absl::StripAsciiWhitespace(line.substr(0, equals));
    std::string value(absl::StripAsciiWhitespace(line.substr(equals + 1)));
    if (name == "dict" && !value.starts_with("/"))
      value = JoinPath(DirectoryOf(path), value);
    if (section == "LIBFUZZER" && !IsTheJobs(name))
      fuzzer.arguments.push_back(absl::StrCat("-", name, "=", value));
    if (section == "PROGRAM" && name == "arguments") {
      fuzzer.program =
          absl::StrSplit(value, absl::ByAnyChar(" \t"), absl::SkipEmpty());
      fuzzer.program.insert(fuzzer.program.begin(), fuzzer.path);
    }
    if (section == "ENV")
      fuzzer.environment.push_back(absl::StrCat(name, "=", value));
    if (section.ends_with("SAN"))
      absl::StrAppend(&sanitizers[section + "_OPTIONS"], name, "=", value, ":");
  }
  // The user's own come later, and win.
  for (const auto& [name, value] : sanitizers)
    fuzzer.environment.push_back(absl::StrCat(
        name, "=", value, absl::NullSafeStringView(getenv(name.c_str()))));
  return absl::OkStatus();
}

absl::Status AddSeeds(Fuzzer& fuzzer, const std::string& scratch) {
  const std::string seeds = fuzzer.path + "_seed_corpus";
  if (KindOfPath(seeds) == PathKind::kDirectory)
    fuzzer.arguments.push_back(seeds);
  if (KindOfPath(seeds + ".zip") == PathKind::kMissing) return absl::OkStatus();
  const std::string folder = JoinPath(scratch, NameOf(seeds));
  CEREBRO_RETURN_IF_ERROR(CreateDirectories(folder));
  CEREBRO_ASSIGN_OR_RETURN(archive, ReadFile(seeds + ".zip", kMaxArchiveBytes));
  const absl::Status status =
      ForEachZipped(archive, [&](absl::string_view seed) {
        return WriteFileAtomically(JoinPath(folder, Sha1(seed)), seed);
      });
  fuzzer.arguments.push_back(folder);
  return status.ok() ? status : About(seeds + ".zip", status.message());
}

class Finder {
 public:
  Finder(const Request& request, const Launcher& launcher,
         const std::string& scratch)
      : request_(request), launcher_(launcher), scratch_(scratch) {}

  absl::Status AddNamed() {
    const std::string& path = request_.fuzzer;
    if (!IsProgram(path))
      return About(path, "it is not a program; build the fuzzer first");
    if (KindOfProgram(path) == ProgramKind::kProgram)
      return About(path,
                   "it has no harness; to fuzz it as it is, put -- before it");
    Fuzzer fuzzer = {NameOf(path),
                     absl::StrContains(path, '/') ? path : "./" + path};
    for (absl::string_view it : request_.arguments) {
      if (absl::ConsumePrefix(&it, "--fuzz=")) fuzzer.test = std::string(it);
    }
    Add(std::move(fuzzer), true);
    return absl::OkStatus();
  }

  // cerebro-run says what else may be wrong with it.
  absl::Status AddCommand() {
    const std::string path = FindProgram(request_.program[0]);
    if (path.empty())
      return About(request_.program[0], "it is not a program; build it first");
    Add({.name = NameOf(path),
         .path = ExecutableOf(path),
         .program = request_.program},
        true);
    return absl::OkStatus();
  }

  absl::Status AddAll() {
    std::error_code error;
    std::vector<std::string> paths;
    for (const auto& it : std::filesystem::directory_iterator(
             AbsolutePath(request_.fuzzers), error))
      paths.push_back(it.path());
    std::ranges::sort(paths);
    for (const std::string& path : paths) {
      if (KindOfPath(path) == PathKind::kFile &&
          !absl::StrContains(NameOf(path), ".so."))
        CEREBRO_RETURN_IF_ERROR(AddProgram(path));
    }
    return fuzzers.empty() ? About(request_.fuzzers,
                                   "there is no fuzzer in that folder; build "
                                   "them into it first")
                           : absl::OkStatus();
  }

  std::vector<Fuzzer> fuzzers;

 private:
  // A fuzzer that is left out would pass in silence.
  absl::Status AddProgram(const std::string& path) {
    const ElfFile file(path.c_str());
    if (file.segments().empty() || path.ends_with(".so"))
      return absl::OkStatus();
    const ProgramKind kind = KindOfProgram(path);
    if (kind != ProgramKind::kFuzzer &&
        (kind != ProgramKind::kProgram ||
         KindOfPath(path + ".options") == PathKind::kMissing)) {
      return Holds(file, "LLVMFuzzerTestOneInput")
                 ? About(path,
                         "it is not linked with this version of Cerebro; link "
                         "it again")
                 : absl::OkStatus();
    }
    if (!IsProgram(path))
      return About(path, "it may not be executed; use chmod +x");
    Fuzzer fuzzer = {NameOf(path), path};
    if (KindOfPath(path + ".dict") == PathKind::kFile)
      fuzzer.arguments.push_back("-dict=" + path + ".dict");
    CEREBRO_RETURN_IF_ERROR(ReadOptions(fuzzer));
    if ((kind == ProgramKind::kProgram) == fuzzer.program.empty())
      return About(path + ".options",
                   "a program with no harness, and no other, has 'arguments = "
                   "...' below [program]");
    CEREBRO_RETURN_IF_ERROR(AddSeeds(fuzzer, scratch_));
    if (!Holds(file, "--list_fuzz_tests"))
      return Add(std::move(fuzzer), true), absl::OkStatus();
    const absl::StatusOr<std::vector<std::string>> tests = TestsOf(path);
    if (!tests.ok())
      return About(path, absl::StrCat("--list_fuzz_tests fails: ",
                                      tests.status().message()));
    const std::vector<std::string> base_tests =
        IsProgram(BaseOf(fuzzer)) ? TestsOf(BaseOf(fuzzer)).value_or(*tests)
                                  : *tests;
    for (const std::string& test : *tests) {
      fuzzer.test = test;
      Add(fuzzer, std::ranges::count(base_tests, test) > 0);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<std::string>> TestsOf(
      const std::string& path) const {
    CEREBRO_ASSIGN_OR_RETURN(
        list, OutputOf(launcher_, {path, "--list_fuzz_tests"}, scratch_));
    std::vector<std::string> tests =
        absl::StrSplit(list, '\n', absl::SkipEmpty());
    // GoogleTest's main() says where it is from.
    std::erase_if(tests, [](const std::string& it) {
      return absl::StrContains(it, ' ') || !absl::StrContains(it, '.');
    });
    return tests;
  }

  std::string BaseOf(const Fuzzer& fuzzer) const {
    return request_.base_fuzzers.empty()
               ? ""
               : AbsolutePath(
                     JoinPath(request_.base_fuzzers, NameOf(fuzzer.path)));
  }

  void Add(Fuzzer fuzzer, bool may_be_in_base) {
    if (!fuzzer.test.empty())
      absl::StrAppend(&fuzzer.name, "@",
                      absl::StrReplaceAll(fuzzer.test, {{"/", "_"}}));
    if (may_be_in_base && KindOfPath(BaseOf(fuzzer)) == PathKind::kFile) {
      fuzzer.arguments.push_back("-base_fuzzer=" + BaseOf(fuzzer));
    } else if (!request_.base_fuzzers.empty()) {
      Log("cerebro-ci: the base has no %s, so that is not compared\n",
          Printable(fuzzer.name));
    }
    fuzzers.push_back(std::move(fuzzer));
  }

  const Request& request_;
  const Launcher& launcher_;
  const std::string& scratch_;
};

}  // namespace

absl::StatusOr<std::vector<Fuzzer>> FindFuzzers(const Request& request,
                                                const Launcher& launcher,
                                                const std::string& scratch) {
  if (!request.base_fuzzers.empty() &&
      KindOfPath(request.base_fuzzers) != PathKind::kDirectory)
    return About(request.base_fuzzers,
                 "--base-fuzzers needs a folder; build the base's fuzzers into "
                 "it first");
  Finder finder(request, launcher, scratch);
  CEREBRO_RETURN_IF_ERROR(request.is_project()      ? finder.AddAll()
                          : request.program.empty() ? finder.AddNamed()
                                                    : finder.AddCommand());
  return std::move(finder.fuzzers);
}

}  // namespace cerebro::ci
