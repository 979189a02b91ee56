#include "reporter/source_lines.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/text.h"

namespace cerebro::reporter {
namespace {

// Returns what the program prints, or nothing if it cannot run or fails.
std::optional<std::string> Filter(std::vector<std::string> arguments,
                                  const std::string& input) {
  std::vector<char*> argv = AsArgv(arguments);
  const int in = memfd_create("in", MFD_CLOEXEC);
  const int out = memfd_create("out", MFD_CLOEXEC);
  WriteAll(in, input);
  lseek(in, 0, SEEK_SET);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
                                   O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  // With no environment, so that no symbolizer asks a server for debug data.
  char* environment[] = {nullptr};
  if (posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(),
                   environment) == 0) {
    waitpid(child, &status, 0);
  }
  posix_spawn_file_actions_destroy(&actions);

  std::optional<std::string> output;
  if (status == 0) {
    output.emplace(lseek(out, 0, SEEK_END), '\0');
    if (pread(out, output->data(), output->size(), 0) < 0) output.reset();
  }
  close(in);
  close(out);
  return output;
}

// Reads "file:line", perhaps followed by " (discriminator N)".
std::optional<Place> ParsePlace(absl::string_view text) {
  text = text.substr(0, text.rfind(" (discriminator "));
  const size_t colon = text.rfind(':');
  Place place;
  if (colon == absl::string_view::npos || absl::StartsWith(text, "??") ||
      !absl::SimpleAtoi(text.substr(colon + 1), &place.line)) {
    return std::nullopt;
  }
  place.file = std::filesystem::path(absl::StrCat(text.substr(0, colon)))
                   .lexically_normal();
  return place;
}

absl::Status NoLines(const std::string& binary, absl::string_view reason) {
  return absl::NotFoundError(
      absl::StrCat("no source lines from '", Printable(binary), "': ", reason));
}

}  // namespace

absl::Status FindSourceLines(const std::string& binary, const std::string& sha1,
                             const std::vector<LineQuery>& queries) {
  if (queries.empty()) return absl::OkStatus();
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(binary, ignored)) {
    return NoLines(binary, "the file is gone");
  }
  if (Sha1OfFile(binary) != sha1) {
    return NoLines(binary, "it has been rebuilt; resume the run with it");
  }
  std::string input;
  for (const LineQuery& query : queries) {
    absl::StrAppend(&input, "0x", absl::Hex(query.offset), "\n");
  }
  // Both print each address, then its places from the innermost outward.
  std::optional<std::string> output =
      Filter({"llvm-symbolizer", "--output-style=GNU", "--functions=none", "-a",
              "-i", "--obj=" + binary},
             input);
  if (!output) output = Filter({"addr2line", "-a", "-i", "-e", binary}, input);
  if (!output) return NoLines(binary, "install llvm-symbolizer or addr2line");

  size_t answered = 0;
  bool is_innermost = false;
  bool has_any = false;
  for (absl::string_view line : absl::StrSplit(*output, '\n')) {
    if (absl::StartsWith(line, "0x") && !absl::StrContains(line, ':')) {
      ++answered;
      is_innermost = true;
      continue;
    }
    const std::optional<Place> place = ParsePlace(line);
    if (!place || answered == 0 || answered > queries.size()) continue;
    const LineQuery& query = queries[answered - 1];
    if (is_innermost || !query.wants_innermost) *query.place = *place;
    is_innermost = false;
    has_any |= place->line > 0;
  }
  return has_any ? absl::OkStatus() : NoLines(binary, "compile it with -g");
}

}  // namespace cerebro::reporter
