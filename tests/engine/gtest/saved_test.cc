// Saved inputs, settings, and the command line of a program with fuzz tests.

#include <csignal>

#include "absl/strings/str_replace.h"
#include "engine/gtest/data/signature.h"
#include "gmock/gmock.h"
#include "tests/engine/gtest/program_fixture.h"

namespace cerebro::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string& Port8080() {
  static const std::string kBytes("\x90\x1F\0\0", 4);
  return kBytes;
}

class SavedTest : public ProgramFixture {
 protected:
  SavedTest() {
    program_ = BuildFuzzTests(
        {.compiler = "clang++-19", .files = {ProgramPath("saved_tests.cc")}});
  }

  // Each is harness.cc of a program named tests, as one file would be over
  // time.
  void Rewrite(const std::string& name, const std::string& parameters) {
    program_ = BuildFuzzTests(
        {.compiler = "clang++-19",
         .text = "#include <cerebro/fuzz_test.h>\nCEREBRO_FUZZ_TEST(Port, " +
                 name + ", " + parameters +
                 ") { EXPECT_FALSE(!getenv(\"FIXED\") && port == 8080); }\n"});
  }
  Ended Replay(const Words& environment = {}) const {
    Words all = environment;
    all.emplace_back("CEREBRO_FUZZ_RUNS=0");
    return Run({}, all);
  }
};

TEST_F(SavedTest, AFindingThatHasLostItsMeaningFailsItsTest) {
  Rewrite("IsAllowed", "int port");
  ASSERT_EQ(Fuzz("Port.IsAllowed").status, 77);
  Rewrite("IsAllowed", "bool, int port");
  const Ended changed = Replay({"FIXED=1"});
  EXPECT_EQ(changed.status, 1);
  EXPECT_THAT(changed.out, HasSubstr("It held:\n\n  int port = 8080;\n"));
  Rewrite("IsAllowed", "const int64_t& port");
  EXPECT_EQ(Replay({"FIXED=1"}).status, 0);
  EXPECT_THAT(Replay().out, HasSubstr("That is saved in"));
}

TEST_F(SavedTest, ARenameFailsUntilTheFolderFollows) {
  Rewrite("IsAllowed", "int port");
  ASSERT_EQ(Fuzz("Port.IsAllowed").status, 77);
  Rewrite("NewName", "int port");
  const Ended renamed = Replay({"FIXED=1"});
  EXPECT_EQ(renamed.status, 1);
  EXPECT_THAT(renamed.out, HasSubstr("data/Port.IsAllowed. If their test was"));
  std::filesystem::rename(dir_.Path("data/Port.IsAllowed"),
                          dir_.Path("data/Port.NewName"));
  EXPECT_EQ(Replay({"FIXED=1"}).status, 0);
  EXPECT_THAT(Replay().out, HasSubstr("port = 8080;"));
}

TEST_F(SavedTest, AnotherProgramsFindingsAreNoOrphans) {
  dir_.Write("data/Other.Test/findings-v1/crash-1", "x");
  dir_.Write("data/Port.Other/findings-v1/crash-1", "x");
  dir_.Write("data/Port.Other/signatures/crash-1.txt",
             gtest::Signature{"other", "other.cc", "int", "(1)", ""}.Format());
  dir_.Write("data/Port.IsClosed/findings-v1/crash-1", "x");
  EXPECT_EQ(Replay({"FIXED=1"}).log, "");
  dir_.Write("data/Port.Unsigned/findings-v1/crash-1", "x");
  const Ended ended = Replay({"FIXED=1"});
  EXPECT_EQ(ended.status, 0);
  EXPECT_TRUE(ended.Logged("WARNING: no fuzz test of this program")) << ended;
}

TEST_F(SavedTest, AFindingWithNoSignatureLoadsAndGetsOne) {
  dir_.Write("data/Port.IsAllowed/findings-v1/crash-old", Port8080());
  EXPECT_THAT(Replay().out, HasSubstr("port = 8080;"));
  Run({"--fuzz=Port.IsAllowed", "-runs=0"}, {"FIXED=1"});
  const std::string path = "data/Port.IsAllowed/signatures/crash-old.txt";
  const std::string text = dir_.Read(path);
  EXPECT_EQ(text,
            "cerebro-signature 1\nprogram: tests\nsource: saved_tests.cc\n"
            "parameters: int port\nvalues: (8080)\n\n  int port = 8080;\n");

  dir_.Write(path,
             "\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", " \r\n\r\n"}}));
  EXPECT_EQ(Replay({"FIXED=1"}).status, 0);
  dir_.Write(path, "<<<<<<< ours\n" + text);
  EXPECT_THAT(Replay({"FIXED=1"}).out, HasSubstr("crash-old.txt' is damaged"));
  dir_.Write(path, "cerebro-signature 2\n");
  EXPECT_THAT(Replay({"FIXED=1"}).out, HasSubstr("upgrade Cerebro"));
}

