"""Plants faults in a small library, and has libFuzzer hunt them."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from benchlib import planting
from benchlib.command import BenchError
from benchlib.fault_hunt import Catch, Hunt, Judge, Switchboard
from benchlib.fault_tables import FaultTrial, report
from benchlib.launchers import LibFuzzerLauncher
from benchlib.results import Setup
from benchlib.weakening import find_faults
from benchlib.workspace import BENCH

LIBRARY = """#include <stddef.h>
static volatile char table[4];
int LLVMFuzzerTestOneInput(const unsigned char* data, size_t size) {
  if (size < 1) return 0;
  if (data[0] >= sizeof(table)) return 0;
  if (size > 3000) return 0;
  return table[data[0]];
}
"""


def weakened(text):
    """The off-by-one form of each check; a fault's place picks its kind."""
    by_start = {}
    for file in "abcdefgh":
        by_start.update({fault.start: fault.weakened for fault in find_faults(file, text)
                         if fault.name.endswith("off-by-one")})
    return [by_start[start] for start in sorted(by_start)]


class WeakeningTest(unittest.TestCase):
    def test_a_check_that_refuses_lets_one_more_value_through(self):
        self.assertEqual(weakened("if (a > n || (p->b >= f(x, y)) || c < 4 || d <= e) return;"),
                         ["a > (n) + 1", "p->b > f(x, y)", "(c) + 1 < 4", "d < e"])

    def test_a_check_that_admits_does_so_too(self):
        self.assertEqual(weakened("if (i < n) t[i] = 0;"), ["i <= n"])

    def test_only_comparisons_in_code_count(self):
        self.assertEqual(weakened('/* if (a > b) */ f("if (a > b)"); if (a >> 1 == b->c) g();\n'
                                  "#define M if (a > b)\nif (x ? a > b : 0) g();\n"
                                  "if (a > b\n#if X\n|| c\n#endif\n) g();"), [])

    def test_a_check_with_a_side_effect_is_never_dropped(self):
        for file in "abcdefgh":
            self.assertIn("i++", find_faults(file, "if (i++ > n) return;")[0].weakened)

    def test_a_name_gives_the_line_and_column(self):
        names = [fault.name.split()[0] for fault in find_faults("f.c", LIBRARY)]
        self.assertEqual(names, ["f.c:4:7", "f.c:5:7", "f.c:6:7"])


class HuntTest(unittest.TestCase):
    def setUp(self):
        self.directory = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.directory)
        self.faults = find_faults("f.c", LIBRARY)

    def test_a_diff_applies_and_changes_one_line(self):
        (self.directory / "f.c").write_text(LIBRARY)
        subprocess.run(["git", "apply"], cwd=self.directory, check=True, text=True,
                       input=planting.as_diff(LIBRARY, self.faults[1]))
        self.assertEqual((self.directory / "f.c").read_text(),
                         LIBRARY.replace("data[0] >= sizeof(table)", self.faults[1].weakened))

    def hunt(self, seconds):
        source, fuzzer = self.directory / "f.c", self.directory / "fuzzer"
        source.write_text(planting.with_switches(LIBRARY, list(enumerate(self.faults))))
        subprocess.run(["clang", "-fsanitize=fuzzer,address", "-include",
                        BENCH / "harness/fault_switch.h", source,
                        BENCH / "harness/fault_switch.c", "-o", fuzzer], check=True)
        seeds = self.directory / "seeds"
        seeds.mkdir()
        (seeds / "seed").write_bytes(b"\0")
        names = [fault.name for fault in self.faults]
        board = Switchboard(self.directory / "switches", names, names[1:])
        launcher = LibFuzzerLauncher(fuzzer, ["-max_len=8"], seeds, self.directory)
        catch = Hunt(launcher, board, Judge(fuzzer, names, self.directory),
                     min(os.sched_getaffinity(0)), clears_combinations=False).run(seconds, 1)
        return names, board, catch

    def test_the_fault_that_causes_a_crash_is_named_and_switched_off(self):
        names, board, catch = self.hunt(seconds=3)
        self.assertEqual(catch.memory_errors, [names[1]])
        self.assertEqual(sorted(catch.reached), names)
        self.assertEqual(board.on, {names[2]})

    def starts_of_an_engine_that_only_prints(self, log):
        seeds = self.directory / "seeds"
        seeds.mkdir()
        launcher = LibFuzzerLauncher(Path(), [], seeds, self.directory)
        board = Switchboard(self.directory / "switches", ["fault"], ["fault"])
        starts = []

        def command(seconds, random_seed):
            starts.append(random_seed)
            if len(starts) == 3:
                board.turn_off("fault")
            return ["echo", log]

        launcher.command = command
        Hunt(launcher, board, Judge(Path(), ["fault"], self.directory),
             min(os.sched_getaffinity(0)), clears_combinations=False).run(600, 1)
        return starts

    def test_an_engine_that_dies_with_no_saved_input_is_started_again(self):
        self.assertEqual(self.starts_of_an_engine_that_only_prints("#2\tINITED"), [1, 2, 3])

    def test_an_engine_that_cannot_start_is_an_error(self):
        with self.assertRaisesRegex(BenchError, "no such flag"):
            self.starts_of_an_engine_that_only_prints("no such flag")


class ReportTest(unittest.TestCase):
    def test_counts_times_and_statistics(self):
        def trial(name, number, found):
            return FaultTrial(Setup("lib", name, "", "", 30, True, ""), number,
                              Catch(found, {"easy": 0, "hard": 0}, []))

        trials = [trial(name, number, found) for number in range(4) for name, found in (
            ("old", {"easy": 2.0 + number}), ("new", {"easy": 1.0, "hard": 9.0}))]
        rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in
                report(trials, {"lib": ["easy", "hard"]}, ["old", "new"], "old").splitlines()]
        self.assertIn(["all", "new", "2", "2.0", "2-2", "2.00", "0.029", "1.00"], rows)
        self.assertIn(["lib", "easy", "3.0 s (4/4)", "1.0 s (4/4)"], rows)
        self.assertIn(["lib", "hard", "(0/4)", "9.0 s (4/4)"], rows)
