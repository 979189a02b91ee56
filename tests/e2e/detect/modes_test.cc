// The findings of -detect in the other modes and tools.

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/e2e/detect/fixture.h"

namespace cerebro::test {
namespace {

class DetectModesTest : public DetectTest {
 protected:
  static std::string Alloc(const Words& flags = {}) {
    return Library("alloc", Join({kAsan}, flags));
  }
  // Returns the file of the finding.
  std::string FindUnchecked() const {
    Search(Alloc(), "Unchecked", "alloc", "abcdefghiU", {"-keep_going=0"});
    return List(".", "alloc-").at(0);
  }
  nlohmann::json Report(const Words& words) const {
    return nlohmann::json::parse(
        RunProcess({Join({REPORTER_PATH, "run"}, words), {}, path()}).out);
  }
};

TEST_F(DetectModesTest, AWrongNameIsRefused) {
  EXPECT_TRUE(Ends(Run(Alloc(), {"-detect=alloc,leaks"}), 1,
                   {"-detect=alloc,leaks: expected all"}));
  EXPECT_TRUE(Ends(Run(Alloc(), {"-detect=all", "-patch_hooks=0"}), 1,
                   {"drop one of the two"}));
}

TEST_F(DetectModesTest, MinimizingKeepsTheTrailerAndFollowsTheCall) {
  const std::string file = FindUnchecked();
  EXPECT_TRUE(Ends(RunCase(Alloc(), "Unchecked",
                           {"-minimize_crash=1", "-runs=200",
                            "-exact_artifact_path=least", file}),
                   0));
  EXPECT_THAT(Read("least"), StartsWith("U\n#cerebro-trailer 1 alloc "));
  EXPECT_TRUE(
      Ends(RunCase(Alloc(), "Unchecked", {"least"}), 1, {"made to fail"}));
}

TEST_F(DetectModesTest, AFileFailsInAnotherBuildUntilTheBugIsFixed) {
  const std::string file = FindUnchecked();
  for (const std::string& program :
       {Alloc({"-DFIXED=3"}), Library("alloc", {"-O0"})})
    EXPECT_TRUE(
        Ends(RunCase(program, "Unchecked", {file}), 1, {"made to fail"}));
  EXPECT_TRUE(Ends(RunCase(Alloc({"-DFIXED=1"}), "Unchecked", {file}), 0));
  EXPECT_TRUE(Ends(RunCase(Alloc(), "Unchecked", {"-regress=1", file}), 1,
                   {"FAILED alloc: ", "made to fail"}));
}

TEST_F(DetectModesTest, AFixByAbortPassesAndHidesNoLaterFile) {
  const std::string file = FindUnchecked();
  const std::string fixed = Alloc({"-DFIXED=2"});
  EXPECT_TRUE(
      Ends(RunCase(fixed, "Unchecked", {file}), 0, {"gives up on purpose"}));
  EXPECT_TRUE(Ends(RunCase(fixed, "Unchecked", {"-regress=1", file, file}), 0));
  Write("bad", "!ab");
  EXPECT_NE(Run(fixed, {file, "bad"}, {"CASE=Unchecked", "TRAP=1"}).status, 0);
  Write("corpus/finding", Read(file));
  EXPECT_TRUE(
      Ends(RunCase(fixed, "Unchecked", {"-runs=100", "corpus"}), 0, {"Done "}));
}

TEST_F(DetectModesTest, ATrailerSurvivesAnEditorOrIsRefused) {
  const std::string content = Read(FindUnchecked());
  const std::string cut = content.substr(0, content.size() - 1);
  for (const std::string& saved : {cut, cut + "\r\n", content + "\n\n"}) {
    Write("saved", saved);
    EXPECT_TRUE(Ends(RunCase(Alloc(), "Unchecked", {"-max_len=12", "saved"}), 1,
                     {"made to fail"}));
  }
  Write("later", "a\n#cerebro-trailer 2 alloc\n");
  EXPECT_TRUE(Ends(RunCase(Alloc(), "Unchecked", {"later"}), 1,
                   {"'", "later' is damaged"}));
}

TEST_F(DetectModesTest, AFindingIsKnownAndThenFixed) {
  const Words flags = {"-run_dir=run", "-fail_on=new"};
  EXPECT_TRUE(
      Ends(Search(Alloc(), "Unchecked", "all", "U", flags), 1, {"[new]"}));
  const Ended again = Search(Alloc(), "Unchecked", "all", "U", flags);
  EXPECT_TRUE(Ends(again, 0, {"Findings: 1"}));
  EXPECT_TRUE(Ends(Search(Alloc({"-DFIXED=1"}), "Unchecked", "all", "U", flags),
                   0, {"Findings: 0"}));
  EXPECT_EQ(Report({"--json"})["findings"].at(0)["state"], "fixed");
}

TEST_F(DetectModesTest, AFleetFindsThemAndItsCorpusHasNoTrailer) {
  const Ended ended =
      Search(Alloc(), "ThreeBugs", "all", "a", {"-fork=2", "-run_dir=run"});
  EXPECT_THAT(Table(ended), SizeIs(3));
  for (const std::string& seed : Contents("corpus"))
    EXPECT_THAT(seed, Not(HasSubstr("trailer")));
  RunProcess({{REPORTER_PATH, "run", "--sarif", "out.sarif"}, {}, path()});
  const auto results =
      nlohmann::json::parse(Read("out.sarif"))["runs"][0]["results"];
  ASSERT_EQ(results.size(), 3u);
  EXPECT_EQ(results[0]["ruleId"], "alloc");
  EXPECT_THAT(results[0]["message"]["text"].get<std::string>(),
              StartsWith("double-free"));
  EXPECT_GT(results[0]["rank"], results[1]["rank"]);
  EXPECT_GT(results[1]["rank"], results[2]["rank"]);
  EXPECT_THAT(
      results[2]["message"]["text"].get<std::string>(),
      HasSubstr(
          "alloc_library.c:" +
          results[2]["locations"][0]["physicalLocation"]["region"]["startLine"]
              .dump()));
}

TEST_F(DetectModesTest, AnAimHasThemToo) {
  EXPECT_THAT(
      Table(Search(Alloc(), "ThreeBugs", "all", "a", {"-focus=MakePair"})),
      SizeIs(3));
}

TEST_F(DetectModesTest, WorkersThatAreStartedAfreshShareTheirTrials) {
  const std::string threads =
      Build({.text = "#include <pthread.h>\n#include <unistd.h>\n"
                     "static void* Idle(void* it) { for (;;) pause(); }\n"
                     "__attribute__((constructor)) static void Start(void) {\n"
                     "  pthread_t it; pthread_create(&it, 0, Idle, 0); }\n",
             .flags = {"-shared", "-fPIC"},
             .links_engine = false,
             .name = "threads.so"});
  EXPECT_THAT(Table(Search(Alloc({threads}), "ThreeBugs", "alloc", "a")),
              SizeIs(3));
}

TEST_F(DetectModesTest, ABlockerThatTestsAnAllocationSaysSo) {
  for (const std::string& program :
       {Alloc({"-O0"}), Library("alloc", {"-O2"})}) {
    std::filesystem::remove_all(Path("run"));
    RunCase(program, "Recovers", {"-run_dir=run", "-runs=2000"});
    Words advised;
    const nlohmann::json report = Report({"--json"});
    for (const auto& it : report["conditions"]) {
      if (it["input_effect"] == "allocation") advised.push_back(it["code"]);
    }
    EXPECT_THAT(advised, testing::IsSupersetOf({HasSubstr("direct == NULL"),
                                                HasSubstr("!wrapped"),
                                                HasSubstr("pointed == NULL")}));
    EXPECT_THAT(advised, Not(testing::Contains(HasSubstr("kept"))));
    EXPECT_THAT(RunProcess({{REPORTER_PATH, "run"}, {}, path()}).out,
                HasSubstr("Use -detect=alloc"));
  }
}

}  // namespace
}  // namespace cerebro::test
