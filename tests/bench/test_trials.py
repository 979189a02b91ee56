"""Races libFuzzer on a small target that crashes."""

import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from benchlib.campaign import Campaign
from benchlib.command import BenchError, attempt, marked_family, mebibytes_in_use, started
from benchlib.contestants import parse_contestant
from benchlib.history import History
from benchlib.launchers import LibFuzzerLauncher
from benchlib.replay import Replayer
from benchlib.toolchain import CLANG
from benchlib.trials import Entry
from benchlib.workspace import AFL, AFL_CMPLOG, LIBFUZZER, Workspace

TARGET = """
#include <stdlib.h>
volatile int sink;
void Explode(void) { abort(); }
int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (size == 0) return 0;
  if (data[0] == 'a') sink = 1;
  if (data[0] == '!') Explode();
  return 0;
}
"""
CORE = min(os.sched_getaffinity(0))


class DirectoryTest(unittest.TestCase):
    def setUp(self) -> None:
        self.directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)


class ChildTest(unittest.TestCase):
    def test_a_descendant_in_another_session_ends_too(self) -> None:
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        escape = ["setsid", "--fork", sys.executable, "-uc", "import time; print(); time.sleep(60)"]
        with marked_family() as mark, started(escape, writer, env=mark):
            os.close(writer)
            self.assertEqual(os.read(reader, 1), b"\n")
        self.assertTrue(select.select([reader], [], [], 30)[0], "the pipe still has a writer")

    def test_memory_has_that_of_children_and_shared_pages_once(self) -> None:
        script = ("import os, time; shared = b'x' * (64 << 20)\n"
                  "if os.fork() == 0: own = b'y' * (32 << 20); print()\n"
                  "time.sleep(60)")
        with started([sys.executable, "-uc", script], subprocess.PIPE) as child:
            child.stdout.readline()
            self.assertTrue(96 < mebibytes_in_use(child.pid) < 128)


class HistoryTest(DirectoryTest):
    def test_a_replaced_file_keeps_its_content_and_time(self) -> None:
        corpus = self.directory / "corpus"
        corpus.mkdir()
        history = History(corpus, re.compile(r"\d"), self.directory / "store")
        for name, time in (("2", 103), ("1", 107), ("1.partial", 108)):
            (corpus / name).write_text(name)
            os.utime(corpus / name, (time, time))
            history.poll()
            (corpus / name).unlink()
        self.assertEqual([(time, file.read_text()) for time, file in history.since(100)],
                         [(3, "2"), (7, "1")])


class CampaignTest(DirectoryTest):
    def test_an_engine_that_a_crash_has_wrecked_is_started_again(self) -> None:
        (self.directory / "seeds").mkdir()
        launcher = LibFuzzerLauncher(Path(), [], self.directory / "seeds", self.directory)
        launcher.command = lambda seconds, random_seed: ["echo", "#2\tNEW\nERROR: AddressSanitizer"]
        self.assertGreater(Campaign(launcher, self.directory, CORE).run(2, 1).restarts, 0)

    def test_a_number_of_runs_holds_for_all_starts_together(self) -> None:
        (self.directory / "seeds").mkdir()
        launcher = LibFuzzerLauncher(Path(), ["-runs=5"], self.directory / "seeds", self.directory)
        real_command = launcher.command
        limits = []

        def command(seconds, random_seed):
            limits.append(real_command(seconds, random_seed)[-2])
            return ["echo", "#2\tNEW\nERROR: AddressSanitizer"]

        launcher.command = command
        Campaign(launcher, self.directory, CORE).run(600, 1)
        self.assertEqual(limits, ["-runs=5", "-runs=3", "-runs=1"])


class EntryTest(DirectoryTest):
    def test_under_asan_the_cmplog_binary_needs_asan_too(self) -> None:
        workspace = Workspace(self.directory)
        for engine, asan in ((AFL, True), (AFL_CMPLOG, False)):
            fuzzer = workspace.fuzzer("toy", engine, asan=asan)
            workspace.record_version(fuzzer, "test")
            fuzzer.touch()
        with self.assertRaisesRegex(BenchError, "cmplog.asan is missing"):
            Entry(workspace, parse_contestant(AFL), "toy", 1, True, self.directory)


@unittest.skipUnless(shutil.which(CLANG), f"needs {CLANG}")
class TrialTest(DirectoryTest):
    def setUp(self) -> None:
        super().setUp()
        self.workspace = Workspace(self.directory)
        self.workspace.seeds("toy").mkdir(parents=True)
        (self.workspace.seeds("toy") / "seed").write_text("x")
        (self.directory / "toy.c").write_text(TARGET)
        self.fuzzer = self.build(asan=False)

    def build(self, asan: bool) -> Path:
        fuzzer = self.workspace.fuzzer("toy", LIBFUZZER, asan=asan)
        self.workspace.record_version(fuzzer, "test")
        code, output = attempt([CLANG, "-g", "-fsanitize=fuzzer" + (",address" if asan else ""),
                                self.directory / "toy.c", "-o", fuzzer])
        if code != 0:
            self.skipTest(f"cannot link libFuzzer: {output}")
        return fuzzer

    def entry(self, contestant: str, seconds: int, asan: bool) -> Entry:
        return Entry(self.workspace, parse_contestant(contestant), "toy", seconds, asan,
                     self.directory)

    def test_replay_goes_on_after_a_crash_and_gives_it_no_credit(self) -> None:
        files = [self.directory / str(index) for index in range(5)]
        for file, content in zip(files, "x!xa!"):
            file.write_text(content)
        first, *rest = Replayer(self.fuzzer, self.directory, CORE).cumulative_edges(files)
        self.assertEqual(rest, [first, first, first + 1, first + 1])

    def test_an_engine_is_restarted_and_its_findings_are_one_bug(self) -> None:
        self.build(asan=True)
        trial = self.entry("libfuzzer -max_len=1", 2, asan=True).run_trial(1, CORE, None)
        self.assertGreater(trial.restarts, 0)
        self.assertEqual(list(trial.bugs), ["deadly signal in Explode"])
        self.assertEqual(trial.curve[-1][1], trial.edges)

    def test_a_grown_corpus_replaces_the_seeds_and_is_scored(self) -> None:
        grown = self.directory / "grown"
        grown.mkdir()
        (grown / "input").write_text("a")
        entry = Entry(self.workspace, parse_contestant("libfuzzer -max_len=1"), "toy", 1, False,
                      self.directory, grown)
        trial = entry.run_trial(1, CORE, None)
        self.assertGreater(trial.grown_edges, 0)
        self.assertGreater(trial.edges, trial.grown_edges)  # By the side that the seed takes.

    def test_an_engine_that_cannot_start_is_an_error(self) -> None:
        with self.assertRaisesRegex(BenchError, "missing.dict"):
            self.entry("libfuzzer -dict=missing.dict", 5, asan=False).run_trial(1, CORE, None)
