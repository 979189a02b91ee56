#include "analyzer/source/options.h"

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace cerebro::source {

const char kUsage[] =
    R"(Usage: cerebro-analyze -p BUILD_DIR [PATH...] [-o FILE] [-- FLAGS]
       cerebro-analyze SOURCE... [-o FILE] [-- FLAGS]

Measures the functions of a C or C++ program and writes a profile, which a
fuzzer reads with -profile=FILE or finds as <fuzzer>.cerebro.json.

  -p BUILD_DIR  Take the sources and their flags from compile_commands.json.
                With PATHs, only those files and directories.
  -o FILE       Where to write the profile (profile.json); - for standard output.
  -j N          Parse N files at a time (one for each processor).
  --top N       List the N most complex functions (10).
  -- FLAGS      Compiler flags for every file, such as -I and -D.
  --help, --version

Exit code: 0 if every file was analysed; 1 if some had errors, and the profile
was written all the same; 2 if no profile was written.
)";

namespace {

constexpr int kMaxJobs = 256;

// Removes `name` from an argument of the form "-x", "-xVALUE" or "-x=VALUE".
bool ConsumeName(absl::string_view& argument, absl::string_view name) {
  if (name.size() > 2 && argument != name &&
      !absl::StartsWith(argument, absl::StrCat(name, "="))) {
    return false;
  }
  return absl::ConsumePrefix(&argument, name);
}

absl::Status SetOption(absl::string_view name, absl::string_view value,
                       Options& options) {
  if (value.empty()) {
    return absl::InvalidArgumentError(absl::StrCat(name, " needs a value"));
  }
  if (name == "-p") {
    if (!options.database.empty()) {
      return absl::InvalidArgumentError("-p can be given only once");
    }
    options.database = std::string{value};
  } else if (name == "-o") {
    options.output = std::string{value};
  } else if (name == "-j") {
    if (!absl::SimpleAtoi(value, &options.jobs) || options.jobs < 1 ||
        options.jobs > kMaxJobs) {
      return absl::InvalidArgumentError(absl::StrCat(
          "-j needs a number from 1 to ", kMaxJobs, ", not '", value, "'"));
    }
  } else if (!absl::SimpleAtoi(value, &options.top) || options.top < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("--top needs a number from 0, not '", value, "'"));
  }
  return absl::OkStatus();
}

std::optional<absl::string_view> ConsumeOption(absl::string_view& argument) {
  if (argument == "-pthread" || absl::StartsWith(argument, "-pedantic")) {
    return std::nullopt;
  }
  for (const absl::string_view name : {"-p", "-o", "-j", "--top"}) {
    if (ConsumeName(argument, name)) return name;
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<Options> ParseOptions(
    const std::vector<std::string>& arguments) {
  Options options;
  for (auto it = arguments.begin(); it != arguments.end(); ++it) {
    absl::string_view argument = *it;
    if (argument == "--") {
      options.compiler_flags.assign(it + 1, arguments.end());
      break;
    }
    if (argument == "--help" || argument == "-help" || argument == "-h") {
      options.help = true;
    } else if (argument == "--version") {
      options.version = true;
    } else if (const auto name = ConsumeOption(argument)) {
      if (argument.empty() && it + 1 != arguments.end() && it[1] != "--") {
        argument = *++it;
      } else {
        absl::ConsumePrefix(&argument, "=");
      }
      absl::Status status = SetOption(*name, argument, options);
      if (!status.ok()) return status;
    } else if (absl::StartsWith(argument, "-")) {
      return absl::InvalidArgumentError(absl::StrCat(
          "unknown option '", argument, "'; compiler flags go after --"));
    } else {
      options.files.emplace_back(argument);
    }
  }
  if (options.database.empty() && options.files.empty() && !options.help &&
      !options.version) {
    return absl::InvalidArgumentError(
        "nothing to analyse; give -p BUILD_DIR or source files");
  }
  return options;
}

}  // namespace cerebro::source
