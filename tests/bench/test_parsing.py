import argparse
import unittest
from pathlib import Path

from benchlib import logs
from benchlib.apt import release_entries, source_entries
from benchlib.contestants import Contestant, parse_contestant
from benchlib.cpu_tool import samples_by_place
from benchlib.workspace import Workspace

OVERFLOW = """==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60 at pc 0x55
    #0 0x51 in __asan_memcpy (fuzzer+0x1)
    #1 0x52 in copy_row image.c:3:1
    #2 0x53 in decode image.c:9:1

allocated by thread T0 here:
    #0 0x54 in malloc (fuzzer+0x2)
    #1 0x55 in new_row image.c:1:1
"""

ASSERTION = """==1== ERROR: libFuzzer: deadly signal
    #0 0x51 in __sanitizer_print_stack_trace (fuzzer+0x1)
    #1 0x52 in fuzzer::PrintStackTrace() (fuzzer+0x2)
    #2 0x53  (libc.so.6+0x3)
    #3 0x54 in abort abort.c:79:7
    #4 0x55 in a image.c:1:1
    #5 0x56 in b image.c:2:1
    #6 0x57 in c image.c:3:1
    #7 0x58 in d image.c:4:1
"""


class LogsTest(unittest.TestCase):
    def test_runs_come_from_the_best_line_there_is(self) -> None:
        status = "#2\tINITED cov: 1\n#64\tNEW    cov: 2\n"
        self.assertIsNone(logs.executed_runs("no such flag"))
        self.assertEqual(logs.executed_runs(status), 64)
        self.assertEqual(logs.executed_runs(status + "Done 70 runs in 1 second(s)\n"), 70)
        self.assertEqual(logs.executed_runs(status + "stat::number_of_executed_units: 71\n"), 71)

    def test_fixed_work_rate(self) -> None:
        self.assertEqual(logs.fixed_work_rate("fixed work: 12.5 runs per second\n"), 12.5)
        self.assertIsNone(logs.fixed_work_rate("fixed work: no files in corpus\n"))

    def test_afl_runs(self) -> None:
        self.assertEqual(logs.afl_runs("run_time   : 3\nexecs_done   : 900\n"), 900)

    def test_a_signature_uses_the_first_stack_only(self) -> None:
        self.assertEqual(logs.bug_signature(OVERFLOW), "heap-buffer-overflow in copy_row < decode")

    def test_a_signature_skips_the_runtime_and_keeps_three_frames(self) -> None:
        self.assertEqual(logs.bug_signature(ASSERTION), "deadly signal in a < b < c")

    def test_a_timeout_is_not_a_bug(self) -> None:
        self.assertIsNone(logs.bug_signature("==1== ERROR: libFuzzer: timeout after 5 seconds"))

    def test_an_unfinished_input_of_a_merge_has_no_edges(self) -> None:
        control = "STARTED 0 1\nFT 0 8\nCOV 0 3 4\nSTARTED 1 1\nFT 1\nCOV 1\nSTARTED 2 5\n"
        self.assertEqual(logs.new_edges_by_input(control), {0: {3, 4}, 1: set()})
        self.assertEqual(logs.last_started_input(control), 2)


class ContestantTest(unittest.TestCase):
    def test_the_name_defaults_to_the_engine(self) -> None:
        self.assertEqual(parse_contestant("cerebro"), Contestant("cerebro", "cerebro", ()))

    def test_flags_can_differ_by_library(self) -> None:
        contestant = parse_contestant("p=old -dict={library}.dict -profile={source}/p.json")
        self.assertEqual((contestant.name, contestant.engine), ("p", "old"))
        self.assertEqual(contestant.flags_for(Workspace(Path("/w")), "mujs"),
                         ["-dict=mujs.dict", "-profile=/w/src/mujs/p.json"])

    def test_names_must_suit_a_file_name(self) -> None:
        for text in ("", "a/b", "a=", "-schedule=base", "a.b=cerebro"):
            with self.subTest(text), self.assertRaises(argparse.ArgumentTypeError):
                parse_contestant(text)


class SourcesTest(unittest.TestCase):
    def test_only_debians_main_archives_are_asked_once_each(self) -> None:
        targets = ("Debian|file:/a/|stable|main\nDebian|file:/a/|stable|main\n"
                   "Debian|file:/a/|stable|contrib\nVendor|file:/b/|stable|main\n")
        self.assertEqual(source_entries(targets), ["deb-src file:/a/ stable main"])

    def test_another_release_is_not_asked_of_update_archives(self) -> None:
        targets = ("Debian|file:/a/|old|main\nDebian|file:/a/|old-updates|main\n"
                   "Debian|file:/security/|old-security|main\nVendor|file:/b/|old|main\n")
        self.assertEqual(release_entries(targets, "new"), ["deb file:/a/ new main"])


class CpuShareTest(unittest.TestCase):
    def test_samples_go_to_the_code_that_they_hit(self) -> None:
        def place(*frames):
            files = {"k": "[kernel.kallsyms]", "c": "/lib/libc.so.6", "f": "/bin/fuzzer",
                     "z": "/lib/libz.so.1"}
            stack = "".join(f"\t    5a {frame[2:]} ({files[frame[0]]})\n" for frame in frames)
            (only,) = samples_by_place(f"\n{stack}\n", "fuzzer", {"parse"}).elements()
            return only

        self.assertEqual(place("f parse", "f Run"), "Target")
        self.assertEqual(place("z [unknown]", "f parse"), "Target")
        self.assertEqual(place("k clear_page", "c malloc", "f parse"), "System for it")
        self.assertEqual(place("c memcmp_avx2", "f memcmp", "f parse"), "System for it")
        self.assertEqual(place("f __sanitizer_cov_trace_cmp4", "f parse"), "Engine")
        self.assertEqual(place("c memmove_avx", "f memcpy", "f Mutate"), "C library for it")
        self.assertEqual(place("k ext4_create", "c open", "f Save"), "Kernel for it")
