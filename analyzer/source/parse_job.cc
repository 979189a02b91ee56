#include "analyzer/source/parse_job.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "analyzer/source/files.h"

namespace cerebro::source {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Ends a response file that includes itself.
constexpr int kMaxResponseFiles = 256;

// Flags with a value, joined or in the next word, and their plain spellings.
// One that starts with another comes first.
struct ValueFlag {
  absl::string_view spelling;
  absl::string_view plain;
};
constexpr ValueFlag kValueFlags[] = {
    {"-D", "-D"},
    {"-U", "-U"},
    {"-I", "-I"},
    {"-x", "-x"},
    {"-isystem", "-isystem"},
    {"-iquote", "-iquote"},
    {"-idirafter", "-idirafter"},
    {"-include", "-include"},
    {"-imacros", "-imacros"},
    {"-iprefix", "-iprefix"},
    {"-iwithprefixbefore", "-iwithprefixbefore"},
    {"-iwithprefix", "-iwithprefix"},
    {"-isysroot", "-isysroot"},
    {"-cxx-isystem", "-cxx-isystem"},
    {"-target", "--target"},
    {"--target", "--target"},
    {"--sysroot", "--sysroot"},
    {"--define-macro", "-D"},
    {"--undefine-macro", "-U"},
    {"--include-directory", "-I"},
    {"--include", "-include"},
    {"--language", "-x"},
    {"--std", "-std"},
    {"-std=", "-std"},
};

bool IsOneOf(absl::string_view word,
             std::initializer_list<absl::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

bool StartsWithOneOf(absl::string_view word,
                     std::initializer_list<absl::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&](auto prefix) {
    return absl::StartsWith(word, prefix);
  });
}

// Whether an -f flag changes the language or a predefined macro.
bool IsDialectFlag(absl::string_view flag) {
  if (!absl::ConsumePrefix(&flag, "-fno-") &&
      !absl::ConsumePrefix(&flag, "-f")) {
    return false;
  }
  return IsOneOf(flag, {"PIC", "pic", "PIE", "pie", "asm", "blocks", "char8_t",
                        "declspec", "exceptions", "fast-math", "freestanding",
                        "rtti", "signed-char", "unsigned-char", "trigraphs"}) ||
         StartsWithOneOf(
             flag,
             {"access-control", "aligned-", "bracket-depth=", "constexpr-",
              "coroutines", "dollars-", "gnu-keywords", "gnu89-inline",
              "gnuc-version=", "lax-vector-", "ms-", "operator-names",
              "pack-struct", "short-", "sized-deallocation", "template-depth"});
}

absl::Status ExpandResponseFiles(const std::string& directory, Words& words) {
  int expanded = 0;
  for (size_t i = 0; i < words.size();) {
    if (!absl::StartsWith(words[i], "@") ||
        (i > 0 &&
         IsOneOf(words[i - 1], {"-I", "-o", "-isystem", "-Xlinker"}))) {
      ++i;
      continue;
    }
    const std::string path = fs::path(directory) / words[i].substr(1);
    if (++expanded > kMaxResponseFiles) {
      return absl::InvalidArgumentError(
          absl::StrCat("the response file ", path, " includes itself"));
    }
    absl::StatusOr<std::string> text = ReadTextFile(path);
    // CMake names these maps of C++ modules before the build writes them.
    if (absl::EndsWith(path, ".modmap")) text = "";
    if (!text.ok()) return text.status();
    const absl::StatusOr<Words> inner = SplitCommand(*text);
    if (!inner.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(path, ": ", inner.status().message()));
    }
    words.insert(words.erase(words.begin() + i), inner->begin(), inner->end());
  }
  return absl::OkStatus();
}

// Brings out the flags that are addressed to the preprocessor or front end.
Words Unwrap(const Words& words) {
  Words unwrapped;
  for (absl::string_view word : words) {
    if (absl::ConsumePrefix(&word, "-Wp,")) {
      for (const absl::string_view part : absl::StrSplit(word, ',')) {
        unwrapped.emplace_back(part);
      }
    } else if (!IsOneOf(word, {"-Xclang", "-Xpreprocessor"})) {
      unwrapped.emplace_back(word);
    }
  }
  return unwrapped;
}

