#include "engine/gtest/subject.h"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "engine/base/log.h"
#include "engine/base/text.h"
#include "engine/driver/worker_main.h"
#include "engine/gtest/argument_format.h"
#include "engine/gtest/encoding.h"
#include "engine/gtest/literals.h"
#include "engine/gtest/tokens.h"
#include "sancov-hooks/modules.h"

namespace cerebro::gtest {
namespace {

// Shared with child processes.
struct AssertionRecord {
  std::atomic<bool> is_set;
  int line;
  char file[4096];
  char message[60000];
};

// The engine's callbacks carry no context.
const Subject* current;
AssertionRecord* record;
bool is_intercepting;
std::atomic<bool> is_skipped;

}  // namespace

Subject::Subject(const internal::FuzzTest& test, void* fixture,
                 const internal::Framework& framework)
    : test_(test),
      fixture_(fixture),
      framework_(framework),
      types_(test.shape()) {
  void* memory = mmap(nullptr, sizeof(AssertionRecord), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) abort();
  record = static_cast<AssertionRecord*>(memory);
  current = this;
}

Subject::~Subject() {
  munmap(record, sizeof(AssertionRecord));
  current = nullptr;
}

absl::StatusOr<std::vector<std::string>> Subject::Examples() const {
  std::vector<std::string> inputs;
  for (const Value& example : ReadExamples(arguments(), test_.examples)) {
    inputs.push_back(Encode(arguments(), example));
    if (Decode(arguments(), inputs.back()) != example) {
      return absl::InvalidArgumentError(absl::StrCat(
          "example ", inputs.size(), " of ", test_.name,
          " is outside what its parameters allow; change it, or their types:\n",
          Declarations(test_.parameters, arguments(), example)));
    }
  }
  return inputs;
}

std::string Subject::Describe(absl::string_view input) const {
  return ArgumentFormat(arguments(), test_.parameters).Describe(input);
}

bool Subject::RunHere(absl::string_view input) const {
  const TokenRow tokens(arguments(), Decode(arguments(), input));
  return framework_.run_here(&test_, fixture_, tokens.data());
}

std::optional<Assertion> Subject::TakeAssertion() const {
  if (!record->is_set.exchange(false)) return std::nullopt;
  return Assertion{record->file, record->line, record->message};
}

int Subject::Target(const uint8_t* data, size_t size) {
  if (!is_intercepting) current->framework_.intercept_results();
  is_intercepting = true;
  is_skipped.store(false, std::memory_order_relaxed);
  const Type& type = current->arguments();
  const TokenRow tokens(
      type, Decode(type, {reinterpret_cast<const char*>(data), size}));
  current->test_.run(current->fixture_, tokens.data());
  return is_skipped.load(std::memory_order_relaxed) ? -1 : 0;
}

void Subject::RunEngine(std::vector<std::string> arguments) {
  std::vector<char*> pointers = AsArgv(arguments);
  int argc = static_cast<int>(arguments.size());
  char** argv = pointers.data();
  const ArgumentFormat format(current->arguments(), current->test_.parameters);
  RunDriver({&argc, &argv, Target, &format});
}

void RecordAssertion(const char* file, int line, const char* message) {
  if (file == nullptr) file = "unknown file";
  absl::SNPrintF(record->file, sizeof(record->file), "%s", file);
  absl::SNPrintF(record->message, sizeof(record->message), "%s", message);
  record->line = line;
  record->is_set = true;
  Log("%s:%d: Failure\n%s\n", file, line, message);
}

void RecordSkip() { is_skipped = true; }

bool IsInstrumented() { return hooks::ModuleCount() > 0; }

}  // namespace cerebro::gtest
