// cerebro-analyze: measures a program's source and writes its profile.

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "analyzer/model/profile.h"
#include "analyzer/source/cursor.h"
#include "analyzer/source/files.h"
#include "analyzer/source/linker.h"
#include "analyzer/source/options.h"
#include "analyzer/source/parse_job.h"
#include "analyzer/source/report.h"
#include "analyzer/source/unit_analyzer.h"
#include "analyzer/source/workers.h"
#include "engine/base/files.h"

namespace cerebro::source {
namespace {

constexpr int kExitSomeFailed = 1;
constexpr int kExitNoProfile = 2;

int Fail(absl::string_view message) {
  absl::FPrintF(stderr, "cerebro-analyze: %s\n", message);
  return kExitNoProfile;
}

std::string Count(size_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

// Shortens a path that lies below the current directory.
std::string Shorten(absl::string_view path) {
  return std::string(absl::StripPrefix(path, RealPath(".", ".") + "/"));
}

// Returns how many jobs had errors.
size_t AnalyzeAll(const std::vector<ParseJob>& jobs, size_t parallel,
                  Linker& linker) {
  // Workers contain crashes, and have a larger stack than libclang's thread.
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", /*overwrite=*/1);
  setenv("LIBCLANG_NOTHREADS", "1", /*overwrite=*/1);
  const ProgressLine progress(jobs.size());
  progress.Show(0, Shorten(jobs[0].file));
  size_t done = 0;
  size_t failed = 0;
  RunInWorkers(
      jobs.size(), parallel,
      [&](size_t i) { return EncodeSummary(AnalyzeUnit(jobs[i])); },
      [&](size_t i, const absl::StatusOr<std::string>& result) {
        UnitSummary summary;
        if (result.ok()) {
          summary = DecodeSummary(*result);
        } else {
          summary.error = static_cast<std::string>(result.status().message());
        }
        if (!summary.error.empty()) {
          ++failed;
          progress.Clear();
          absl::FPrintF(stderr, "cerebro-analyze: %s failed: %s\n",
                        Shorten(jobs[i].file), Shorten(summary.error));
        }
        linker.Add(jobs[i].file, std::move(summary));
        progress.Show(++done, Shorten(jobs[i].file));
      });
  progress.Clear();
  return failed;
}

absl::Status CheckOutput(const std::string& output,
                         const std::vector<ParseJob>& jobs) {
  if (output == "-") return absl::OkStatus();
  const std::filesystem::path path = output;
  std::error_code error;
  bool is_input = path.filename() == "compile_commands.json";
  for (const ParseJob& job : jobs) {
    is_input |= std::filesystem::equivalent(path, job.file, error);
  }
  // `-o a.c b.c` is a slip, with the profile's name left out.
  is_input |= std::filesystem::exists(path, error) &&
              !MakeParseJob({".", output, {"cc"}}).flags.empty();
  if (is_input) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-o ", output, " would overwrite an input; name a .json file"));
  }
  return CheckWritable(output);
}

absl::Status WriteProfile(const Profile& profile, const std::string& output) {
  const std::string text = FormatProfile(profile);
  if (output != "-") return WriteFileAtomically(output, text);
  return WriteAll(STDOUT_FILENO, text)
             ? absl::OkStatus()
             : absl::UnavailableError("cannot write to standard output");
}

int Analyze(const Options& options) {
  const absl::StatusOr<std::vector<ParseJob>> jobs = PlanJobs(options);
  if (!jobs.ok()) return Fail(jobs.status().message());
  absl::Status status = CheckOutput(options.output, *jobs);
  if (!status.ok()) return Fail(status.message());

  Linker linker;
  const size_t failed = AnalyzeAll(
      *jobs, options.jobs > 0 ? options.jobs : AvailableProcessors(), linker);
  if (failed == jobs->size()) {
    return Fail("no file could be analysed, so no profile was written");
  }
  const Profile profile = linker.Link();
  status = WriteProfile(profile, options.output);
  if (!status.ok()) return Fail(status.message());

  const bool on_stdout =
      options.output == "-" || options.output == "/dev/stdout";
  absl::FPrintF(on_stdout ? stderr : stdout, "%sWrote %s from %s to %s\n",
                FormatMostComplex(profile, options.top),
                Count(profile.functions.size(), "function"),
                Count(jobs->size(), "file"),
                on_stdout ? "standard output" : options.output);
  if (failed == 0) return EXIT_SUCCESS;
  std::fflush(stdout);
  absl::FPrintF(stderr,
                "cerebro-analyze: %d of %s failed; the profile may lack their "
                "functions\n",
                failed, Count(jobs->size(), "file"));
  return kExitSomeFailed;
}

int Main(const std::vector<std::string>& arguments) {
  const absl::StatusOr<Options> options = ParseOptions(arguments);
  if (!options.ok()) {
    return Fail(absl::StrCat(options.status().message(),
                             "\nRun cerebro-analyze --help for the usage."));
  }
  if (options->help) {
    std::fputs(kUsage, stdout);
  } else if (options->version) {
    absl::PrintF("cerebro-analyze %s (profile version %d, %s)\n",
                 CEREBRO_VERSION, kProfileVersion,
                 Take(clang_getClangVersion()));
  } else {
    return Analyze(*options);
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace cerebro::source

int main(int argc, char** argv) {
  return cerebro::source::Main({argv + 1, argv + argc});
}
