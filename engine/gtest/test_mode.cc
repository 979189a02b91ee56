// A fuzz test in an ordinary run of its program.

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/status_macros.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/generator.h"
#include "engine/gtest/modes.h"
#include "engine/gtest/sandbox.h"
#include "engine/gtest/saved_inputs.h"
#include "engine/gtest/seeds.h"
#include "engine/process/process_info.h"

namespace cerebro::gtest {
namespace {

// With coverage to guide it, the engine makes better use of most of the runs.
constexpr uint32_t kRunsPerGeneratedValue = 20;
constexpr size_t kMaxLogBytes = size_t{1} << 20;

struct Settings {
  uint32_t runs = 10000;
  uint32_t seed = 1;
  uint32_t seconds = 10;  // Ends the search early if the body is slow.
  uint32_t timeout = 20;  // For one input.
};

absl::StatusOr<Settings> ReadSettings() {
  Settings settings;
  for (const auto& [name, value] :
       {std::pair("CEREBRO_FUZZ_RUNS", &settings.runs),
        std::pair("CEREBRO_FUZZ_SEED", &settings.seed),
        std::pair("CEREBRO_FUZZ_SECONDS", &settings.seconds),
        std::pair("CEREBRO_FUZZ_TIMEOUT", &settings.timeout)}) {
    const char* text = getenv(name);
    if (text != nullptr && *text != '\0' &&
        (!absl::SimpleAtoi(text, value) || *value > INT32_MAX)) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, "=", Printable(text),
                       ": expected a whole number from 0 to ", INT32_MAX));
    }
  }
  return settings;
}

void RemoveTree(const std::string& path) {
  constexpr int kOpenFolders = 4;
  nftw(
      path.c_str(),
      [](const char* entry, const struct stat*, int, FTW*) {
        return remove(entry);
      },
      kOpenFolders, FTW_DEPTH | FTW_PHYS);
}

class TestRun {
 public:
  TestRun(const Subject& subject, const Settings& settings,
          const SavedInputs& saved)
      : subject_(subject), settings_(settings), saved_(saved) {
    if (CanFork()) {
      sandbox_.emplace(subject, std::vector<std::string>{TimeoutFlag()});
    } else {
      Log("INFO: %s runs in this process, which has threads or a debugger: "
          "with no coverage guidance, and no shrinking\n",
          subject.test().name);
    }
  }

  absl::Status Run() {
    CEREBRO_ASSIGN_OR_RETURN(examples, subject_.Examples());
    for (size_t i = 0; i < examples.size(); ++i) {
      CEREBRO_RETURN_IF_ERROR(
          Try(examples[i], absl::StrCat("That is example ", i + 1, ".")));
    }
    CEREBRO_ASSIGN_OR_RETURN(paths, saved_.List());
    for (const std::string& path : paths) {
      CEREBRO_ASSIGN_OR_RETURN(input, ReadFile(path, kMaxInputSize));
      CEREBRO_RETURN_IF_ERROR(
          Try(input, absl::StrCat("That is saved in ", Printable(path))));
    }

    deadline_ = NowMicros() + settings_.seconds * kMicrosPerSecond;
    const bool is_guided = sandbox_ && IsInstrumented();
    const uint32_t blind_runs =
        settings_.runs / (is_guided ? kRunsPerGeneratedValue : 1);
    CEREBRO_RETURN_IF_ERROR(TryGenerated(blind_runs));
    if (blind_runs == settings_.runs || IsOver()) return absl::OkStatus();
    return Fuzz(settings_.runs - blind_runs, examples);
  }

 private:
  std::string TimeoutFlag() const {
    return absl::StrCat("-timeout=", settings_.timeout);
  }

  bool IsOver() const {
    return !bugs_.empty() || (settings_.seconds > 0 && NowMicros() > deadline_);
  }

  // `origin` says where the input is kept. One that has none is new, and is
  // shrunk if it fails.
  absl::Status Try(absl::string_view input, absl::string_view origin) {
    if (!sandbox_) {
      TryInThisProcess(input, origin);
      return absl::OkStatus();
    }
    CEREBRO_ASSIGN_OR_RETURN(failure, sandbox_->Run(input));
    if (!failure || !AddIfNew(bugs_, failure->bug.signature))
      return absl::OkStatus();
    if (!origin.empty()) {
      Report(subject_, *failure, origin);
    } else {
      Report(
          subject_, sandbox_->Shrink(*std::move(failure)),
          absl::StrCat("That was found with CEREBRO_FUZZ_SEED=", settings_.seed,
                       ". To keep it, add it to CEREBRO_FUZZ_EXAMPLES, or "
                       "run with --fuzz=",
                       subject_.test().name));
    }
    return absl::OkStatus();
  }

