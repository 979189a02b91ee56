// -run_dir: resuming, and what must not lose a finding or a seed.

#include <csignal>
#include <regex>
#include <set>

#include "tests/support/campaign_fixture.h"

namespace cerebro::test {
namespace {

class RunDirTest : public CampaignTest {
 protected:
  Ended Resume(const std::string& fuzzer) const {
    return Run({fuzzer, "-keep_going=1", "-run_dir=run", "-runs=0"});
  }

  Words FindingStates() const {
    Words states;
    for (const FindingRecord& finding : Records<FindingRecord>()) {
      states.push_back(dir_.Read("run/findings/" + finding.file) + " " +
                       finding.state);
    }
    return states;
  }

  void CutInHalf(const std::string& name) const {
    const std::string content = dir_.Read(name);
    dir_.Write(name, content.substr(0, content.size() / 2 + 1) + "\n");
  }
};

// The lines that count runs, less what depends on the machine.
Words ProgressLines(const std::string& log) {
  const std::regex line("(#[0-9]+\t[A-Z].*) exec/s: .*Mb(.*)");
  Words lines;
  for (std::sregex_iterator at(log.begin(), log.end(), line), end; at != end;
       ++at) {
    lines.push_back(at->str(1) + at->str(2));
  }
  return lines;
}

TEST_F(RunDirTest, ChangesNeitherTheLogNorTheCorpusOfARun) {
  const Ended plain =
      Run({PacketParser(), dir_.MakeDir("plain"), "-seed=1", "-runs=50000"});
  const Ended recorded = Run({PacketParser(), dir_.MakeDir("recorded"),
                              "-seed=1", "-runs=50000", "-run_dir=run"});
  EXPECT_GT(ProgressLines(plain.log).size(), 10U);
  EXPECT_EQ(ProgressLines(recorded.log), ProgressLines(plain.log));
  EXPECT_EQ(Occurrences(recorded.log, "Done 50000 runs"), 1U);
  EXPECT_EQ(dir_.Contents("recorded"), dir_.Contents("plain"));
  std::set<std::string> queued;
  for (const QueueEntry& entry : Records<QueueEntry>())
    queued.insert(entry.sha1);
  EXPECT_EQ(dir_.List("run/seeds"), Words(queued.begin(), queued.end()));
}

TEST_F(RunDirTest, StopsAtACrashAsAPlainRunDoes) {
  const Ended ended =
      Run({ThreeBugs(), "-run_dir=run", "-seed=1", "-runs=9999"});
  EXPECT_EQ(ended.status, 77);
  EXPECT_EQ(Occurrences(ended.log, "ERROR: libFuzzer: deadly signal"), 1U);
  EXPECT_EQ(Occurrences(ended.log, "Test unit written to ./crash-"), 1U);
  EXPECT_THAT(Records<FindingRecord>(), SizeIs(1));
}

TEST_F(RunDirTest, ResumesWithoutTheCorpusFolderAndAddsUp) {
  Run({PacketParser(), dir_.MakeDir("corpus"), "-run_dir=run", "-seed=1",
       "-runs=50000"});
  const StatsSample first = LastSample();
  dir_.Remove("corpus");
  const Ended ended = Resume(PacketParser());
  EXPECT_THAT(ended.log, HasSubstr("resuming 'run': "));
  EXPECT_THAT(ended.log, Not(HasSubstr("rebuilt")));
  EXPECT_THAT(ended.log, Not(HasSubstr("WARNING")));
  const StatsSample second = LastSample();
  EXPECT_GT(first.edges, 20);
  EXPECT_EQ(second.edges, first.edges);
  EXPECT_EQ(second.session, 2);
  EXPECT_GT(second.runs, 50000);
}

TEST_F(RunDirTest, ARebuildKeepsTheFindingsThatStillFail) {
  RecordThreeBugs();
  const int64_t seeds = LastSample().seeds;
  const Ended ended = Resume(ThreeBugs(/*is_one_fixed=*/true));
  EXPECT_THAT(ended.log, HasSubstr("the target has been rebuilt"));
  EXPECT_THAT(ended.log, HasSubstr("no longer fails: heap-buffer-overflow"));
  EXPECT_THAT(ended.log, HasSubstr("Findings: 2\n"));
  EXPECT_THAT(FindingStates(),
              ElementsAre("zz open", "DEEP open", "HEADER fixed"));
  EXPECT_EQ(LastSample().seeds, seeds);
}

TEST_F(RunDirTest, KillingTheParentLosesNoSeed) {
  Process process(In({PacketParser(), "-run_dir=run", "-fork=2", "-seed=1"}));
  ASSERT_TRUE(process.WaitUntil([&] { return LastSample().seeds > 10; }));
  process.Signal(SIGKILL);
  process.Wait();
  EXPECT_TRUE(process.WaitForGroup());
  const int64_t edges = LastSample().edges;
  EXPECT_THAT(Resume(PacketParser()).log,
              HasSubstr("whose last run was killed"));
  EXPECT_EQ(LastSample().session, 2);
  EXPECT_GE(LastSample().edges, edges);
}

TEST_F(RunDirTest, KillingTheParentInTheMiddleOfAReportLosesNoFinding) {
  // The report waits for a symbolizer that never answers.
  dir_.Write("slow/llvm-symbolizer", "#!/bin/sh\nexec sleep 1000\n");
  Run({"chmod", "+x", "slow/llvm-symbolizer"});
  dir_.Write("corpus/1", "HEADER");
  Command command = In({ThreeBugs(), "corpus", "-run_dir=run", "-runs=0"});
  command.environment.push_back("ASAN_SYMBOLIZER_PATH=" +
                                dir_.Path("slow/llvm-symbolizer"));
  Process process(command);
  ASSERT_TRUE(process.WaitUntil([&] {
    return dir_.Has("run/findings") && !dir_.List("run/findings").empty();
  }));
  process.SignalGroup(SIGKILL);
  process.Wait();
  EXPECT_THAT(Resume(ThreeBugs()).log, HasSubstr("recovered a finding from"));
  EXPECT_THAT(FindingStates(), ElementsAre("HEADER open"));
  EXPECT_THAT(dir_.List("run/findings"), SizeIs(1));
}

TEST_F(RunDirTest, CutOffFilesLoseNothing) {
  RecordThreeBugs();
  const int64_t edges = LastSample().edges;
  for (const std::string name : {"run.json", "stats.jsonl", "findings.jsonl",
                                 "queue.jsonl", "functions.jsonl"}) {
    CutInHalf("run/" + name);
  }
  const Ended report = Run({REPORTER_PATH, "run"});
  EXPECT_EQ(report.status, 0);
  EXPECT_THAT(report.log, HasSubstr("findings.jsonl' is cut off or damaged"));

  const Ended ended = Resume(ThreeBugs());
  EXPECT_THAT(ended.log, HasSubstr("run.json' is missing, cut off or damaged"));
  EXPECT_THAT(ended.log, HasSubstr("findings.jsonl' is cut off or damaged"));
  EXPECT_THAT(FindingStates(),
              UnorderedElementsAre("zz open", "DEEP open", "HEADER open"));
  EXPECT_EQ(Records<StatsSample>().back().edges, edges);
}

TEST_F(RunDirTest, DamagedReproducersAndSeedsAreMendedOrNamed) {
  RecordThreeBugs();
  const Words names = dir_.List("run/findings");
  dir_.Remove("run/findings/" + names.at(0));
  dir_.Write("run/findings/" + names.at(1), "?");
  dir_.Write("run/seeds/" + dir_.List("run/seeds").at(0), "D???");
  const Ended ended = Resume(ThreeBugs());
  EXPECT_EQ(Occurrences(ended.log, "restoring it from findings.jsonl"), 2U);
  EXPECT_THAT(ended.log, HasSubstr("1 of the seeds in "));
  EXPECT_THAT(FindingStates(),
              ElementsAre("zz open", "DEEP open", "HEADER open"));
}

TEST_F(RunDirTest, AFullDiskLosesNoFindingAndNoSeed) {
  dir_.MakeDir("disk");
  if (Run({"unshare", "-rm", "mount", "-t", "tmpfs", "none", "disk"}).status !=
      0) {
    GTEST_SKIP() << "this user cannot mount a private tmpfs";
  }
  const Ended ended =
      Run({"unshare", "-rm", "sh", "-c", R"(
      mount -t tmpfs -o size=64k none disk
      head -c 100000 /dev/zero >disk/filler
      exec "$@")",
           "sh", ThreeBugs(), "-keep_going=1", "-seed=1", "-runs=1000",
           "-run_dir=disk/run", "-artifact_prefix=disk/"});
  EXPECT_THAT(ended.log, HasSubstr("No space left on device"));
  EXPECT_THAT(ended.log, HasSubstr("could not be brought up to date"));
  const size_t findings = dir_.List(".", "crash-").size();
  EXPECT_GT(findings, 0U);
  EXPECT_THAT(ended.log, HasSubstr("Findings: " + std::to_string(findings)));

