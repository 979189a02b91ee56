// cerebro-report, also in a browser and over a Slurm job array.

#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <random>

#include "absl/strings/escaping.h"
#include "engine/base/files.h"
#include "reporter/blockers.h"
#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

using Json = nlohmann::json;

class ReportTest : public CampaignTest {
 protected:
  Json Report(Words runs) const {
    runs.insert(runs.begin(), {REPORTER_PATH, "--json"});
    const Ended ended = Run(runs);
    EXPECT_EQ(ended.status, 0) << ended;
    return Json::parse(ended.out);
  }
};

// The text of the line that `item` names under these two keys.
std::string SourceLine(const Json& item, const char* file, const char* line) {
  const std::string text = ReadWholeFile(item.at(file));
  size_t at = 0;
  for (int i = 1; i < item.at(line); ++i) at = text.find('\n', at) + 1;
  return text.substr(at, text.find('\n', at) - at);
}

TEST(BlockersTest, CountsSharedAndCyclicCodeOncePerBlocker) {
  // 0 calls 1 and 2, which both reach the cycle 3-4. 5 lies behind covered 6.
  std::vector<reporter::Function> functions(7);
  const std::vector<size_t> calls[] = {{1, 2}, {3}, {3, 6}, {4}, {3}, {}, {5}};
  for (size_t i = 0; i < functions.size(); ++i) {
    functions[i].calls = calls[i];
    functions[i].cyclomatic = 1 << i;
  }
  functions[0].covered = functions[6].covered = true;
  functions[1].caller = functions[2].caller = 0;
  functions[5].caller = 6;
  std::vector<std::vector<double>> ranked;
  for (const reporter::Blocker& b : reporter::RankBlockers(functions)) {
    ranked.push_back(
        {1.0 * b.function, b.locked_complexity, b.exclusive_complexity});
  }
  EXPECT_THAT(ranked, ElementsAre(ElementsAre(5, 32, 32), ElementsAre(2, 28, 4),
                                  ElementsAre(1, 26, 2)));
}

TEST(BlockersTest, AgreeWithAPlainSearchOnRandomGraphs) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<reporter::Function> functions(300);
    for (reporter::Function& it : functions) {
      it.covered = random() % 8 == 0;
      it.caller = random() % 2 == 0 ? 0 : reporter::Function::kNone;
      for (size_t i = random() % 4; i > 0; --i)
        it.calls.push_back(random() % functions.size());
    }
    for (const reporter::Blocker& blocker : reporter::RankBlockers(functions)) {
      std::vector<size_t> reached = {blocker.function};
      for (size_t i = 0; i < reached.size(); ++i) {
        for (const size_t callee : functions[reached[i]].calls) {
          if (!functions[callee].covered &&
              std::count(reached.begin(), reached.end(), callee) == 0)
            reached.push_back(callee);
        }
      }
      ASSERT_EQ(blocker.locked_functions, reached.size());
    }
  }
}

TEST_F(ReportTest, TheParserBehindAChecksumIsTheFirstBlocker) {
  Run({PacketParser(/*skips_checksum=*/false), "-run_dir=run", "-seed=1",
       "-runs=200000"});
  const Json blockers = Report({"run"}).at("blockers");
  ASSERT_THAT(blockers, SizeIs(2));
  const Json& first = blockers[0];
  EXPECT_EQ(first["name"], "ParsePacket");
  EXPECT_EQ(first["caller"], "LLVMFuzzerTestOneInput");
  EXPECT_EQ(first["locked_functions"], 3);
  EXPECT_THAT(SourceLine(first, "file", "line"),
              HasSubstr("bool ParsePacket("));
  EXPECT_THAT(SourceLine(first, "call_file", "call_line"),
              HasSubstr("= ParsePacket("));
  EXPECT_EQ(ReadWholeFile(first["nearest_seed"]).substr(0, 2), "PK");
  EXPECT_THAT(Report({"run"})["conditions"].at(0)["first_functions"],
              ::testing::Contains("ParsePacket"));
}

TEST_F(ReportTest, MergesCoverageAndFindingsAndGivesCommandsThatReproduce) {
  const std::string odd = "it's $(a) run";
  dir_.Write("one/1", "zzz");
  dir_.Write("one/2", "DEE!");
  dir_.Write("two/1", "zz");
  dir_.Write("two/2", "A");
  Run({ThreeBugs(), "one", "-keep_going=1", "-runs=0", "-run_dir=run"});
  Run({ThreeBugs(), "two", "-keep_going=1", "-runs=0", "-run_dir=" + odd});
  const auto edges = [](const Json& report) -> int {
    return report["coverage"]["covered_edges"];
  };
  const Json both = Report({"run", odd, "./run"});
  EXPECT_THAT(both["runs"], SizeIs(2));
  // They have the entry's edge in common.
  EXPECT_EQ(edges(both), edges(Report({"run"})) + edges(Report({odd})) - 1);
  ASSERT_THAT(both["findings"], SizeIs(1));
  const Json& finding = both["findings"][0];
  EXPECT_EQ(finding["count"], 2);
  EXPECT_EQ(finding["input_base64"], absl::Base64Escape("zz"));
  EXPECT_THAT(Run({"sh", "-c", finding["command"]}).log,
              HasSubstr(" in Shallow "));
}

