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
    R"(Usage: cerebro-report RUN_DIR... [-o FILE] [--html | --text | --json]

Reports on runs of one fuzzer that were started with -run_dir=RUN_DIR: their
progress, findings and coverage, and the uncovered functions that block them.
Several runs are merged. They may still be running.

  -o FILE     Write to FILE, not to standard output.
  --html      One self-contained page. The default with -o.
  --text      The top of each list. The default without -o, and for FILE.txt.
  --json      Everything. The default for FILE.json.
  --version
  -h, --help
)";

struct Request {
  std::vector<std::string> directories;
  std::string output;
  std::string format;  // The option that names it.
  std::string reply;   // To print instead of a report.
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
    } else if (word != "--html" && word != "--text" && word != "--json") {
      return Mistake(absl::StrCat("unknown option '", Printable(word), "'"));
    } else if (!request.format.empty() && request.format != word) {
      return Mistake(
          absl::StrCat("pass one of ", request.format, " and ", word));
    } else {
      request.format = word;
    }
  }
  if (request.directories.empty()) return Mistake("name a run directory");
  if (request.format.empty()) {
    const std::string& file = request.output;
    request.format = file.empty() || absl::EndsWith(file, ".txt") ? "--text"
                     : absl::EndsWith(file, ".json")              ? "--json"
                                                                  : "--html";
  }
  return request;
}

absl::Status Print(const std::string& text) {
  return WriteAll(STDOUT_FILENO, text)
             ? absl::OkStatus()
             : SystemError("cannot write", "standard output");
}

absl::Status Report(const std::vector<std::string>& words) {
  CEREBRO_ASSIGN_OR_RETURN(request, ParseArguments(words));
  if (!request.reply.empty()) return Print(request.reply);
  CEREBRO_ASSIGN_OR_RETURN(summary, Summarize(request.directories));
  for (const std::string& note : summary.notes) {
    Log("cerebro-report: warning: %s\n", note);
  }
  const std::string text = request.format == "--html"   ? RenderHtml(summary)
                           : request.format == "--json" ? RenderJson(summary)
                                                        : RenderText(summary);
  return request.output.empty() ? Print(text)
                                : WriteFileAtomically(request.output, text);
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
