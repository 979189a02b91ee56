#include "analyzer/source/translation_unit.h"

#include <dlfcn.h>

#include <filesystem>
#include <vector>

#include "analyzer/source/cursor.h"
#include "analyzer/source/files.h"

namespace cerebro::source {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using UnitPointer = std::unique_ptr<CXTranslationUnitImpl,
                                    decltype(&clang_disposeTranslationUnit)>;

// Returns the directory of Clang's own headers, such as stddef.h, for the
// libclang that is loaded; or "" to let libclang guess.
std::string FindResourceDirectory() {
  const std::string version = Take(clang_getClangVersion());
  const size_t start = version.find_first_of("0123456789", version.find("ver"));
  if (start == std::string::npos) return "";
  const std::string full = version.substr(
      start, version.find_first_not_of("0123456789.", start) - start);
  const std::string major = full.substr(0, full.find('.'));
  std::vector<fs::path> libraries;
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(&clang_getClangVersion), &library) != 0) {
    libraries.push_back(fs::path(library.dli_fname).parent_path());
    libraries.push_back(
        fs::path(RealPath(".", library.dli_fname)).parent_path());
  }
  libraries.insert(libraries.end(),
                   {"/usr/lib/llvm-" + major + "/lib", "/usr/lib"});
  for (const fs::path& directory : libraries) {
    for (const std::string& name : {full, major}) {
      const fs::path candidate = directory / "clang" / name;
      std::error_code error;
      if (fs::exists(candidate / "include/stddef.h", error)) return candidate;
    }
  }
  return "";
}

// With `empty`, parses as if the file had no contents.
UnitPointer Parse(CXIndex index, const std::string& file, Words flags,
                  const Words& more_flags, bool empty) {
  flags.insert(flags.end(), more_flags.begin(), more_flags.end());
  // This also silences what Clang alone makes an error, such as narrowing.
  flags.emplace_back("-Wno-everything");
  flags.emplace_back("-ferror-limit=0");
  const std::string resources = FindResourceDirectory();
  if (!resources.empty()) flags.push_back("-resource-dir=" + resources);
  std::vector<const char*> arguments;
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());
  CXUnsavedFile nothing = {file.c_str(), "", 0};
  // The preprocessing record is what knows the inactive #if branches.
  return {clang_parseTranslationUnit(
              index, file.c_str(), arguments.data(),
              static_cast<int>(arguments.size()), &nothing, empty ? 1 : 0,
              CXTranslationUnit_DetailedPreprocessingRecord |
                  CXTranslationUnit_KeepGoing),
          &clang_disposeTranslationUnit};
}

std::string FirstErrorOf(CXTranslationUnit unit) {
  if (unit == nullptr) return "libclang could not parse it";
  std::string error;
  for (unsigned i = 0; error.empty() && i < clang_getNumDiagnostics(unit);
       ++i) {
    CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
    if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
      error = Take(clang_formatDiagnostic(
          diagnostic,
          CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn));
    }
    clang_disposeDiagnostic(diagnostic);
  }
  return error;
}

Words AcceptedFlags(CXIndex index, const ParseJob& job) {
  const Words language(job.flags.begin(), job.flags.begin() + 2);
  const auto accepts = [&](const Words& flags) {
    return FirstErrorOf(
               Parse(index, job.file, language, flags, /*empty=*/true).get())
        .empty();
  };
  if (accepts(job.optional_flags)) return job.optional_flags;
  Words accepted;
  for (const std::string& flag : job.optional_flags) {
    accepted.push_back(flag);
    if (!accepts(accepted)) accepted.pop_back();
  }
  return accepted;
}

}  // namespace

TranslationUnit::TranslationUnit(const ParseJob& job)
    : index_(clang_createIndex(0, /*displayDiagnostics=*/0),
             &clang_disposeIndex),
      unit_(Parse(index_.get(), job.file, job.flags,
                  AcceptedFlags(index_.get(), job), /*empty=*/false)) {}

std::string TranslationUnit::FirstError() const { return FirstErrorOf(get()); }

}  // namespace cerebro::source
