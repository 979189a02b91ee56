// The entry point of libcerebro_run.so, which a program's stub calls ahead of
// the program's constructors.

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/strings/str_cat.h"
#include "analyzer/binary/binary_model.h"
#include "analyzer/binary/image.h"
#include "engine/base/command.h"
#include "engine/base/files.h"
#include "engine/base/log.h"
#include "engine/base/sanitizer.h"
#include "engine/base/status_macros.h"
#include "engine/driver/worker_main.h"
#include "engine/exec/engine_failure.h"
#include "engine/flags/flags.h"
#include "engine/process/process_info.h"
#include "engine/program/libc.h"
#include "engine/program/real_run.h"
#include "engine/program/runner.h"
#include "engine/program/sandbox/diversion.h"
#include "engine/watch/fuzzed_program.h"

namespace cerebro::program {
namespace {

ProgramRunner* runner;

class Program final : public FuzzedProgram {
 public:
  Program(Stub& stub, Facts& facts, const char* scratch,
          std::vector<std::string> words)
      : stub_(stub),
        facts_(facts),
        invocation_(std::move(words)),
        plan_(scratch, invocation_) {}

  absl::Status Begin(const Options& options, Executor& executor,
                     int log) override {
    CEREBRO_ASSIGN_OR_RETURN(
        it, ProgramRunner::Start(stub_, facts_, invocation_, plan_, options,
                                 executor, log));
    runner = it.release();
    return absl::OkStatus();
  }
  bool Fails(Supervisor& supervisor, absl::string_view input) override {
    return FailsByItself(supervisor, invocation_, plan_, facts_, input);
  }
  // A crash may need the suffix, or even the length, of the input's name.
  std::string Command(Supervisor& supervisor, const std::string& path,
                      absl::string_view setting) const override {
    WorkFolder::Plan plan = plan_;
    plan.links[NameOf(path)] = AbsolutePath(path);
    const bool needs_copy =
        !invocation_.reads_stdin() &&
        (invocation_.has_suffix() ||
         !FailsByItself(supervisor, invocation_.On(path), plan, facts_, ""));
    return invocation_.Command(path, needs_copy, setting);
  }
  void StopLooping(absl::string_view why) override { facts_.StopLooping(why); }
  void LogNotes() override { facts_.LogNotes(); }

 private:
  Stub& stub_;
  Facts& facts_;
  const Invocation invocation_;
  const WorkFolder::Plan plan_;
};

[[noreturn]] void Refuse(const absl::Status& error) {
  ExitNow(ExitStatus::Of(error).value());
}

void* OwnFunction(const char* name) {
  static void* const library =
      dlopen(getenv(kLibraryVariable), RTLD_NOW | RTLD_NOLOAD);
  return dlsym(library, name);
}

void TakeHooks(Stub& stub) {
#define CEREBRO_TAKE(name) \
  stub.name = reinterpret_cast<Hook>(OwnFunction("__sanitizer_" #name));
  CEREBRO_FOR_EACH_MODULE_HOOK(CEREBRO_TAKE)
  CEREBRO_FOR_EACH_RUN_HOOK(CEREBRO_TAKE)
#undef CEREBRO_TAKE
  for (const Stub::EarlyCall& it :
       absl::MakeSpan(stub.early_calls, stub.early_call_count))
    (*it.hook)(it.begin, it.end, 0, 0, 0, 0);
  UseTrampolines(stub.trampolines, Stub::kTrampolineBytes);
}

// In a fuzzer the linker does this, for the functions that neither a sanitizer
// nor the program has its own version of.
int StandInFrontOfLibc(dl_phdr_info* info, size_t, void*) {
  const hooks::LoadedObject object = {info->dlpi_addr, info->dlpi_name,
                                      info->dlpi_phdr, info->dlpi_phnum};
  for (const char* name :
       {"malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign",
        "memcmp", "bcmp", "strcmp", "strncmp", "strcasecmp", "strncasecmp",
        "strstr", "strcasestr", "memmem", "wcscmp", "wcsncmp", "wmemcmp"}) {
    if (void* const libcs = FindInLibc(name);
        libcs == dlsym(RTLD_DEFAULT, name))
      RebindImport(object, name, reinterpret_cast<uintptr_t>(libcs),
                   reinterpret_cast<uintptr_t>(OwnFunction(name)));
  }
  return 0;
}

[[noreturn]] void Fuzz(Stub& stub, const char* scratch, int argc, char** argv) {
  const std::vector<std::string> words(argv, argv + argc);
  const auto separator = std::ranges::find(words, kProgramSeparator);
  if (absl::string_view(stub.mark) != kStubMark || words.end() - separator < 2)
    Refuse(
        absl::FailedPreconditionError("the program is built by another version "
                                      "of cerebro-cc; link it again"));
  TakeHooks(stub);
  FindTracedPcs();
  if (hooks::ModuleCount() == 0)
    Refuse(absl::FailedPreconditionError(absl::StrCat(
        "'", Printable(separator[1]),
        "' is linked by cerebro-cc, but none of its code is instrumented; "
        "remove its old object files, and build it again")));
  dl_iterate_phdr(StandInFrontOfLibc, nullptr);
  const absl::StatusOr<ParsedFlags> flags = ParseFlags(words);
  const absl::Status status =
      Sandbox(flags.ok() && flags->options.sandbox != 0 &&
              flags->options.help == 0)
          .Check();
  const absl::StatusOr<Facts*> facts =
      status.ok() ? Facts::Open(scratch) : status;
  if (!facts.ok()) Refuse(facts.status());
  fuzzed_program =
      new Program(stub, **facts, scratch, {separator + 1, words.end()});
  skips_fork_handlers = CanFork();
  LeaveEngineCode();
  RunDriver({.argc = &argc,
             .argv = &argv,
             .target =
                 [](const uint8_t* data, size_t size) {
                   runner->Run({reinterpret_cast<const char*>(data), size});
                   return 0;
                 },
             .prepare = fuzzer::RestoreOldHandlers,
             .is_before_main = true});
}

}  // namespace
}  // namespace cerebro::program

// With no scratch folder this is the real program, checking a finding for which
// it has to write where the fuzzed one has.
CEREBRO_HOOK void cerebro_run_program(cerebro::program::Stub* stub, int argc,
                                      char** argv) {
  using namespace cerebro::program;  // NOLINT(google-build-using-namespace)
  cerebro::EnterEngineCode();
  if (const char* scratch = getenv(kScratchVariable))
    Fuzz(*stub, scratch, argc, argv);
  static Facts facts;
  unsetenv(kLibraryVariable);
  DivertWrites(cerebro::CurrentDirectory(), facts);
  cerebro::LeaveEngineCode();
}
