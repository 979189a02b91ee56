// cerebro-report: turns run directories into a page, text or JSON.

#include <unistd.h>

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "reporter/render.h"
#include "reporter/summary.h"

namespace cerebro::reporter {
namespace {

constexpr char kHelp[] =
    R"(Usage: cerebro-report RUN_DIR... [-o FILE] [--html | --text | --json | --markdown]
                      [--lcov FILE] [--sarif FILE]

Reports on runs of one fuzzer that were started with -run_dir=RUN_DIR: their
findings, the lines that ran, and the conditions that block the others.
Several runs are merged. They may still be running.

  -o FILE       Write to FILE, not to standard output.
  --html        One self-contained page. The default with -o.
  --text        The top of each list. The default without -o, and for FILE.txt.
  --json        Everything. The default for FILE.json.
  --markdown    A few lines for a pull request. The default for FILE.md.
  --lcov FILE   Also write the line coverage as an lcov tracefile.
  --sarif FILE  Also write the findings and the untested changes as SARIF.
  --version
  -h, --help
)";

struct Request {
  std::vector<std::string> directories;
  std::string output;
  std::string format;  // The option that names it.
  std::string lcov;
  std::string sarif;
  std::string reply;  // To print instead of a report.
};

absl::Status Mistake(const std::string& problem) {
  return absl::InvalidArgumentError(problem + "; see cerebro-report --help");
}

absl::StatusOr<Request> ParseArguments(const std::vector<std::string>& words) {
  Request request;
  bool has_options = true;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (!has_options || !absl::StartsWith(word, "-")) {
      request.directories.push_back(word);
    } else if (word == "--") {
      has_options = false;
    } else if (word == "-h" || word == "--help" || word == "--version") {
      request.reply =
          word == "--version" ? "cerebro-report " CEREBRO_VERSION "\n" : kHelp;
      return request;
    } else if (word == "-o") {
      if (++i == words.size()) return Mistake("-o needs a file");
      request.output = words[i] == "-" ? "" : words[i];
    } else if (const std::string name = word.substr(0, word.find('='));
               name == "--lcov" || name == "--sarif") {
      std::string& file = name == "--lcov" ? request.lcov : request.sarif;
      file = name != word         ? word.substr(name.size() + 1)
             : ++i < words.size() ? words[i]
                                  : "";
      if (file.empty() || absl::StartsWith(file, "--"))
        return Mistake(name + " needs a file");
    } else if (word != "--html" && word != "--text" && word != "--json" &&
               word != "--markdown") {
      return Mistake(absl::StrCat("unknown option '", Printable(word), "'"));
    } else if (!request.format.empty() && request.format != word) {
      return Mistake(
          absl::StrCat("pass one of ", request.format, " and ", word));
    } else {
      request.format = word;
    }
  }
  if (request.directories.empty()) return Mistake("name a run directory");
  const bool wants_only_files =
      request.output.empty() && !(request.lcov + request.sarif).empty();
  if (request.format.empty() && !wants_only_files) {
    const std::string& file = request.output;
    request.format = file.empty() || absl::EndsWith(file, ".txt") ? "--text"
                     : absl::EndsWith(file, ".json")              ? "--json"
                     : absl::EndsWith(file, ".md")                ? "--markdown"
                                                                  : "--html";
  }
  return request;
}

absl::Status Print(const std::string& text) {
  return WriteAll(STDOUT_FILENO, text)
             ? absl::OkStatus()
             : SystemError("cannot write", "standard output");
}

absl::Status Write(const std::string& file, const std::string& text) {
  return file.empty() || file == "-" ? Print(text)
                                     : WriteFileAtomically(file, text);
}

absl::Status Report(const std::vector<std::string>& words) {
  CEREBRO_ASSIGN_OR_RETURN(request, ParseArguments(words));
  if (!request.reply.empty()) return Print(request.reply);
  CEREBRO_ASSIGN_OR_RETURN(summary, Summarize(request.directories));
  for (const std::string& note : summary.notes) {
    Log("cerebro-report: warning: %s\n", note);
  }
  if (!request.format.empty()) {
    const auto render = request.format == "--html"       ? RenderHtml
                        : request.format == "--json"     ? RenderJson
                        : request.format == "--markdown" ? RenderMarkdown
                                                         : RenderText;
    CEREBRO_RETURN_IF_ERROR(Write(request.output, render(summary)));
  }
  if (!request.sarif.empty())
    CEREBRO_RETURN_IF_ERROR(Write(request.sarif, RenderSarif(summary)));
  if (request.lcov.empty()) return absl::OkStatus();
  if (summary.sources.empty()) {
    return absl::FailedPreconditionError(
        "--lcov: there is no line coverage. The fuzzer has to be built with -g "
        "and "
        "-fsanitize=fuzzer-no-link, and be where it ran");
  }
  return Write(request.lcov, RenderLcov(summary));
}

}  // namespace
}  // namespace cerebro::reporter

int main(int argc, char** argv) {
  const absl::Status status =
      cerebro::reporter::Report({argv + 1, argv + argc});
  if (status.ok()) return 0;
  cerebro::Log("cerebro-report: %s\n", status.message());
  return 1;
}
