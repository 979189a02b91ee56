// What each flag does to a fuzzing run.

#include <algorithm>
#include <cctype>
#include <csignal>
#include <filesystem>
#include <set>

#include "tests/e2e/fixture.h"

namespace cerebro::test {
namespace {

class FlagsTest : public FuzzerTest {
 protected:
  // The inputs that the main harness is given, in order.
  Words Inputs(const Words& arguments, const Words& environment = {}) {
    const Ended run = Run(Target(), arguments, Join(environment, {"TRACE=1"}));
    EXPECT_TRUE(Ends(run, 0));
    Words inputs;
    for (const std::string& line : Lines(run.out)) {
      std::string& input = inputs.emplace_back();
      for (size_t i = 0; i < line.size(); i += 2) {
        input += static_cast<char>(std::stoi(line.substr(i, 2), nullptr, 16));
      }
    }
    return inputs;
  }

  static size_t Longest(const Words& inputs) {
    size_t longest = 0;
    for (const std::string& input : inputs) {
      longest = std::max(longest, input.size());
    }
    return longest;
  }

  static bool AnyHolds(const Words& inputs, const std::string& text) {
    return std::any_of(inputs.begin(), inputs.end(), [&](const auto& input) {
      return input.find(text) != std::string::npos;
    });
  }
};

TEST_F(FlagsTest, ManualListsExactlyTheFlagsAndDefaultsOfTheHelp) {
  const std::string help = Run(Target(), {"-help=1"}).log;
  const std::string manual = ReadWholeFile(SourcePath("docs/flags.md"));
  EXPECT_EQ(Matches(help, "^Cerebro ([0-9]+\\.[0-9]+\\.[0-9]+)$").size(), 1u);
  const size_t split = help.find("with no effect");
  std::set<std::string> in_help;
  for (const std::string& row :
       Matches(help.substr(0, split), "^ ([a-z_0-9]+ .*)")) {
    // The default has a column of its own, and may be empty.
    in_help.insert(Matches(row, "^[^ ]+")[0] + "=" +
                   Matches(row.substr(26), "^[^ ]*")[0]);
  }
  const Words rows = Matches(manual, "^\\| `-([a-z_0-9]+=[^`]*)` \\|");
  EXPECT_GT(in_help.size(), 60u);
  EXPECT_EQ(in_help, std::set<std::string>(rows.begin(), rows.end()));

  const Words idle = Matches(help.substr(split), "^ ([a-z_]+)$");
  ASSERT_GT(idle.size(), 20u);
  for (const std::string& name : idle) {
    EXPECT_NE(manual.find("`" + name + "`"), std::string::npos) << name;
    EXPECT_TRUE(Ends(Run(Target(), {"-" + name + "=1", "-runs=2"}), 0,
                     {name + " has no effect"}));
  }
}

TEST_F(FlagsTest, BadValuesAreRefusedByName) {
  for (const char* flag :
       {"-runs=1e6", "-runs=", "-timeout=2.5", "-rss_limit_mb=2G",
        "-max_len=-1", "-max_len=2000000000", "-seed=4294967296",
        "-runs=99999999999999999999", "-close_fd_mask=4", "-schedule=best",
        "-score_factor=0", "-error_exitcode=256"}) {
    EXPECT_TRUE(Ends(Run(Target(), {flag}), kMistakeExit,
                     {std::string("ERROR: ") + flag + ": expected"}));
  }
}

TEST_F(FlagsTest, LastFlagWinsWhereverItStands) {
  EXPECT_TRUE(
      Ends(Run(Target(), {"-runs=9", "corpus", "--", "--runs=3", "-runs=5"}), 0,
           {"Done 5 runs", "write -runs=3"}));
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=5", "-ignore_remaining_args=1",
                                  "-runs=bad", "missing"}),
                   0, {"Done 5 runs"}));
}

TEST_F(FlagsTest, PickedSeedRepeatsTheRun) {
  const Ended first = Run(Target(), {"-seed=0", "-runs=500"}, {"TRACE=1"});
  const Words seed = Matches(first.log, "^INFO: Seed: ([1-9][0-9]*)");
  ASSERT_EQ(seed.size(), 1u);
  EXPECT_EQ(Run(Target(), {"-seed=" + seed[0], "-runs=500"}, {"TRACE=1"}).out,
            first.out);
}

TEST_F(FlagsTest, RunsAreCountedExactly) {
  EXPECT_EQ(Inputs({"-runs=0"}), (Words{"", "\n"}));
  for (size_t runs : {2, 3, 4, 5, 17, 100, 1234}) {
    EXPECT_EQ(Inputs({"-runs=" + std::to_string(runs)}).size(), runs);
  }
}