TEST(SignatureTest, ParametersMayBeRenamedButNotSwapped) {
  const gtest::Signature old = {"", "", "int width, int height", "(1,2)", ""};
  EXPECT_TRUE(old.StillHolds({"", "", "long w, const int& h", "(1,2)", ""}));
  EXPECT_FALSE(old.StillHolds({"", "", "int height, int width", "(1,2)", ""}));
}

// In version 1 the byte 3 is the first enumerator, and now it is two flags.
TEST_F(SavedTest, InputsOfVersion1KeepTheirValuesBesideThoseOfVersion2) {
  const std::string old = dir_.Write("data/Mode.IsKnown/corpus-v1/a", "\x03");
  EXPECT_THAT(Replay().out, HasSubstr("access = sample::Access::kRead;"));
  const Ended shown = Run({"--fuzz=Mode.IsKnown", old});
  EXPECT_EQ(shown.status, 77);
  EXPECT_TRUE(shown.Logged("access = sample::Access::kRead;")) << shown;
  EXPECT_EQ(Run({"--fuzz=Mode.IsKnown", "-regress=1"}).status, 77);

  Run({"--fuzz=Mode.IsKnown", "-runs=0"}, {"FIXED=1"});
  EXPECT_THAT(dir_.Contents("data/Mode.IsKnown/corpus-v2"),
              testing::Contains("\x01"));
  EXPECT_THAT(dir_.Contents("data/Mode.IsKnown/corpus-v1"),
              ElementsAre("\x03"));
}

TEST_F(SavedTest, SeedsAndWordsOfOneTestAreUsed) {
  EXPECT_THAT(Test("Set.FromSeeds").out,
              HasSubstr("text = \"seed one\";\n  int level = 9;"));
  EXPECT_EQ(Fuzz("Set.FromSeeds").status, 77);
  EXPECT_THAT(dir_.List(ProgramPath("seeds")), ElementsAre("one"));
  EXPECT_THAT(Fuzz("Set.FromWords").out, HasSubstr("second = \"from-code\";"));
}

TEST_F(SavedTest, SettingsOfOneTestGiveWayToTheEnvironment) {
  EXPECT_THAT(Test("Set.IsBrief").out, HasSubstr(" 700 inputs ran"));
  EXPECT_THAT(Test("Set.IsBrief", {"CEREBRO_FUZZ_RUNS=0"}).out,
              HasSubstr(" 0 inputs ran"));
  EXPECT_EQ(Fuzz("Set.IsBrief", {"-runs=20000"}).status, 0);
  EXPECT_EQ(Fuzz("Set.IsBrief", {"-max_len=900"}).status, 77);
}

TEST_F(SavedTest, TheCorpusCanLieApartAndBePruned) {
  const Words apart = {"CEREBRO_FUZZ_CORPUS_DIR=" + dir_.Path("cache"),
                       "FIXED=1"};
  Run({"--fuzz=Port.IsSound", "-runs=5000", "-seed=1"}, apart);
  EXPECT_THAT(dir_.List("data/Port.IsSound"), ElementsAre("findings-v1"));
  const std::string corpus = "cache/Port.IsSound/corpus-v1";
  dir_.Write(corpus + "/named-by-hand", "kept");
  const size_t before = dir_.List(corpus).size();
  const Ended pruned = Run({"--fuzz_prune", "--fuzz=Port.*"}, apart);
  EXPECT_EQ(pruned.status, 0) << pruned;
  EXPECT_LT(dir_.List(corpus).size(), before);
  EXPECT_THAT(
      dir_.Contents(corpus),
      testing::AllOf(testing::Contains("kept"),
                     testing::Contains(testing::StartsWith("\xD2\x04"))));
}

TEST_F(SavedTest, PruningKeepsAnInputThatFails) {
  dir_.Write("data/Port.IsAllowed/corpus-v1/" + std::string(40, 'a'),
             Port8080());
  EXPECT_NE(Run({"--fuzz=Port.IsAllowed", "--fuzz_prune"}).status, 0);
  EXPECT_THAT(Findings("Port.IsAllowed"), ElementsAre(Port8080()));
}

