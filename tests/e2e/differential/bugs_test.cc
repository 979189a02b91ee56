// Each bug that libFuzzer reports in some way to run is reported in that way,
// and in all ways if libFuzzer reports it for a file.

#include "gmock/gmock.h"
#include "tests/e2e/differential/ways.h"

namespace cerebro::test {
namespace {

struct Bug {
  std::string sanitizer;
  std::string name;  // In bugs.cc.
  std::string text;  // Of its report.
  std::vector<size_t> sizes = {32};
  std::string compiler = {};
};

void PrintTo(const Bug& bug, std::ostream* stream) {
  *stream << AsName(bug.compiler + "_" + bug.sanitizer + "_" + bug.name);
}

std::vector<Bug> Bugs() {
  const std::vector<size_t> all = {1,       100,       5000,      150'000,
                                   600'000, 4'000'000, 9'000'000, 100'000'000};
  const std::vector<size_t> mapped = {150'000, 4'000'000, 100'000'000};
  const std::string leak = "detected memory leaks";
  const std::string unwritten = "use-of-uninitialized-value";
  const std::vector<Bug> table = {
      {"address", "heap_overflow", "heap-buffer-overflow", all},
      {"address", "heap_underflow", "heap-buffer-overflow", {1, 4'000'000}},
      {"address", "input_overflow", "heap-buffer-overflow"},
      {"address", "unterminated_string", "heap-buffer-overflow"},
      {"address", "use_after_free", "heap-use-after-free", all},
      {"address", "use_after_realloc", "heap-use-after-free", {1, 4'000'000}},
      {"address", "double_free", "double-free", {1, 4'000'000}},
      {"address", "invalid_free", "not malloc()-ed"},
      {"address", "mismatched_free", "alloc-dealloc-mismatch"},
      {"address", "wrong_size_in_delete", "new-delete-type-mismatch"},
      {"address", "overlapping_copy", "memcpy-param-overlap"},
      {"address", "overlapping_heap_copy", "memcpy-param-overlap"},
      {"address", "copy_overflow", "heap-buffer-overflow", {13, 5000}},
      {"address", "move_overread", "heap-buffer-overflow", {64}},
      {"address", "fill_overflow", "heap-buffer-overflow", {999}},
      {"address", "compare_overread", "heap-buffer-overflow", {5}},
      {"address", "bounded_compare_overread", "heap-buffer-overflow", {5}},
      {"address", "aligned_overflow", "heap-buffer-overflow"},
      {"address", "array_overflow", "heap-buffer-overflow"},
      {"address", "realloc_after_free", "double-free"},
      {"address", "negative_size", "negative-size-param"},
      {"address", "calloc_overflow", "calloc-overflow"},
      {"address", "bad_alignment", "invalid-aligned-alloc-alignment"},
      {"address", "stack_overflow", "stack-buffer-overflow"},
      {"address", "stack_underflow", "stack-buffer-underflow"},
      {"address", "alloca_overflow", "dynamic-stack-buffer-overflow"},
      {"address", "use_after_scope", "stack-use-after-scope"},
      {"address", "use_after_return", "stack-use-after-return"},
      {"address", "global_overflow", "global-buffer-overflow"},
      {"address", "use_after_poison", "use-after-poison"},
      {"address", "container_overflow", "container-overflow"},
      {"address", "null_pointer", "SEGV"},
      {"address", "division_by_zero", "FPE"},
      {"address", "recursion", "stack-overflow"},
      {"address", "failed_check", "deadly signal"},
      {"address", "leak", leak, all},
      {"address", "leaked_cycle", leak},
      {"leak", "leak", leak, {1, 4'000'000, 100'000'000}},
      {"memory",
       "unwritten_heap",
       unwritten,
       {1, 5000, 4'000'000, 100'000'000}},
      {"memory", "unwritten_stack", unwritten},
      {"memory", "unwritten_argument", unwritten},
      {"memory", "unwritten_after_free", unwritten},
      {"thread", "global_race", "data race"},
      {"thread", "heap_race", "data race", {1, 4'000'000}},
      {"thread", "racing_free", "heap-use-after-free"},
      {"thread", "lock_order", "lock-order-inversion"},
      {"thread", "stray_unlock", "unlock of an unlocked mutex"},
      {"thread", "destroyed_lock", "destroy of a locked mutex"},
      {"undefined", "signed_overflow", "signed integer overflow"},
      {"undefined", "division_by_zero", "division by zero"},
      {"undefined", "wide_shift", "shift exponent"},
      {"undefined", "array_index", "out of bounds"},
      {"undefined", "null_pointer", "null pointer"},
      {"undefined", "misaligned", "misaligned address"},
      {"undefined", "bad_bool", "not a valid value"},
      {"undefined", "bad_enum", "not a valid value"},
      {"undefined", "float_cast", "outside the range"},
      {"undefined", "pointer_overflow", "overflowed"},
      {"undefined", "unreachable", "unreachable program point"},
      {"undefined", "missing_return", "without returning a value"},
      {"undefined", "negative_length", "non-positive value"},
      {"undefined", "null_argument", "declared to never be null"},
      {"undefined", "bad_builtin", "passing zero"},
      {"undefined", "wrong_type", "does not point to an object"},
      {"", "use_after_free", "SEGV", mapped},
      {"", "double_free", "deadly signal"},
      {"", "null_pointer", "SEGV"},
      {"", "recursion", "stack-overflow"},
      {"", "failed_check", "deadly signal"}};
  std::vector<Bug> bugs;
  for (const std::string compiler : kCompilers) {
    for (const Bug& bug : table) bugs.emplace_back(bug).compiler = compiler;
  }
  return bugs;
}

class BugTest : public testing::TestWithParam<Bug> {
 protected:
  Ended Run(const Sandbox& box, Engine engine, const Way& way,
            const Words& more_flags = {}) const {
    const Bug& bug = GetParam();
    box.Fill("corpus", way.seeds);
    Words flags = Join({"-fsized-deallocation"}, more_flags);
    // Clang 22 leaves it out of that group.
    if (bug.sanitizer == "undefined") flags.emplace_back("-fsanitize=vptr");
    Command command =
        box.Fuzzer(BuildFor(engine, bug.compiler, bug.sanitizer,
                            {TablePath("bugs.cc")}, flags),
                   engine == Engine::kCerebro ? way.ours : way.theirs,
                   {"SYMBOLIZE=1", "BUG=" + bug.name, "PLACE=" + place_,
                    "BYTES=" + std::to_string(bytes_)});
    // But for speed, and a check that Clang 14 leaves off, they are the
    // defaults.
    for (const std::string tool : {"L", "M", "UB"})
      command.environment.push_back(tool + "SAN_OPTIONS=symbolize=0");
    command.environment.emplace_back(
        "ASAN_OPTIONS=symbolize=0:detect_stack_use_after_return=1");
    command.environment.emplace_back(
        "TSAN_OPTIONS=symbolize=0:atexit_sleep_ms=0");
    return RunProcess(command);
  }

  bool LibFuzzerReports(const Way& way) const {
    return Run(Sandbox(), Engine::kLibFuzzer, way).Logged(GetParam().text);
  }

  void ExpectReport(const Way& way) const {
    SCOPED_TRACE(way.name + ", " + place_ + ", " + std::to_string(bytes_) +
                 " bytes");
    const Sandbox box;
    const Ended ended = Run(box, Engine::kCerebro, way);
    EXPECT_TRUE(ended.Logged(GetParam().text)) << ended;
    EXPECT_GT(ended.status, 0) << ended;
    // A leak may show only at the exit.
    if (way.saves && box.Artifacts().empty()) {
      const Sandbox theirs;
      Run(theirs, Engine::kLibFuzzer, Ways(0)[1]);
      EXPECT_TRUE(GetParam().name == "leak" &&
                  !theirs.Has("leak-" + Sha1Of("B")))
          << ended;
    }
    for (const std::string& name : box.Artifacts())
      EXPECT_TRUE(box.Read(name).starts_with("B")) << name << ended;
  }

  std::string place_;
  size_t bytes_ = 0;
};

TEST_P(BugTest, IsReportedWhereverLibFuzzerReportsIt) {
  if (!HasProgram(GetParam().compiler)) GTEST_SKIP() << "it is not installed";
  const std::vector<Way> ways = Ways(3000);
  const std::vector<size_t>& sizes = GetParam().sizes;
  for (const size_t bytes : sizes) {
    for (const char* place : {"main", "thread", "child"}) {
      place_ = place;
      bytes_ = bytes;
      if (place_ != "main" && bytes != sizes.front()) continue;
      const bool shows_as_file = LibFuzzerReports(ways[0]);
      ASSERT_TRUE(shows_as_file || place_ != "main")
          << "it is no bug with " << bytes;
      for (const Way& way : ways) {
        if (shows_as_file || (way.name != "fork" && LibFuzzerReports(way)))
          ExpectReport(way);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, BugTest, testing::ValuesIn(Bugs()),
                         testing::PrintToStringParamName());

// The same bugs where no find runs them plainly: the fast heap has to see them.
using UnseenBugTest = BugTest;

std::vector<Bug> AsanBugs() {
  std::vector<Bug> bugs = Bugs();
  // A fast run has no fake stack.
  std::erase_if(bugs, [](const Bug& it) {
    return it.sanitizer != "address" || it.name == "use_after_return" ||
           it.name == "failed_check";
  });
  return bugs;
}

TEST_P(UnseenBugTest, IsSeenAtOnceAndGetsTheReportOfAFile) {
  if (!HasProgram(GetParam().compiler)) GTEST_SKIP() << "it is not installed";
  const auto frames = [](const Ended& ended) {
    return Matches(ended.log, "^ +#[0-9]+ .*\\+(0x[0-9a-f]+)\\)");
  };
  place_ = "main";
  for (const size_t bytes : GetParam().sizes) {
    SCOPED_TRACE(bytes_ = bytes);
    const Ended file =
        Run(Sandbox(), Engine::kCerebro, Ways(0)[1], {"-DUNSEEN"});
    const Sandbox box;
    const Ended ended =
        Run(box, Engine::kCerebro, Ways(20000)[2], {"-DUNSEEN"});
    EXPECT_TRUE(
        Ends(ended, file.status, {"met on the fast heap", GetParam().text}));
    EXPECT_EQ(ended.Logged("it has passed"), file.Logged("it has passed"))
        << ended;
    EXPECT_THAT(frames(file), testing::Not(testing::IsEmpty()));
    // The first frame of a stack that has run out is chance.
    if (GetParam().name != "recursion") {
      EXPECT_EQ(frames(ended), frames(file)) << ended;
    }
    ASSERT_EQ(box.Artifacts().size(), 1) << ended;
    EXPECT_TRUE(box.Read(box.Artifacts()[0]).starts_with("B"));
  }
}

INSTANTIATE_TEST_SUITE_P(, UnseenBugTest, testing::ValuesIn(AsanBugs()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cerebro::test