TEST_F(FlagsTest, SeedsAreFoundInFoldersAndLinksAndLeftAlone) {
  Write("corpus/.dot", "1");
  Write("corpus/deep/er/file", "22");
  Write("corpus/.git/skipped", "x");
  Write("corpus/empty", "");
  std::filesystem::create_symlink(Write("outside", "333"), Path("corpus/link"));
  std::filesystem::create_symlink("..", Path("corpus/deep/loop"));
  Write("more/seed", "aaaa");
  EXPECT_EQ(Inputs({"-runs=0", "corpus", "more"}),
            (Words{"", "1", "22", "333", "aaaa"}));

  MakeDir("out");
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=20000", "out", "more"}), 0));
  EXPECT_EQ(Contents("more"), Words{"aaaa"});
  EXPECT_GE(List("out").size(), 3u);
  EXPECT_TRUE(IsWhole("out"));
}

TEST_F(FlagsTest, LimitsOfSizeAndDepthAreRefusedAtOnce) {
  std::filesystem::resize_file(Write("corpus/huge", ""), (1 << 30) + 1);
  EXPECT_TRUE(Ends(Run(Target(), {"corpus"}), kMistakeExit,
                   {"larger than the limit of 1024 MiB", "-max_len"}));
  EXPECT_TRUE(Ends(Run(Target(), {"-max_len=9", "-runs=0", "corpus"}), 0));
  EXPECT_TRUE(Ends(Run(Target(), {"-dict=corpus/huge"}), kMistakeExit,
                   {"larger than the limit of 64 MiB"}));
  std::string deep = "deep";
  for (int i = 0; i <= 200; ++i) deep += "/d";
  MakeDir(deep);
  EXPECT_TRUE(
      Ends(Run(Target(), {"deep"}), kMistakeExit, {"more than 200 deep"}));
}

TEST_F(FlagsTest, MaxLenCutsSeedsReplaysAndMutants) {
  Fill("corpus", {"0123456789"});
  EXPECT_EQ(Inputs({"-max_len=3", "corpus/1000"}), Words{"012"});
  EXPECT_EQ(Inputs({"-runs=2", "corpus/1000"}), Words(2, "0123456789"));
  const Words inputs = Inputs({"-max_len=5", "-runs=5000", "corpus"});
  EXPECT_EQ(inputs.at(1), "01234");
  EXPECT_EQ(Longest(inputs), 5u);
  EXPECT_TRUE(
      Ends(Run(Compares(), {"-max_len=15", "-runs=20000"}, {"PUZZLE=w"}), 0));
}

TEST_F(FlagsTest, LenControlHoldsLengthBack) {
  EXPECT_LT(Longest(Inputs({"-len_control=100000", "-runs=3000"})), 9u);
  EXPECT_GT(Longest(Inputs({"-len_control=0", "-runs=3000"})), 20u);
}

TEST_F(FlagsTest, SeedInputsTakesAListOrAFileAsPeopleSaveIt) {
  Write("one", "1");
  Write("t w o", "22");
  Write("a,b", "333");
  const Words both = {"", "1", "22"};
  EXPECT_EQ(Inputs({"-runs=0", "-seed_inputs=one,t w o"}), both);
  for (const char* list :
       {"one,t w o", "\xEF\xBB\xBFone\r\n\r\nt w o\r\n", "one, t w o,\n",
        "\"one\"\n\"t w o\"\n", "one;t w o", "one\tt w o"}) {
    Write("list", list);
    EXPECT_EQ(Inputs({"-runs=0", "-seed_inputs=@list"}), both) << list;
  }
  Write("list", "one\na,b\n");
  EXPECT_EQ(Inputs({"-runs=0", "-seed_inputs=@list"}), (Words{"", "1", "333"}));
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=0", "-seed_inputs=one,gone"}), 0,
                   {"skipping 'gone'", "files: 1 "}));
  EXPECT_TRUE(Ends(Run(Target(), {"-seed_inputs=@gone"}), kMistakeExit,
                   {"cannot read 'gone'"}));
}

TEST_F(FlagsTest, KeepSeedKeepsWhatAddsNothing) {
  Fill("corpus", {"a", "aa", "aaa"});
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=0", "corpus"}), 0, {"corp: 1/1b"}));
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=0", "-keep_seed=1", "corpus"}), 0,
                   {"corp: 3/6b"}));
}