// The compiler is the last program before the flags: ccache, distcc or env may
// come first.
bool CompilerIsCxx(const Words& words) {
  const auto flags = std::find_if(
      words.begin(), words.end(),
      [](const std::string& word) { return absl::StartsWith(word, "-"); });
  return std::any_of(words.begin(), flags, [](const std::string& word) {
    const std::string name = fs::path(word).filename();
    return !absl::StrContains(word, '=') && !absl::EndsWith(name, ".c") &&
           absl::StrContains(name, "++");
  });
}

std::string LanguageOf(const std::string& file, bool cxx_compiler) {
  const std::string extension = fs::path(file).extension();
  if (IsOneOf(extension, {".c", ".h", ".i"})) return cxx_compiler ? "c++" : "c";
  if (IsOneOf(extension,
              {".cc", ".cpp", ".cxx", ".c++", ".cp", ".C", ".CC", ".CPP", ".ii",
               ".hh", ".hpp", ".hxx", ".h++", ".H", ".tcc", ".ipp"})) {
    return "c++";
  }
  return "";
}

class FlagFilter {
 public:
  FlagFilter(const Words& words, ParseJob& job) : words_(words), job_(job) {}

  void Run() {
    while (next_ < words_.size()) Take(words_[next_++]);
    if (language_.empty() || language_ == "none") {
      language_ = LanguageOf(job_.file, CompilerIsCxx(words_));
    }
    language_ = std::string(absl::StripSuffix(language_, "-header"));
    if (!IsOneOf(language_, {"c", "c++"})) {
      job_.flags.clear();
      return;
    }
    job_.flags.insert(job_.flags.begin(), {"-x", language_});
    AddStandard();
  }

 private:
  void Take(absl::string_view word) {
    if (IsOneOf(word,
                {"-o", "-MF", "-MT", "-MQ", "-MJ", "-Xlinker", "-Xassembler",
                 "-Xanalyzer", "-mllvm", "-include-pch"})) {
      ++next_;
    } else if (word == "-ansi") {
      standards_.emplace_back("c89");
      standards_.emplace_back("c++98");
    } else if (IsOneOf(word, {"-pthread", "-nostdinc", "-nostdinc++", "-undef",
                              "-trigraphs"}) ||
               StartsWithOneOf(word, {"-O", "-m", "-stdlib=", "--stdlib=",
                                      "--gcc-toolchain="}) ||
               IsDialectFlag(word)) {
      job_.optional_flags.emplace_back(word);
    } else if (absl::ConsumePrefix(&word, "-fsanitize=")) {
      // Source can ask for these with __has_feature.
      for (const absl::string_view name : absl::StrSplit(word, ',')) {
        if (IsOneOf(name, {"address", "memory", "thread"})) {
          job_.optional_flags.push_back(absl::StrCat("-fsanitize=", name));
        }
      }
    } else if (word != "-I-") {
      TakeValueFlag(word);
    }
  }

  void TakeValueFlag(absl::string_view word) {
    for (const ValueFlag& flag : kValueFlags) {
      if (!absl::ConsumePrefix(&word, flag.spelling)) continue;
      if (word.empty()) {
        if (next_ == words_.size()) return;
        word = words_[next_++];
      } else if (absl::StartsWith(flag.spelling, "--") &&
                 !absl::ConsumePrefix(&word, "=")) {
        return;
      }
      return Add(flag.plain, std::string{word});
    }
  }

  void Add(absl::string_view flag, const std::string& value) {
    if (flag == "-x") {
      language_ = value;
    } else if (flag == "-std") {
      standards_.push_back(value);
    } else if (flag == "--target") {
      job_.optional_flags.push_back("--target=" + value);
    } else if (flag == "-include") {
      // Past the driver, which would pick up GCC's precompiled header.
      job_.flags.insert(job_.flags.end(),
                        {"-Xclang", "-include", "-Xclang", value});
    } else {
      job_.flags.insert(job_.flags.end(), {std::string{flag}, value});
    }
  }