TEST_F(SavedTest, ARunDirectoryStaysWithItsTest) {
  ASSERT_EQ(Fuzz("Port.IsAllowed", {"-run_dir=run", "-runs=5000"}).status, 77);
  EXPECT_THAT(Fuzz("Port.IsSound", {"-run_dir=run"}).out,
              HasSubstr("is the run directory of Port.IsAllowed"));
  EXPECT_THAT(RunProcess({{REPORTER_PATH, dir_.Path("run")}}).out,
              HasSubstr("--fuzz=Port.IsAllowed"));
}

TEST_F(SavedTest, AnArgumentForFuzzingIsObeyedOrRefused) {
  EXPECT_TRUE(
      Run({"--fuzz=Port.IsSound", "--max_total_time=1"}).Logged("Done "));
  EXPECT_TRUE(Run({"-fuzz=*Sound", "--runs=50"}).Logged("Done 50 runs"));
  for (const auto& [arguments, words] :
       {std::pair(Words{"--fuzz=Port.IsAllowed", "--fuzz=Port.IsSound"},
                  "2 fuzz tests are selected"),
        std::pair(Words{"-max_total_time=5"}, "needs --fuzz=NAME"),
        std::pair(Words{"--fuzz-for=soon"}, "expected a time"),
        std::pair(Words{"--fuzz_for=1s", "--fuzz=No.*"}, "names no fuzz test"),
        std::pair(Words{"--fuzz_for=1s", "-max_total_time=9"}, "sets the time"),
        std::pair(Words{"--fuzz=Port.IsSound", "--gtest_repeat=0"},
                  "has not run the test")}) {
    const Ended ended = Run(arguments);
    EXPECT_EQ(ended.status, 1);
    EXPECT_TRUE(ended.Logged(words)) << ended;
  }
}

TEST_F(SavedTest, HelpAndListsTellOfFuzzing) {
  const Ended help = Run({"--help"});
  EXPECT_EQ(help.status, 0);
  EXPECT_THAT(help.out, HasSubstr("--fuzz_for=TIME"));
  EXPECT_EQ(Run({"--gtest_list_tests"}).status, 0);
  EXPECT_THAT(Run({"--list_fuzz_tests", "--fuzz=Port.*"}).out,
              testing::EndsWith("\nPort.IsAllowed\nPort.IsSound\n"));
}

TEST_F(SavedTest, OneCommandFuzzesAllAndEndsWithATableAndAFile) {
  const Ended ended =
      Run({"--fuzz_for=1h", "--fuzz=Port.*:Set.IsBrief", "-runs=3000",
           "-seed=1", "--gtest_output=xml:out/r.xml"});
  EXPECT_EQ(ended.status, 77) << ended;
  EXPECT_THAT(ended.out, HasSubstr("int port = 8080;"));
  EXPECT_THAT(ended.out,
              ContainsRegex("Port.IsAllowed +FAILED [^\n]*\n"
                            "Port.IsSound +passed +[0-9.]+ +3000 [^\n]*\n"
                            "Set.IsBrief +passed"));
  EXPECT_THAT(Findings("Port.IsAllowed"), ElementsAre(Port8080()));
  EXPECT_EQ(RunProcess({{"python3", "-c",
                         "import sys, xml.etree.ElementTree as x\n"
                         "root = x.parse(sys.argv[1]).getroot()\n"
                         "print(root.get('tests'), root.get('failures'),"
                         " 'port = 8080' in root.find('.//failure').text)",
                         dir_.Path("out/r.xml")}})
                .out,
            "3 1 True\n");

  EXPECT_EQ(Run({"--fuzz_for=1h", "-runs=500"}, {"FIXED=1"}).status, 0);
  EXPECT_THAT(dir_.Read("tests.fuzz.xml"),
              HasSubstr("tests=\"6\" failures=\"0\""));
}

TEST_F(SavedTest, AnInterruptedCommandStillGivesItsTable) {
  Process process(Make({"--fuzz_for=1h", "--fuzz=Port.IsSound:Set.IsBrief"}));
  ASSERT_TRUE(process.WaitUntil([this] {
    return dir_.Has("data/Port.IsSound/corpus-v1") &&
           dir_.List("data/Port.IsSound/corpus-v1").size() > 5;
  }));
  process.SignalGroup(SIGINT);
  const Ended ended = process.Wait();
  EXPECT_EQ(ended.status, 72) << ended;
  EXPECT_THAT(ended.out, ContainsRegex("Set.IsBrief +skipped"));
  EXPECT_THAT(ended.out, Not(HasSubstr("FAILED")));
  EXPECT_TRUE(process.WaitForGroup());
  EXPECT_THAT(dir_.List("tmp"), IsEmpty());
}

}  // namespace
}  // namespace cerebro::test