TEST_F(FlagsTest, ReduceInputsShrinksInMemoryButNeverTouchesASeed) {
  const std::string seed = "abcdefgh" + std::string(100, '-');
  Fill("corpus", {seed});
  const Ended kept =
      Run(Target(), {"-runs=5000", "-reduce_inputs=0", "corpus"});
  EXPECT_TRUE(Ends(kept, 0, {"corp: 1/108b lim"}));
  EXPECT_FALSE(kept.Logged("REDUCE"));
  EXPECT_TRUE(Ends(Run(Target(), {"-runs=5000", "corpus"}), 0, {"REDUCE"}));
  EXPECT_EQ(Read("corpus/1000"), seed);
}

TEST_F(FlagsTest, DictionaryAsPeopleSaveItReachesTheTarget) {
  const std::string long_word(300, 'q');
  Write("words", "\xEF\xBB\xBF# title\r\n\r\nk@1=\"tab\\there\"  # why\r\n\"" +
                     long_word + "\"\r\n\"\\101\\x42\xC3\xA9\"");
  const Words inputs = Inputs({"-dict=words", "-runs=5000"});
  EXPECT_TRUE(AnyHolds(inputs, "tab\there"));
  EXPECT_TRUE(AnyHolds(inputs, long_word));
  EXPECT_TRUE(AnyHolds(inputs, "AB\xC3\xA9"));
}

TEST_F(FlagsTest, OnlyAsciiHoldsForEveryStage) {
  Write("words", "\"\\xFF\\x00\"\n");
  for (const std::string& input : Inputs(
           {"-only_ascii=1", "-dict=words", "-runs=10000"}, {"ON_BUG=count"})) {
    for (unsigned char c : input) ASSERT_TRUE(isprint(c) || isspace(c)) << +c;
  }
  EXPECT_TRUE(
      Ends(Run(Compares(), {"-only_ascii=1", "-runs=20000"}, {"PUZZLE=n"}), 0));
}

TEST_F(FlagsTest, CrossOverJoinsSeeds) {
  Fill("seeds", {"aIJKLMNOP", "bQRSTUVWX"});
  const auto joins = [&](const char* flag) {
    const Words inputs =
        Inputs({flag, "-keep_seed=1", "-runs=5000", "-seed_inputs=seeds"});
    return std::any_of(inputs.begin(), inputs.end(), [](const auto& input) {
      return AnyHolds({input}, "JKLM") && AnyHolds({input}, "RSTU");
    });
  };
  EXPECT_TRUE(joins("-cross_over=1"));
  EXPECT_FALSE(joins("-cross_over=0"));
}

TEST_F(FlagsTest, MutateDepthBoundsTheEditsInARow) {
  const auto stacks = [&](const Words& flags) {
    return Matches(
        Run(Target(), Join(flags, {"-runs=2000", "-use_cmp=0"}), {"WIDE=1"})
            .log,
        "NEW .* MS: ([2-9]|1[0-9]) ");
  };
  EXPECT_NE(stacks({}), Words{});
  EXPECT_EQ(stacks({"-mutate_depth=1"}), Words{});
}

TEST_F(FlagsTest, UseCountersTellsHitCountsApart) {
  Fill("corpus", {"1234", std::string(40, 'x')});
  EXPECT_TRUE(Ends(Run(Compares(), {"-runs=0", "corpus"}, {"PUZZLE=l"}), 0,
                   {"corp: 2/"}));
  EXPECT_TRUE(Ends(
      Run(Compares(), {"-runs=0", "-use_counters=0", "corpus"}, {"PUZZLE=l"}),
      0, {"corp: 1/"}));
}

TEST_F(FlagsTest, CompareFlagsDecideWhatIsSolved) {
  const auto status = [&](const char* puzzle, const Words& flags) {
    return Run(Compares(),
               Join({"-runs=100000", "-len_control=0", "-max_len=32"}, flags),
               {puzzle})
        .status;
  };
  EXPECT_EQ(status("PUZZLE=n", {}), kCrashExit);
  EXPECT_EQ(status("PUZZLE=n", {"-patch_hooks=0"}), kCrashExit);
  EXPECT_EQ(status("PUZZLE=n", {"-use_cmp=0"}), 0);
  EXPECT_EQ(status("PUZZLE=n",
                   {"-use_cmp=0", "-use_value_profile=1", "-runs=5000000"}),
            kCrashExit);
  EXPECT_EQ(status("PUZZLE=secret-word", {}), kCrashExit);
  EXPECT_EQ(status("PUZZLE=secret-word", {"-use_memmem=0"}), 0);
}

