// A target with no bug passes in every way to run, whatever its habits.

#include "tests/e2e/differential/ways.h"

namespace cerebro::test {
namespace {

// Where its constructors are.
enum Home { kExecutable, kLibrary };

struct Habit {
  std::string name;  // In habits.cc.
  Home home = kExecutable;
  Words sanitizers = {"", "address"};
  int runs = 3000;
  bool suits_libfuzzer = true;
  std::string compiler = {};
};

void PrintTo(const Habit& habit, std::ostream* stream) {
  *stream << AsName(habit.compiler + "_" + habit.name)
          << (habit.home == kLibrary ? "_in_a_library" : "");
}

std::vector<Habit> Habits() {
  const Words both = {"", "address"};
  const std::vector<Habit> table = {
      {"trap_guard", kExecutable, both, 30000},
      {"own_traps", kExecutable, both, 30000},
      {"blocked_signals", kExecutable, both, 30000},
      {"handled_fault"},
      {"caught_exception"},
      {"small_fiber", kExecutable, {""}, 300},
      {"interval_timer"},
      {"interval_timer", kLibrary},
      {"posix_timer"},
      {"posix_timer", kLibrary},
      {"thread"},
      {"thread", kLibrary},
      {"process_number"},
      {"helper_process"},
      {"owned_path"},
      {"owned_path", kLibrary},
      {"scratch_file"},
      {"scratch_file", kLibrary},
      {"scratch_path"},
      {"child_with_default_signals", kExecutable, {""}, 8000},
      {"child_that_exits", kExecutable, both, 500},
      {"child_that_is_killed", kExecutable, both, 500, false},
      {"dlclose", kExecutable, both, 500, false},
      {"dlclose_on_a_thread", kExecutable, both, 30000, false},
      {"sparse_blocks", kExecutable, {"address"}, 10}};
  std::vector<Habit> habits;
  for (const std::string compiler : kCompilers) {
    for (const Habit& it : table) habits.emplace_back(it).compiler = compiler;
  }
  return habits;
}

class HabitTest : public testing::TestWithParam<Habit> {
 protected:
  std::string Library(const std::string& sanitizer, const Words& files,
                      const std::string& text) const {
    return Build({.compiler = GetParam().compiler,
                  .files = files,
                  .text = text,
                  .flags = Join(CoverageFlags(sanitizer),
                                {"-std=c++17", "-w", "-shared", "-fPIC"}),
                  .links_engine = false,
                  .name = "library.so"});
  }

  // Its counters are many, so that the engine is mostly reading them.
  std::string Plugin(const std::string& sanitizer) const {
    return Library(sanitizer, {}, R"(
      #include <stdio.h>
      __attribute__((section("__sancov_cntrs"), used, no_sanitize("address")))
      static char more[1 << 18];
      extern "C" int Plugin(size_t number) { return number % 7 == 3 && sscanf("1", "%*d") == 0; })");
  }

  void ExpectPass(Engine engine, const std::string& sanitizer,
                  const Way& way) const {
    const Habit& habit = GetParam();
    SCOPED_TRACE(way.name + " under '" + sanitizer + "'");
    Words files = {TablePath("habits.cc")};
    if (habit.home == kLibrary) files = {Library(sanitizer, files, "")};
    const Sandbox box;
    box.Fill("corpus", way.seeds);
    const Ended ended = box.Run(
        BuildFor(engine, habit.compiler, sanitizer, files, {"-rdynamic"}),
        Join({"-timeout=20", "-rss_limit_mb=400"},
             engine == Engine::kCerebro ? way.ours : way.theirs),
        {"SYMBOLIZE=1", "HABIT=" + habit.name, "PLUGIN=" + Plugin(sanitizer),
         "ASAN_OPTIONS=quarantine_size_mb=10"});
    EXPECT_TRUE(Ends(ended, 0));
    EXPECT_EQ(box.Artifacts(), Words{});
  }
};

TEST_P(HabitTest, GivesNoFinding) {
  const Habit& habit = GetParam();
  if (!HasProgram(habit.compiler)) GTEST_SKIP() << "it is not installed";
  const std::vector<Way> ways = Ways(habit.runs);
  for (const std::string& sanitizer : habit.sanitizers) {
    if (habit.suits_libfuzzer)
      ExpectPass(Engine::kLibFuzzer, sanitizer, ways[1]);
    for (const Way& way : ways) ExpectPass(Engine::kCerebro, sanitizer, way);
  }
}

INSTANTIATE_TEST_SUITE_P(, HabitTest, testing::ValuesIn(Habits()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cerebro::test
