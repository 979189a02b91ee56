#include "tools/compiler/command.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"

namespace cerebro::compiler {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kMaxResponseFileBytes = size_t{64} << 20;
constexpr int kMaxResponseFileDepth = 16;

constexpr absl::string_view kStopsBeforeLinking[] = {
    "-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r", "--precompile"};
// The next argument of each is its value, not an input.
constexpr absl::string_view kTakesValue[] = {"-o",
                                             "-x",
                                             "-I",
                                             "-L",
                                             "-D",
                                             "-U",
                                             "-B",
                                             "-T",
                                             "-u",
                                             "-z",
                                             "-e",
                                             "-MF",
                                             "-MT",
                                             "-MQ",
                                             "-MJ",
                                             "-include",
                                             "-imacros",
                                             "-isystem",
                                             "-iquote",
                                             "-idirafter",
                                             "-isysroot",
                                             "--sysroot",
                                             "-target",
                                             "--param",
                                             "-mllvm",
                                             "-Xclang",
                                             "-Xlinker",
                                             "-Xassembler",
                                             "-Xpreprocessor",
                                             "-include-pch"};
constexpr absl::string_view kSourceSuffixes[] = {".c",   ".C",   ".cc",
                                                 ".cpp", ".cxx", ".c++"};
constexpr absl::string_view kHeaderSuffixes[] = {".h", ".hh", ".hpp", ".hxx"};

template <typename List>
bool IsIn(const List& list, absl::string_view word) {
  return std::find(std::begin(list), std::end(list), word) != std::end(list);
}

// Splits at white space outside quotes; a backslash takes the next character.
Words SplitResponseFile(absl::string_view text) {
  Words words;
  bool is_in_word = false;
  char quote = '\0';
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == '\0' && absl::ascii_isspace(c)) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (c == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == '\0' ? c == '"' || c == '\'' : c == quote) {
      quote = quote == '\0' ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

// A shared library's hooks come from the program that loads it, so the linker
// must let them be undefined.
Words AllowUndefined(const Words& words) {
  Words kept;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto follows = [&](size_t count, absl::string_view word) {
      return i + count < words.size() && words[i + count] == word;
    };
    if ((words[i] == "-z" && follows(1, "defs")) ||
        (words[i] == "-Wl,-z" && follows(1, "-Wl,defs")) ||
        (words[i] == "-Xlinker" && follows(1, "--no-undefined"))) {
      ++i;
    } else if (absl::StartsWith(words[i], "-Wl,")) {
      const Words parts = AllowUndefined(absl::StrSplit(words[i], ','));
      if (parts.size() > 1) kept.push_back(absl::StrJoin(parts, ","));
    } else if (words[i] != "--no-undefined" && words[i] != "-no-undefined" &&
               words[i] != "-zdefs") {
      kept.push_back(words[i]);
    }
  }
  return kept;
}

// Learns what a command line asks for, and takes out what is ours to do.
class Reader {
 public:
  Words Read(const Words& words, int depth) {
    Words kept;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (IsIn(kTakesValue, word) && i + 1 < words.size()) {
        if (word == "-x") language_ = words[i + 1];
        kept.insert(kept.end(), {word, words[++i]});
      } else if (std::optional<Words> inner = ReadResponseFile(word, depth)) {
        kept.insert(kept.end(), inner->begin(), inner->end());
      } else if (std::optional<std::string> rest = ReadWord(word)) {
        kept.push_back(*std::move(rest));
      }
    }
    return kept;
  }

  bool has_input = false;
  bool has_source = false;  // Of C or C++.
  bool has_link_input = false;
  bool stops_early = false;
  bool is_shared = false;
  bool instruments = true;
  bool is_fuzzer = false;
  bool is_for_harness = false;  // It names libFuzzer's instrumentation.
  bool has_sanitizer = false;

 private:
  // The file stays in use if it can, as its words may not fit a command line.
  std::optional<Words> ReadResponseFile(const std::string& word, int depth) {
    if (!absl::StartsWith(word, "@") || depth == kMaxResponseFileDepth) {
      return std::nullopt;
    }
    const absl::StatusOr<std::string> text =
        ReadFile(word.substr(1), kMaxResponseFileBytes);
    if (!text.ok()) return std::nullopt;
    const Words words = SplitResponseFile(*text);
    const Words kept = Read(words, depth + 1);
    return AllowUndefined(kept) == words ? Words{word} : kept;
  }

  std::optional<std::string> ReadWord(const std::string& word) {
    if (absl::StartsWith(word, "-fsanitize="))
      return ReadSanitizers(word, true);
    if (absl::StartsWith(word, "-fno-sanitize=")) {
      return ReadSanitizers(word, false);
    }
    stops_early |= IsIn(kStopsBeforeLinking, word);
    is_shared |= word == "-shared" || word == "--shared";
    if (word == "-" || !absl::StartsWith(word, "-")) {
      const size_t dot = std::min(word.rfind('.'), word.size());
      has_input = true;
      has_source |= language_ == "none"
                        ? IsIn(kSourceSuffixes, word.substr(dot)) ||
                              IsIn(kHeaderSuffixes, word.substr(dot))
                        : absl::StartsWith(language_, "c") &&
                              !absl::EndsWith(language_, "-output");
      has_link_input |= language_ == "none"
                            ? !IsIn(kHeaderSuffixes, word.substr(dot))
                            : !absl::EndsWith(language_, "-header");
    } else if (absl::StartsWith(word, "-l")) {
      has_input = has_link_input = true;
    } else if (absl::StartsWith(word, "-x")) {
      language_ = word.substr(2);
    }
    return word;
  }

