#include "engine/gtest/run/narration.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "engine/gtest/run/helper.h"
#include "engine/gtest/values/delivery.h"
#include "engine/gtest/values/encoding.h"
#include "engine/process/launcher.h"
#include "engine/process/process_info.h"
#include "engine/process/shared_memory.h"

namespace cerebro::gtest {
namespace {

constexpr unsigned kMaxSeconds = 10;
constexpr char kSheetVariable[] = "CEREBRO_FUZZ_SHEET";

struct Sheet {
  struct Text {
    // Returns whether it fits.
    bool Set(const std::string& text) {
      size = text.copy(bytes, sizeof(bytes));
      return size == text.size();
    }

    std::string Get() const { return {bytes, size}; }

    size_t size;
    char bytes[4 << 20];
  };

  Text input;  // These two are the request.
  Listing listing;

  bool is_written;
  Text text;
  Text settled_bytes;
};

[[noreturn]] void Tell(Subject& subject, Sheet& sheet) {
  const int null = open("/dev/null", O_WRONLY);
  dup2(null, STDOUT_FILENO);
  dup2(null, STDERR_FILENO);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(SIGALRM, SIG_DFL);
  alarm(kMaxSeconds);

  const Type& type = subject.arguments();
  const auto write = [&](const Remarks& remarks) {
    const Value& value = subject.last_value();
    sheet.text.Set(List(sheet.listing, subject.test(), type, value, &remarks));
    if (!sheet.settled_bytes.Set(Encode(type, value)))
      sheet.settled_bytes.Set(sheet.input.Get());
    sheet.is_written = true;
  };
  subject.SetRole(Subject::Role::kNarrator);
  subject.SetListener([&](const internal::Node& values) {
    Delivery::current()->RemarkOn(values).is_called = true;
    write(Delivery::current()->remarks());
    if (subject.test().parameters != nullptr) _exit(0);
  });
  subject.RunForNarration({sheet.input.Get()});
  if (!sheet.is_written && subject.test().parameters == nullptr) write({});
  _exit(0);
}

std::optional<Narration> AskChild(Subject& subject, const Input& input,
                                  Listing listing) {
  const auto memory = SharedMemory::Create(sizeof(Sheet), subject.restarts());
  if (!memory.ok()) return std::nullopt;
  Sheet& sheet = *static_cast<Sheet*>(memory->data());
  sheet.listing = listing;
  if (!sheet.input.Set(std::string(input.body()))) return std::nullopt;
  fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    if (!subject.restarts()) Tell(subject, sheet);
    setenv(kSheetVariable, absl::StrCat(memory->descriptor()).c_str(), 1);
    RunProgramAgain(OwnCommandLine());
  }
  while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (!sheet.is_written) return std::nullopt;
  return Narration{sheet.text.Get(), sheet.settled_bytes.Get()};
}

}  // namespace

Narration Narrate(Subject& subject, const Input& input, Listing listing) {
  if (input.example > 0) return {};
  const Type& type = subject.arguments();
  if (NeedsRemarks(type)) {
    if (auto narration = AskChild(subject, input, listing))
      return *std::move(narration);
  }
  const Value value = subject.Decode(input);
  return {List(listing, subject.test(), type, value, nullptr),
          Encode(type, value)};
}

void NarrateIfAsked(Subject& subject) {
  const int descriptor = TakeRestartValue(kSheetVariable);
  if (descriptor < 0) return;
  const auto memory = SharedMemory::Attach(descriptor);
  if (!memory.ok()) _exit(1);
  Tell(subject, *static_cast<Sheet*>(memory->data()));
}

}  // namespace cerebro::gtest