TEST_F(ReportTest, TheFrontHasTheSeedsThatNoneDominates) {
  const auto seed = [](char name, int64_t size, int64_t edges) {
    return QueueEntry{
        .sha1 = std::string(40, name), .size = size, .edges = edges};
  };
  dir_.Write("run/run.lock", "");
  dir_.Write("run/queue.jsonl",
             FormatRecords<QueueEntry>({seed('a', 9, 9), seed('b', 5, 3),
                                        seed('c', 4, 3), seed('d', 9, 9)}));
  const Json report = Report({"run"});
  std::string names;
  for (const Json& entry : report["front"]) {
    names += entry["sha1"].get<std::string>()[0];
  }
  EXPECT_EQ(names, "cad");
}

TEST_F(ReportTest, MistakesAreNamed) {
  dir_.Write("run/run.lock", "");
  const std::pair<Words, const char*> cases[] = {
      {{}, "name a run directory"},
      {{"absent"}, "'absent' does not exist"},
      {{"."}, "'.' is not a run directory"},
      {{"run", "--jsno"}, "unknown option '--jsno'"},
      {{"run", "--json", "--text"}, "pass one of"},
      {{"run", "-o"}, "-o needs a file"},
      {{"run", "-o", "absent/page.html"}, "cannot write 'absent/page.html'"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), REPORTER_PATH);
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.log, HasSubstr(message));
  }
}

// The parameter says whether the fuzzer, with its lines, is still there.
class PageTest : public ReportTest,
                 public ::testing::WithParamInterface<bool> {};
INSTANTIATE_TEST_SUITE_P(Report, PageTest, ::testing::Bool());

TEST_P(PageTest, ThePageShowsPlotsAndTablesAndKeepsTextAsTextInChromium) {
  if (!HasProgram("chromium")) GTEST_SKIP() << "install chromium";
  const std::string markup =
      R"("'></code></pre><img src=x><script>1</script>&lt;)";
  const std::string run = "<img src=x>";
  Run({"cp", PacketParser(/*skips_checksum=*/false), "fuzzer"});
  Run({"./fuzzer", "-run_dir=" + run, "-seed=1", "-runs=50000"});
  if (!GetParam()) dir_.Remove("fuzzer");
  std::vector<FunctionRecord> functions = Records<FunctionRecord>(run);
  for (FunctionRecord& function : functions) {
    function.name += markup;
    function.file = "<img src=x>\".c";
    function.line = 1;
  }
  dir_.Write(run + "/functions.jsonl", FormatRecords(functions));
  for (const std::string& name : dir_.List(run + "/seeds")) {
    dir_.Write(JoinPath(run + "/seeds", name), markup);
  }
  FindingRecord finding;
  finding.kind = finding.artifact_kind = finding.file = finding.artifact =
      finding.report = finding.cause = finding.block.allocation = markup;
  finding.frames = {markup};
  finding.state = "open";
  finding.input_base64 = absl::Base64Escape(markup + "\xff\x01");
  finding.variants = {finding};
  dir_.Write(run + "/findings.jsonl", FormatRecords<FindingRecord>({finding}));
  ASSERT_EQ(Run({REPORTER_PATH, run, "-o", "report.html"}).status, 0);

  // Without the page's policy, which would hide a lapse and block the probe.
  std::string page = dir_.Read("report.html");
  page.erase(page.find("Content-Security-Policy"), 1);
  dir_.Write("probed.html", page + R"(<script>
    const all = (selector) => [...document.querySelectorAll(selector)];
    const texts = (selector) => all(selector).map((e) => e.textContent);
    const inside = (e) => {
      const box = e.getBoundingClientRect();
      const frame = e.closest('svg').getBoundingClientRect();
      return box.width > 0 && box.left >= frame.left && box.top >= frame.top &&
             box.right <= frame.right && box.bottom <= frame.bottom;
    };
    document.body.textContent = '@' + btoa(JSON.stringify({
      foreign: all('img, script, link, iframe, [src]').length - 1,
      plots: all('svg').filter((e) => e.querySelector('circle')).length,
      lines: all('polyline').map((e) => e.points.numberOfItems),
      drawn: all('svg circle, svg text').every(inside),
      overflow: document.documentElement.scrollWidth > innerWidth,
      blockers: texts('#blockers td:nth-child(2) code'),
      seeds: texts('#blockers .seed code'),
      missed: all('.source .miss').length,
      front: all('#front tbody tr').length,
      functions: all('#coverage tbody tr').length,
      title: texts('.finding b'),
      input: texts('.input'),
    })) + '@';
  </script>)");
  Words browser = {"chromium",
                   "--headless",
                   "--disable-gpu",
                   "--disable-quic",
                   "--no-first-run",
                   "--disable-background-networking",
                   "--disable-component-update",
                   "--disable-sync",
                   "--host-resolver-rules=MAP * ~NOTFOUND",
                   "--window-size=1280,900",
                   "--user-data-dir=" + dir_.MakeDir("profile"),
                   "--dump-dom",
                   "file://" + dir_.Path("probed.html")};
  if (geteuid() == 0) browser.push_back("--no-sandbox");
  const Ended ended = Run(browser);
  const size_t begin = ended.out.find("<body>@") + 7;
  std::string text;
  ASSERT_TRUE(absl::Base64Unescape(
      ended.out.substr(begin, ended.out.rfind('@') - begin), &text))
      << ended;
  const Json seen = Json::parse(text);
  const Json report = Report({run});
  EXPECT_EQ(seen["foreign"], 0);
  EXPECT_EQ(seen["plots"], 4);
  ASSERT_THAT(seen["lines"], SizeIs(3));
  EXPECT_EQ(seen["lines"][0], report["runs"][0]["stats"].size());
  EXPECT_EQ(seen["drawn"], true);
  EXPECT_EQ(seen["overflow"], false);
  EXPECT_EQ(seen["blockers"].at(0), GetParam()
                                        ? report["conditions"].at(0)["code"]
                                        : Json("ParsePacket" + markup));
  EXPECT_EQ(seen["seeds"].at(0), markup);
  EXPECT_EQ(seen["missed"] > 0, GetParam());
  EXPECT_EQ(seen["front"], std::min<size_t>(10, report["front"].size()));
  EXPECT_EQ(seen["functions"], functions.size());
  EXPECT_THAT(seen["title"], ElementsAre(markup + " in " + markup));
  EXPECT_THAT(seen["input"], ElementsAre(markup + "\\xff\\x01"));
}