TEST_F(FlagsTest, StringComparesAreSolvedWithAnyRuntime) {
  for (const char* sanitizer : {kBare, "", "address", "undefined", "memory"}) {
    const Ended run = Run(Compares(sanitizer), {"-runs=200000"}, {"PUZZLE=w"});
    EXPECT_TRUE(Saved(run, "crash", "sixteen-byte-key")) << sanitizer;
  }
}

TEST_F(FlagsTest, EveryScheduleFindsTheBug) {
  for (const std::string name : {"base", "moo", "potential", "paper"}) {
    EXPECT_TRUE(
        Ends(Run(Target(),
                 {"-schedule=" + name, "-score_factor=0.5", "-runs=500000"},
                 {"ON_BUG=abort"}),
             kCrashExit))
        << name;
  }
}

TEST_F(FlagsTest, ReloadPicksUpNewFiles) {
  Process deaf(Fuzzer(Target(), {"-reload=0", "corpus"}));
  Process listening(Fuzzer(Target(), {"corpus"}));
  ASSERT_TRUE(deaf.WaitForLog("INITED") && listening.WaitForLog("INITED"));
  std::filesystem::rename(Write("new", "do:abort"), Path("corpus/new"));
  EXPECT_TRUE(Saved(listening.Wait(), "crash", "do:abort"));
  deaf.Signal(SIGUSR1);
  EXPECT_TRUE(Ends(deaf.Wait(), 0));
}

TEST_F(FlagsTest, StopFileMustNotBeEmpty) {
  Write("stop", "");
  EXPECT_TRUE(Ends(Run(Target(), {"-stop_file=stop", "-runs=200000"}), 0,
                   {"Done 200000 runs"}));
  Process fuzzer(Fuzzer(Target(), {"-stop_file=stop"}));
  ASSERT_TRUE(fuzzer.WaitForLog("INITED"));
  Write("stop", "now");
  EXPECT_TRUE(Ends(fuzzer.Wait(), 0, {"DONE"}));
}

TEST_F(FlagsTest, APlateauEndsTheRun) {
  EXPECT_TRUE(Ends(Run(Target(), {"-stop_on_plateau=1", "-max_len=2"}), 0,
                   {"nothing new for 1 s", "DONE"}));
}

TEST_F(FlagsTest, SlowUnitIsSavedAndTheRunGoesOn) {
  Fill("corpus", {"do:nap,nap"});
  const Ended run =
      Run(Target(), {"-report_slow_units=1", "-timeout=0", "-runs=0",
                     "-print_final_stats=1", "corpus"});
  EXPECT_TRUE(Ends(run, 0, {"Done 2 runs"}));
  EXPECT_TRUE(Saved(run, "slow-unit", "do:nap"));
  EXPECT_GE(LastNumber(run.log, "slowest_unit_time_sec: +([0-9]+)"), 1);
}

TEST_F(FlagsTest, MemoryAndLeakChecksCanBeTurnedOff) {
  Write("big", "do:big_malloc");
  EXPECT_TRUE(Ends(Run(Target(), {"-rss_limit_mb=100", "big"}), kOomExit));
  EXPECT_TRUE(Ends(
      Run(Target(), {"-rss_limit_mb=100", "-malloc_limit_mb=400", "big"}), 0));
  EXPECT_TRUE(Ends(Run(Target(), {"-rss_limit_mb=0", "big"}), 0));
  EXPECT_TRUE(Ends(Run(Target("address"),
                       {"-detect_leaks=0", "-malloc_limit_mb=100", "big"}),
                   kOomExit));
  Fill("corpus", {"do:leak"});
  EXPECT_TRUE(
      Ends(Run(Target("address"), {"-detect_leaks=0", "-runs=0",
                                   "-purge_allocator_interval=-1", "corpus"}),
           kSanitizerExit, {"Done 2 runs"}));
  EXPECT_EQ(Artifacts(), Words{});
}

TEST_F(FlagsTest, CreateMissingDirsMakesTheCorpusAndArtifactFolders) {
  const Ended run = Run(Target(),
                        {"-create_missing_dirs=1", "-artifact_prefix=x/y/z-",
                         "-runs=1000000", "new/corpus"},
                        {"ON_BUG=abort"});
  EXPECT_TRUE(Saved(run, "x/y/z-crash", "BUG"));
  EXPECT_NE(List("new/corpus"), Words{});
}

TEST_F(FlagsTest, CloseFdMaskMutesOnlyTheTarget) {
  Write("input", "do:talk,overread");
  for (int mask = 0; mask < 4; ++mask) {
    const Ended run = Run(Target("address"),
                          {"-close_fd_mask=" + std::to_string(mask), "input"});
    EXPECT_TRUE(Ends(run, kSanitizerExit, {"Running: ", "buffer-overflow"}));
    EXPECT_EQ(run.out.empty(), (mask & 1) != 0);
    EXPECT_EQ(run.Logged("said on stderr"), (mask & 2) == 0);
  }
}

