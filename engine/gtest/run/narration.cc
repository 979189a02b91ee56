#include "engine/gtest/run/narration.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "engine/gtest/values/delivery.h"
#include "engine/gtest/values/encoding.h"
#include "engine/process/shared_memory.h"

namespace cerebro::gtest {
namespace {

constexpr unsigned kMaxSeconds = 10;

struct Sheet {
  struct Text {
    // Returns whether it fits.
    bool Set(const std::string& text) {
      size = text.copy(bytes, sizeof(bytes));
      return size == text.size();
    }

    size_t size;
    char bytes[4 << 20];
  };

  bool is_written;
  Text text;
  Text settled_bytes;
};

[[noreturn]] void Tell(Subject& subject, const Input& input, Listing listing,
                       Sheet& sheet) {
  const int null = open("/dev/null", O_WRONLY);
  dup2(null, STDOUT_FILENO);
  dup2(null, STDERR_FILENO);
  const rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  signal(SIGALRM, SIG_DFL);
  alarm(kMaxSeconds);

  const Type& type = subject.arguments(input.version);
  const auto write = [&](const Remarks& remarks) {
    const Value& value = subject.last_value();
    sheet.text.Set(List(listing, subject.test(), type, value, &remarks));
    sheet.is_written = sheet.settled_bytes.Set(Encode(type, value));
  };
  subject.SetRole(Subject::Role::kNarrator);
  subject.SetListener([&](const internal::Node& values) {
    Delivery::current()->RemarkOn(values).is_called = true;
    write(Delivery::current()->remarks());
    if (subject.test().parameters != nullptr) _exit(0);
  });
  subject.RunForNarration(input);
  if (!sheet.is_written && subject.test().parameters == nullptr) write({});
  _exit(0);
}

}  // namespace

Narration Narrate(Subject& subject, const Input& input, Listing listing) {
  if (input.example > 0) return {};
  const Type& type = subject.arguments(input.version);
  if (NeedsRemarks(type)) {
    const auto memory = SharedMemory::Create(sizeof(Sheet), false);
    fflush(nullptr);
    const pid_t child = memory.ok() ? fork() : -1;
    if (child >= 0) {
      Sheet& sheet = *static_cast<Sheet*>(memory->data());
      if (child == 0) Tell(subject, input, listing, sheet);
      while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
      }
      if (sheet.is_written) {
        return {{sheet.text.bytes, sheet.text.size},
                {sheet.settled_bytes.bytes, sheet.settled_bytes.size}};
      }
    }
  }
  const Value value = Decode(type, input.body());
  return {List(listing, subject.test(), type, value, nullptr),
          Encode(type, value)};
}

}  // namespace cerebro::gtest
