import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from benchlib import logs
from benchlib.contestants import parse_contestant, split_settings
from benchlib.launchers import AflLauncher
from benchlib.libraries import LIBRARIES, LIBRARY_SETS
from benchlib.results import Trial
from benchlib.seeds import write_seeds
from benchlib.sites import STACK_OVERFLOW, crash_site
from benchlib.standings import arrange
from benchlib.trials import make_launcher
from benchlib.workspace import Workspace

from test_report import rows, trial

SOURCE = Path("/w/src/xa")
OVERFLOW = """==1==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x60 at pc 0x55
    #0 0x51 in strlen (/w/bin/xa/libfuzzer.asan+0x1)
    #1 0x52 in __wrap_fputs /repo/bench/harness/box/streams.c:3:1
    #2 0x53 in report /w/src/xa/src/xa.c:9:1
    #3 0x54 in program_main /w/src/xa/src/xa.c:2:1

allocated by thread T0 here:
    #0 0x55 in malloc (/w/bin/xa/libfuzzer.asan+0x2)
    #1 0x56 in new_line /w/src/xa/src/xa.c:1:1
"""


def found(library: str, contestant: str, number: int, sites: str) -> Trial:
    """A trial that has found one site for each letter."""
    plain = trial(library, contestant, 100)
    return replace(plain, setup=replace(plain.setup, asan=True, sites=True), number=number,
                   bugs=dict.fromkeys(sites, 1.0))


class SiteTest(unittest.TestCase):
    def test_the_site_is_the_first_function_of_the_library(self) -> None:
        self.assertEqual(crash_site(OVERFLOW, SOURCE), "report")

    def test_all_stack_overflows_are_one(self) -> None:
        log = OVERFLOW.replace("heap-buffer-overflow", "stack-overflow")
        self.assertEqual(crash_site(log, SOURCE), STACK_OVERFLOW)

    def test_a_crash_outside_the_library_has_none_whoever_allocated_the_block(self) -> None:
        self.assertIsNone(crash_site(OVERFLOW.replace("src/xa/", "src/xa2/", 2), SOURCE))

    def test_a_timeout_has_none(self) -> None:
        log = OVERFLOW.replace("AddressSanitizer: heap-buffer-overflow", "libFuzzer: timeout")
        self.assertIsNone(crash_site(log, SOURCE))


class ContestantTest(unittest.TestCase):
    def test_every_build_of_cerebro_keeps_going_and_peers_are_left_alone(self) -> None:
        self.assertEqual([parse_contestant(text).going_on().flags for text in
                          ("old -schedule=base", "libfuzzer -fork=1", "aflplusplus")],
                         [("-keep_going=1", "-schedule=base"), ("-fork=1",), ()])

    def test_words_in_capitals_set_the_environment(self) -> None:
        flags, settings = split_settings(
            ["without=trim", "-dict=A=B", "CEREBRO_WITHOUT=debt", "AFL_X=1", "MMOPT"])
        self.assertEqual(flags, ["-dict=A=B", "MMOPT"])
        self.assertEqual((settings["CEREBRO_WITHOUT"], settings["AFL_X"]), ("trim,debt", "1"))

    def test_afl_gets_its_environment_and_no_random_seed(self) -> None:
        launcher = AflLauncher(Path("afl"), Path("f"), ["AFL_X=1", "-l", "2"], Path("s"), Path("d"))
        self.assertEqual(launcher.env["AFL_X"], "1")
        self.assertEqual(" ".join(map(str, launcher.command(5, 99))),
                         "afl -V 5 -i s -o d/afl -l 2 -- f")

    def test_cmplog_can_be_left_out(self) -> None:
        def words(*flags: str) -> str:
            launcher = make_launcher(Workspace(Path("/w")), "xa", Path("f"), Path("cmplog"),
                                     list(flags), Path("s"), Path("d"))
            return " ".join(map(str, launcher.command(5, 1)[7:]))

        self.assertEqual([words(), words("-c", "-")], ["-c cmplog -- f", "-c - -- f"])

    def test_runs_are_read_from_the_lines_of_fork(self) -> None:
        self.assertEqual(logs.executed_runs("#10: cov: 1 ft: 1\n#250: cov: 2 ft: 3\n"), 250)


class TableTest(unittest.TestCase):
    def test_sites_are_summed_by_round_and_set_against_the_best_peer(self) -> None:
        table = rows([found(library, name, number, sites)
                      for library, name, *rounds in (
                          ("a", "libfuzzer", "x", "x"), ("b", "libfuzzer", "", "uv"),
                          ("a", "libfuzzer-fork", "xy", "xz"), ("b", "libfuzzer-fork", "u", "u"),
                          ("a", "cerebro", "xyz", "xyz"), ("b", "cerebro", "u", "uvw"))
                      for number, sites in enumerate(rounds, 1)])
        self.assertIn(["a", "cerebro", "3.0", "3-3", "3.00", "0.333", "1.00", "1.50"], table)
        self.assertIn(["all", "cerebro", "5.0", "4-6", "2.50", "0.333", "1.00", "1.67"], table)

    def test_a_contestant_that_missed_a_library_has_no_total(self) -> None:
        table = rows([found("a", "libfuzzer", 1, "x"), found("a", "cerebro", 1, "x"),
                      found("b", "cerebro", 1, "uv")])
        self.assertEqual([row for row in table if row[:1] == ["all"]],
                         [["all", "cerebro", "3.0", "3-3", "-", "-", "-", "-"]])

    def test_sites_are_not_pooled_with_bugs(self) -> None:
        sites = found("a", "cerebro", 1, "x")
        bugs = replace(sites, setup=replace(sites.setup, sites=False))
        self.assertEqual([table.sites for table in arrange([sites, bugs], ["a"])], [False, True])


class SeedsTest(unittest.TestCase):
    def test_each_target_has_one_to_four(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            workspace = Workspace(Path(directory))
            for name in LIBRARY_SETS["unpatched"]:
                write_seeds(workspace, LIBRARIES[name])
                with self.subTest(name):
                    self.assertIn(len(list(workspace.seeds(name).iterdir())), range(1, 5))