  void TryInThisProcess(absl::string_view input, absl::string_view origin) {
    if (!bugs_.empty() || subject_.RunHere(input)) return;
    bugs_.emplace_back();
    const internal::FuzzTest& test = subject_.test();
    Report(subject_,
           {std::string{input}, {}, {test.file, test.line, "See above."}},
           origin);
  }

  absl::Status TryGenerated(uint32_t count) {
    const Type& type = subject_.arguments();
    Random random(settings_.seed);
    for (uint32_t i = 0; i < count && !IsOver(); ++i) {
      CEREBRO_RETURN_IF_ERROR(
          Try(Encode(type, i == 0 ? Decode(type, "") : Generate(type, random)),
              ""));
    }
    return absl::OkStatus();
  }

  absl::Status Fuzz(uint32_t runs, const std::vector<std::string>& examples) {
    std::string scratch = JoinPath(TemporaryDirectory(), "cerebro-XXXXXX");
    if (mkdtemp(scratch.data()) == nullptr) {
      return SystemError("cannot create a folder in", TemporaryDirectory());
    }
    const absl::Cleanup clean_up = [&] { RemoveTree(scratch); };
    const std::string corpus = JoinPath(scratch, "corpus");
    const std::string finding = JoinPath(scratch, "finding");
    const std::string log = JoinPath(scratch, "log");
    CEREBRO_RETURN_IF_ERROR(CreateDirectories(corpus));
    CEREBRO_RETURN_IF_ERROR(SaveSeeds(subject_, examples, corpus));

    std::vector<std::string> arguments = EngineDefaults(subject_);
    arguments.insert(
        arguments.end(),
        {absl::StrCat("-runs=", runs), absl::StrCat("-seed=", settings_.seed),
         absl::StrCat("-max_total_time=", settings_.seconds), TimeoutFlag(),
         "-reload=0", "-replay_findings=0", "-print_funcs=0", "-verbosity=0",
         "-close_fd_mask=1", "-exact_artifact_path=" + finding, corpus});
    if (KindOfPath(saved_.corpus()) == PathKind::kDirectory) {
      arguments.push_back(saved_.corpus());
    }
    const int output =
        open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (output < 0) return SystemError("cannot create", log);
    const absl::StatusOr<int> exit_code =
        sandbox_->RunEngine(arguments, output);
    close(output);
    if (!exit_code.ok() || *exit_code == 0) return exit_code.status();
    if (*exit_code == ExitStatus::Interrupted().value())
      return absl::CancelledError();

    std::string message = absl::StrCat("the engine ended with ", *exit_code);
    if (const auto input = ReadFile(finding, kMaxInputSize); input.ok()) {
      CEREBRO_RETURN_IF_ERROR(Try(*input, ""));
      if (!bugs_.empty()) return absl::OkStatus();
      absl::StrAppend(&message, " for these arguments, which pass alone:\n",
                      subject_.Describe(*input),
                      "Does the test keep state between calls?");
    }
    return absl::AbortedError(absl::StrCat(
        message, "\n", ReadFileStart(log, kMaxLogBytes).value_or("")));
  }

  const Subject& subject_;
  const Settings settings_;
  const SavedInputs& saved_;
  std::optional<Sandbox> sandbox_;
  std::vector<BugSignature> bugs_;
  int64_t deadline_ = 0;
};

}  // namespace

absl::Status RunAsTest(const Subject& subject) {
  CEREBRO_ASSIGN_OR_RETURN(settings, ReadSettings());
  CEREBRO_ASSIGN_OR_RETURN(saved, SavedInputs::Of(subject.test()));
  if (!saved.is_reachable()) {
    Log("WARNING: nothing is replayed, as '%s' is out of reach; set "
        "CEREBRO_FUZZ_DATA_DIR\n",
        Printable(saved.findings()));
  }
  return TestRun(subject, settings, saved).Run();
}

}  // namespace cerebro::gtest
