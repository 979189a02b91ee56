#include "engine/gtest/run/death_tests.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "engine/base/files.h"
#include "engine/base/sanitizer.h"
#include "engine/exec/runtime_patches.h"
#include "engine/process/children.h"

namespace cerebro::gtest {
namespace {

int (*count_death_tests)();
int death_tests_seen;
bool is_death_test;

// GoogleTest counts a death test just before it forks.
void BeforeFork() {
  const int count = count_death_tests();
  is_death_test = std::exchange(death_tests_seen, count) != count;
}

void InChild() {
  if (!is_death_test) return;
  for (const int number : kCrashSignals) signal(number, SIG_DFL);
  CallIfLinked(__sanitizer_set_death_callback, nullptr);
  TapSanitizerOutput([](absl::string_view) {});
}

}  // namespace

void AllowDeathTests(const internal::Framework& framework) {
  count_death_tests = framework.count_death_tests;
  death_tests_seen = count_death_tests();
  pthread_atfork(BeforeFork, nullptr, InChild);
}

// An L tells the parent that the child has lived, and it then shows this text.
void RefuseDeathTest(int pipe) {
  WriteAll(STDERR_FILENO,
           "A fuzz test cannot have a death test in the threadsafe style; do "
           "not set death_test_style in its body.\n");
  WriteAll(pipe, "L");
  _exit(1);
}

}  // namespace cerebro::gtest