TEST_F(FlagsTest, CrashSignalThatIsLeftAloneKillsButTheInputIsSaved) {
  const struct {
    std::string flag, action;
    int signal;
  } cases[] = {{"segv", "segv", SIGSEGV},    {"bus", "bus", SIGBUS},
               {"abrt", "abort", SIGABRT},   {"ill", "trap", SIGILL},
               {"fpe", "fpe", SIGFPE},       {"trap", "breakpoint", SIGTRAP},
               {"xfsz", "big_file", SIGXFSZ}};
  for (const auto& [flag, action, signal] : cases) {
    Fill("corpus", {"do:" + action});
    EXPECT_TRUE(Ends(Run(Target(kBare), {"corpus"}), kCrashExit)) << flag;
    const Ended run = Run(Target(kBare), {"-handle_" + flag + "=0", "corpus"});
    EXPECT_TRUE(Ends(run, -signal));
    EXPECT_TRUE(Saved(run, "crash", "do:" + action));
  }
}

TEST_F(FlagsTest, StopSignalThatIsLeftAloneKillsWithNoFinding) {
  for (const auto& [flag, signal] : {std::pair{"-handle_int=0", SIGINT},
                                     {"-handle_term=0", SIGTERM},
                                     {"-handle_usr1=0", SIGUSR1},
                                     {"-handle_usr2=0", SIGUSR2}}) {
    Process fuzzer(Fuzzer(Target(), {flag}));
    ASSERT_TRUE(fuzzer.WaitForLog("INITED"));
    fuzzer.Signal(signal);
    EXPECT_TRUE(Ends(fuzzer.Wait(), -signal));
    EXPECT_EQ(Artifacts(), Words{});
  }
}

TEST_F(FlagsTest, PrintCoverageListsFunctionsWhenFuzzingAndInReplay) {
  Fill("corpus", {"ab"});
  for (const char* path : {"corpus", "corpus/1000"}) {
    const Ended run =
        Run(Target(), {"-print_coverage=1", "-runs=0", path}, {"SYMBOLIZE=1"});
    EXPECT_EQ(Matches(run.log,
                      "^COVERED_FUNC: hits: 1 edges: 1/1 (letter_.) "
                      ".*target\\.c:[0-9]+$"),
              (Words{"letter_a", "letter_b"}))
        << run;
    EXPECT_TRUE(run.Logged("UNCOVERED_FUNC: hits: 0 edges: 0/1 letter_c "));
  }
}

TEST_F(FlagsTest, PrintPcsAndFuncsNameWhatIsNew) {
  const Ended run =
      Run(Target(), {"-print_pcs=1", "-print_funcs=9", "-runs=50000"},
          {"SYMBOLIZE=1"});
  EXPECT_EQ(Matches(run.log, "NEW_PC: 0x.* in letter_. .*target.c:").size(), 8u)
      << run;
  EXPECT_EQ(Matches(run.log, "NEW_FUNC.* in letter_. .*target.c:").size(), 8u);
  EXPECT_FALSE(
      Run(Target(), {"-print_funcs=0", "-runs=5000"}).Logged("NEW_FUNC"));
}

TEST_F(FlagsTest, ExitOnFlagsEndAnEndlessRun) {
  EXPECT_TRUE(
      Ends(Run(Target(), {"-exit_on_src_pos=letter_g"}, {"SYMBOLIZE=1"}), 0,
           {"found line matching 'letter_g'"}));
  Fill("corpus", {"abc"});
  EXPECT_TRUE(Ends(Run(Target(), {"-exit_on_item=" + Sha1Of("abc"), "corpus"}),
                   0, {"found item with checksum"}));
}

TEST_F(FlagsTest, RecommendedDictionaryCanBeLoaded) {
  const Ended run = Run(Compares(), {"-runs=100000"}, {"PUZZLE=grammar"});
  const size_t begin = run.log.find("###### Recommended dictionary");
  const size_t end = run.log.find("###### End of recommended dictionary");
  ASSERT_LT(begin, end) << run;
  Write("words", run.log.substr(begin, end - begin));
  EXPECT_NE(Matches(Read("words"), "^\"(HEADER|trailer)\" # Uses: "), Words{});
  EXPECT_GE(LastNumber(Run(Target(), {"-dict=words", "-runs=0"}).log,
                       "^Dictionary: ([0-9]+)"),
            1);
}

}  // namespace
}  // namespace cerebro::test