  // As in GCC, a standard of the other language is ignored.
  void AddStandard() {
    const bool cxx = language_ == "c++";
    // Clang before 16 defaults to C++14; GCC since 11 to C++17.
    std::string standard = cxx ? "gnu++17" : "";
    for (const std::string& given : standards_) {
      if (absl::StrContains(given, "++") == cxx) standard = given;
    }
    if (standard.empty()) return;
    // Every Clang since 14 knows the drafts' names. The last one known wins.
    const std::string known =
        absl::StrReplaceAll(standard, {{"++23", "++2b"},
                                       {"++26", "++2b"},
                                       {"++2c", "++2b"},
                                       {"c23", "c2x"},
                                       {"gnu23", "gnu2x"}});
    job_.optional_flags.push_back("-std=" + known);
    if (absl::EndsWith(standard, "26") || absl::EndsWith(standard, "2c")) {
      job_.optional_flags.push_back("-std=" + standard);
    }
  }

  const Words& words_;
  ParseJob& job_;
  size_t next_ = 0;
  std::string language_;
  Words standards_;
};

bool IsWithin(const std::string& file, const std::string& path) {
  return file == path ||
         absl::StartsWith(file,
                          absl::StrCat(absl::StripSuffix(path, "/"), "/"));
}

// A source file that the database lacks, such as a harness, is parsed alone.
absl::StatusOr<std::vector<CompileCommand>> SelectCommands(
    const Options& options) {
  std::vector<CompileCommand> database;
  if (!options.database.empty()) {
    auto commands = ReadCompileDatabase(options.database);
    if (!commands.ok() || options.files.empty()) return commands;
    database = *std::move(commands);
  }
  Words real_files;
  for (const CompileCommand& command : database) {
    real_files.push_back(RealPath(".", command.file));
  }
  std::vector<CompileCommand> selected;
  const std::string here = RealPath(".", ".");
  for (const std::string& path : options.files) {
    const std::string real = RealPath(".", path);
    const size_t before = selected.size();
    for (size_t i = 0; i < database.size(); ++i) {
      if (IsWithin(real_files[i], real)) selected.push_back(database[i]);
    }
    if (selected.size() > before) continue;
    std::error_code error;
    if (fs::is_directory(real, error)) {
      return absl::InvalidArgumentError(absl::StrCat(
          path, database.empty()
                    ? " is a directory; name its source files, or use -p if it "
                      "holds a compile_commands.json"
                    : " holds no file of the compile database"));
    }
    selected.push_back({here, fs::path(here) / path, {"cc"}});
  }
  return selected;
}

}  // namespace

ParseJob MakeParseJob(const CompileCommand& command) {
  ParseJob job;
  job.directory = command.directory;
  job.file = command.file;
  Words words = command.arguments;
  job.error = static_cast<std::string>(
      ExpandResponseFiles(command.directory, words).message());
  words = Unwrap(words);
  FlagFilter(words, job).Run();
  return job;
}

absl::StatusOr<std::vector<ParseJob>> PlanJobs(const Options& options) {
  absl::StatusOr<std::vector<CompileCommand>> commands =
      SelectCommands(options);
  if (!commands.ok()) return commands.status();
  std::vector<std::pair<uintmax_t, ParseJob>> sized;
  for (CompileCommand& command : *commands) {
    command.arguments.insert(command.arguments.end(),
                             options.compiler_flags.begin(),
                             options.compiler_flags.end());
    ParseJob job = MakeParseJob(command);
    if (job.flags.empty()) {
      // A database may also list assembly, Fortran and the like.
      if (!options.database.empty()) continue;
      job.error = "it is not named like C or C++ source; add -- -x c or c++";
    }
    std::error_code error;
    sized.emplace_back(fs::file_size(job.file, error), std::move(job));
  }
  if (sized.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the compile database in ", options.database, " has no C or C++ file"));
  }
  std::sort(sized.begin(), sized.end(), [](const auto& a, const auto& b) {
    const ParseJob& x = a.second;
    const ParseJob& y = b.second;
    return std::tie(b.first, x.file, x.directory, x.flags, x.optional_flags) <
           std::tie(a.first, y.file, y.directory, y.flags, y.optional_flags);
  });
  std::vector<ParseJob> jobs;
  for (auto& [size, job] : sized) {
    if (jobs.empty() || jobs.back() != job) jobs.push_back(std::move(job));
  }
  return jobs;
}

}  // namespace cerebro::source
