#include "tools/ci/request.h"

#include <sched.h>

#include <algorithm>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"

namespace cerebro::ci {
namespace {

constexpr char kHelp[] =
    R"(Usage: cerebro-ci [OPTION...] FUZZER [FLAG or FOLDER...]
       cerebro-ci [OPTION...] --fuzzers DIR [FLAG...]
       cerebro-ci [OPTION...] [FLAG or FOLDER...] -- PROGRAM [ARGUMENT...]

Run it in a git checkout. It fails for a finding that neither the state nor the
base has. With no state yet, it looks for seeds in the checkout's tracked files.

  --fuzzers DIR       Run all fuzzers and fuzz tests in DIR, which is laid out as
                      OSS-Fuzz's $OUT is.
  --base REF          Aim at what has changed since this branch left REF, and
                      leave the state as it is. Without it, or if REF is empty,
                      fuzz all of the code and add to the state.
  --base-fuzzers DIR  Compare each fuzzer with its namesake in DIR, which is
                      built from that commit.
  --seconds N         How long to fuzz. The default is 300.
  --cores N           How many cores to use with --fuzzers. The default is all.
  --state DIR         The corpora and the known findings, for CI to keep between
                      jobs. The default is .cerebro-state.
  --out DIR           For report.html, summary.md, coverage.lcov, results.sarif
                      and the failing inputs. The default is cerebro-out.
  --version

Flags go to each fuzzer, such as -fail_on_difference=1 and -stop_on_plateau=SECONDS.
)";

absl::Status Mistake(const std::string& problem) {
  return absl::InvalidArgumentError(problem + "; see cerebro-ci --help");
}

bool NamesFuzzer(const std::string& word) {
  return KindOfPath(word) == PathKind::kFile || NameOf(word) == kRunTool;
}

}  // namespace

absl::StatusOr<Request> ParseRequest(const std::vector<std::string>& words) {
  Request request;
  const std::map<std::string, std::string*> texts = {
      {"--base", &request.base},
      {"--state", &request.state},
      {"--out", &request.out},
      {"--fuzzers", &request.fuzzers},
      {"--base-fuzzers", &request.base_fuzzers}};
  const std::map<std::string, int64_t*> numbers = {
      {"--seconds", &request.seconds}, {"--cores", &request.cores}};
  const bool has_separator = std::ranges::count(words, "--") > 0;
  for (size_t i = 0; i < words.size() && request.program.empty(); ++i) {
    const std::string& word = words[i];
    const std::string name = word.substr(0, word.find('='));
    if (request.fuzzer.empty() &&
        (word == "-h" || word == "--help" || word == "--version")) {
      request.reply =
          word == "--version" ? "cerebro-ci " CEREBRO_VERSION "\n" : kHelp;
      return request;
    }
    if (request.fuzzer.empty() &&
        (texts.contains(name) || numbers.contains(name))) {
      if (name == word && ++i == words.size())
        return Mistake(name + " needs a value");
      const std::string value =
          name == word ? words[i] : word.substr(name.size() + 1);
      if (int32_t number = 0; texts.contains(name)) {
        *texts.at(name) = value;
      } else if (absl::SimpleAtoi(value, &number) && number > 0) {
        *numbers.at(name) = number;
      } else {
        return Mistake(name + " needs a whole number above 0");
      }
    } else if (word == "--" && request.fuzzer.empty() &&
               !request.is_project()) {
      request.program.assign(words.begin() + i + 1, words.end());
    } else if (!request.fuzzer.empty() ||
               (!word.starts_with("--") &&
                (request.is_project() ||
                 (has_separator && !NamesFuzzer(word))))) {
      request.arguments.push_back(word);
    } else if (word.starts_with("-")) {
      return Mistake(absl::StrCat("unknown option '", Printable(word), "'"));
    } else if (NameOf(word) != kRunTool) {
      request.fuzzer = word;
    }
  }
  if (request.fuzzer.empty() && request.program.empty() &&
      !request.is_project())
    return Mistake(
        "name the fuzzer, or a program after --, or pass --fuzzers DIR");
  if (request.state.empty() || request.out.empty())
    return Mistake("--state and --out need a folder");
  if (cpu_set_t cores; request.cores == 0)
    request.cores = sched_getaffinity(0, sizeof(cores), &cores) == 0
                        ? CPU_COUNT(&cores)
                        : 1;
  return request;
}

}  // namespace cerebro::ci