  const Words rescued = dir_.List(".", "cerebro-corpus-");
  ASSERT_THAT(rescued, SizeIs(1)) << ended;
  std::smatch done;
  ASSERT_TRUE(
      std::regex_search(ended.log, done, std::regex("DONE +(cov: \\d+ )")));
  EXPECT_THAT(Run({ThreeBugs(), rescued[0], "-runs=0"}).log,
              HasSubstr("INITED " + done.str(1)));
}

TEST_F(RunDirTest, ASecondRunIsTurnedAway) {
  Process first(In({PacketParser(), "-run_dir=run"}));
  ASSERT_TRUE(first.WaitUntil([&] { return LastSample().session == 1; }));
  const Ended second = Resume(PacketParser());
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.log, HasSubstr("is in use by another run (process " +
                                    std::to_string(first.pid())));
  first.Signal(SIGTERM);
  EXPECT_EQ(first.Wait().status, 72);
  EXPECT_EQ(Records<RunInfo>().at(0).state, "stopped");
  EXPECT_EQ(Records<StatsSample>().back().session, 1);
}

TEST_F(RunDirTest, RefusesFoldersThatAreNotItsOwn) {
  dir_.Write("mine/notes.txt", "mine");
  dir_.Write("later/run.lock", "");
  dir_.Write("later/run.json", R"({"version":2,"format":["changed"]})");
  const std::pair<Words, const char*> cases[] = {
      {{"-run_dir=mine"}, "holds files, but no run"},
      {{"-run_dir=mine/notes.txt"}, "cannot create the folder"},
      {{"mine", "-run_dir=mine/a/b"}, "is inside the corpus folder"},
      {{"-run_dir=later"}, "has format version 2"},
      {{"-run_dir=run", "-jobs=2"}, "use -fork=N"}};
  for (auto [words, message] : cases) {
    words.insert(words.begin(), {PacketParser(), "-runs=0"});
    const Ended ended = Run(words);
    EXPECT_EQ(ended.status, 1);
    EXPECT_THAT(ended.log, HasSubstr(message));
  }
  EXPECT_THAT(dir_.List("mine"), ElementsAre("notes.txt"));
  EXPECT_THAT(dir_.List("later"), SizeIs(2));
}

// The saved directory is what version 1 wrote. Never write it again.
TEST_F(RunDirTest, AVersionOneDirectoryIsStillReadAndResumed) {
  Run({"cp", "-r", SourcePath("tests/engine/run_dir/run-v1"), "run"});
  const Ended report = Run({REPORTER_PATH, "run"});
  EXPECT_THAT(report.log, Not(HasSubstr("damaged")));
  EXPECT_THAT(report.out, HasSubstr("three_bugs: 2,000 runs"));
  EXPECT_THAT(report.out, HasSubstr("9 of 14 edges"));
  EXPECT_THAT(report.out, HasSubstr("SEGV in Deep three_bugs.c:27"));

  const Ended ended = Resume(ThreeBugs());
  EXPECT_THAT(ended.log, HasSubstr("3 findings from 2000 runs"));
  EXPECT_THAT(ended.log, Not(HasSubstr("WARNING")));
  EXPECT_EQ(Occurrences(ended.log, "still fails"), 3U);
}

}  // namespace
}  // namespace cerebro::test