// Each task can only make inputs of its own letter. Once it has run the other's
// it says so, and when both have, they stop.
TEST_F(ReportTest, TwoTasksOfASlurmArrayExchangeSeedsAndMergeIntoOneReport) {
  if (!HasProgram("sbatch")) GTEST_SKIP() << "install Slurm and MUNGE";
  const std::string fuzzer = Build({.text = R"(
    #include <stdint.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    static char own;
    static volatile int sink;
    __attribute__((noinline)) void Zero(void) { sink = 1; }
    __attribute__((noinline)) void One(void) { sink = 2; }
    int LLVMFuzzerInitialize(int* argc, char*** argv) {
      own = getenv("SLURM_ARRAY_TASK_ID")[0];
      return 0;
    }
    size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most,
                                   unsigned seed) {
      usleep(1000);
      data[0] = own;
      return 1;
    }
    int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
      if (size != 1 || (data[0] | 1) != '1') return 0;
      if (data[0] == '0') Zero(); else One();
      if (data[0] == own) return 0;
      FILE* file = fopen(own == '0' ? "stop-0" : "stop-1", "w");
      fputs("seen", file);
      fclose(file);
      return 0;
    })"});
  struct Cluster {
    ~Cluster() { EXPECT_EQ(RunProcess({{script, "stop", folder}}).status, 0); }
    const std::string script;
    const std::string folder;
  } const cluster = {SourcePath("tools/slurm/cluster"), dir_.Path("slurm")};
  const Ended started = Run({cluster.script, "start", cluster.folder});
  ASSERT_EQ(started.status, 0) << started;

  const std::string setting = "SLURM_CONF=" + dir_.Path("slurm/slurm.conf");
  Process job(In({"env", setting, "sbatch", "--wait", "--array=0-1",
                  SourcePath("tools/slurm/fuzz.sbatch"), fuzzer, "campaign",
                  "-stop_file=stop"}));
  ASSERT_TRUE(job.WaitUntil([&] {
    return dir_.Has("stop-0") && dir_.Has("stop-1");
  })) << job.LogSoFar();
  dir_.Write("stop", "now");
  EXPECT_EQ(job.Wait().status, 0);

  const Json report = Report({"campaign/runs/0", "campaign/runs/1"});
  ASSERT_THAT(report["runs"], SizeIs(2));
  int64_t total = 0;
  for (const Json& run : report["runs"]) {
    EXPECT_THAT(dir_.Contents(run["run_dir"].get<std::string>() + "/seeds"),
                IsSupersetOf({"0", "1"}));
    total += run["stats"].back()["runs"].get<int64_t>();
  }
  EXPECT_EQ(report["total_runs"], total);
  EXPECT_THAT(report["blockers"], IsEmpty());
}

}  // namespace
}  // namespace cerebro::test