  std::optional<std::string> ReadSanitizers(absl::string_view word,
                                            bool is_on) {
    const size_t list = word.find('=') + 1;
    std::vector<absl::string_view> others;
    for (absl::string_view name : absl::StrSplit(word.substr(list), ',')) {
      if (name == "fuzzer" || name == "fuzzer-no-link" || name == "all") {
        instruments = is_on;
        is_for_harness = is_on;
        is_fuzzer = is_on && (is_fuzzer || name == "fuzzer");
      }
      if (name == "fuzzer" || name == "fuzzer-no-link") continue;
      others.push_back(name);
      has_sanitizer |= is_on;
    }
    if (others.empty()) return std::nullopt;
    return absl::StrCat(word.substr(0, list), absl::StrJoin(others, ","));
  }

  std::string language_ = "none";
};

void AddInstrumentation(const Reader& request, bool is_clang, Words& words) {
  if (!is_clang) {
    // An inlined string compare shows the solver nothing.
    words.insert(words.end(),
                 {"-fsanitize-coverage=trace-pc,trace-cmp",
                  "-fno-builtin-memcmp", "-fno-builtin-strcmp",
                  "-fno-builtin-strncmp", "-fno-builtin-strcasecmp",
                  "-fno-builtin-strncasecmp", "-fno-builtin-strstr"});
    return;
  }
  // Assembling or preprocessing has no use for these, and must not warn.
  words.insert(words.end(),
               {"--start-no-unused-arguments", "-fsanitize=fuzzer-no-link"});
  // Only a fuzzer needs the runtime that comes with it, for its stack traces.
  if (!request.is_fuzzer && !request.has_sanitizer) {
    words.emplace_back("-fno-sanitize-link-runtime");
  }
  words.emplace_back("--end-no-unused-arguments");
}

// They declare their functions themselves, in C and in C++.
void DefineAflMacros(Words& words) {
  const auto call = [](const char* result, const char* name,
                       const char* parameter, const char* argument) {
    return absl::StrCat("(__extension__({extern ", result, " ", name, "(",
                        parameter, ")__asm__(\"", name, "\");", name, "(",
                        argument, ");}))");
  };
  words.insert(
      words.begin(),
      {"-D__AFL_COMPILER=1", "-D__AFL_HAVE_MANUAL_CONTROL=1",
       "-D__AFL_INIT()=((void)0)",
       "-D__AFL_FUZZ_INIT()=extern int __cerebro_afl_unused;",
       "-D__AFL_LOOP(n)=" + call("int", "__cerebro_afl_loop", "unsigned", "n"),
       "-D__AFL_FUZZ_TESTCASE_BUF=" +
           call("unsigned char*", "__cerebro_afl_buffer", "void", ""),
       "-D__AFL_FUZZ_TESTCASE_LEN=" +
           call("unsigned", "__cerebro_afl_length", "void", "")});
  for (const char* rest :
       {"()=", "_START_OFF()=", "_ON()=((void)0)", "_OFF()=((void)0)",
        "_DISCARD()=((void)0)", "_SKIP()=((void)0)"})
    words.insert(words.begin(), absl::StrCat("-D__AFL_COVERAGE", rest));
}

}  // namespace

Words Rewrite(const Words& arguments, const Toolchain& toolchain) {
  Reader request;
  Words words = request.Read(arguments, 0);
  if (!request.has_input) return words;
  if (request.is_shared) words = AllowUndefined(words);
  if (request.instruments)
    AddInstrumentation(request, toolchain.is_clang, words);
  if (request.instruments && !request.is_for_harness && request.has_source)
    DefineAflMacros(words);
  if (request.stops_early || request.is_shared || !request.has_link_input) {
    return words;
  }
  // -Xlinker keeps the archives clear of any -x, and of commas in their paths.
  // The exports are for libraries that are loaded with dlopen().
  words.insert(
      words.end(),
      {"-Xlinker", request.is_fuzzer ? toolchain.engine : toolchain.stub,
       "-Wl,-u,__sanitizer_cov_trace_pc",
       "-Wl,--export-dynamic-symbol=__sanitizer_cov_*",
       "-Wl,--export-dynamic-symbol=__sancov_lowest_stack"});
  // The engine comes last, too late to ask an archive for the harness. And as
  // with Clang, a second main() is to fail the link.
  if (request.is_fuzzer) {
    words.insert(words.end(),
                 {"-Wl,-u,LLVMFuzzerTestOneInput", "-Wl,-u,cerebro_main", "-lm",
                  "-lpthread", "-ldl"});
  } else {
    words.insert(words.begin(), {"-Wl,-u,cerebro_find_borders", "-Xlinker",
                                 toolchain.borders});
    words.emplace_back("-Wl,--push-state,--no-as-needed,-ldl,--pop-state");
  }
  return words;
}

}  // namespace cerebro::compiler
