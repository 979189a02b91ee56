import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from benchlib import race_tables, results
from benchlib.command import BenchError
from benchlib.race_tool import turns
from benchlib.results import Setup, Trial
from benchlib.speed_tool import Measurement
from benchlib.standings import arrange


def trial(library: str, contestant: str, edges: int, when: float = 40, version: str = "v 1",
          seconds: int = 60) -> Trial:
    return Trial(Setup(library, contestant, version, "", seconds, False, "digest"), 1, 1, "cpu",
                 edges, [(0.0, 1), (when, edges)], 1000.0, 2, 0, 0, {})


def rows(trials: list[Trial]) -> list[list[str]]:
    text = race_tables.render(arrange(trials, ["a", "b"])[0], "libfuzzer")
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


class ResultsTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def test_a_trial_survives_saving(self) -> None:
        saved = replace(trial("a", "cerebro", 5), bugs={"SEGV in f": 1.5})
        results.save(self.directory, saved)
        self.assertEqual(results.load_all(self.directory), [saved])

    def test_a_damaged_or_later_file_is_named(self) -> None:
        for text in ("{", "[1]", "{}", '{"format_version": 1}', '{"format_version": 2}'):
            (self.directory / "bad.json").write_text(text)
            with self.subTest(text), self.assertRaisesRegex(BenchError, "bad.json"):
                results.load_all(self.directory)


class ReportTest(unittest.TestCase):
    def test_ratios_are_against_the_baseline_and_the_better_peer(self) -> None:
        table = rows([trial("a", "libfuzzer", 100), trial("a", "aflplusplus", 200),
                      trial("a", "cerebro", 400, when=2),
                      trial("b", "libfuzzer", 100), trial("b", "cerebro", 100, when=8)])
        self.assertIn(["a", "cerebro", "1", "400", "400-400", "4.000", "1.000", "1.00", "2.000",
                       "2.0 s", "1,000", "0"], table)
        self.assertIn(["cerebro", "2", "2.000", "1.414", "1.000", "4.0 s", "1.00"], table)

    def test_a_goal_that_is_missed_is_not_averaged_away(self) -> None:
        table = rows([trial("a", "libfuzzer", 100), trial("a", "cerebro", 50)])
        self.assertIn(["cerebro", "1", "0.500", "0.500", "0.500", "never on 1", "1.00"], table)

    def test_edges_past_a_grown_corpus_are_listed(self) -> None:
        table = rows([replace(trial("a", name, edges), grown_edges=1000)
                      for name, edges in (("cerebro", 1030), ("libfuzzer", 1004))])
        self.assertIn(["a", "1,000", "30", "4"], table)

    def test_two_builds_of_one_name_are_not_pooled(self) -> None:
        standings, = arrange([trial("a", "x", 1), trial("a", "x", 2, version="v 2")], ["a"])
        self.assertEqual(standings.contestants, ["x (1)", "x (2)"])

    def test_trials_of_different_lengths_get_separate_tables(self) -> None:
        tables = arrange([trial("a", "x", 1), trial("a", "x", 2, seconds=600)], ["a"])
        self.assertEqual([table.seconds for table in tables], [60, 600])

    def test_contestants_take_turns_to_go_first(self) -> None:
        self.assertEqual(turns(libraries=1, contestants=2, trials=2),
                         [(1, 0, 0), (1, 0, 1), (2, 0, 1), (2, 0, 0)])

    def test_speed_is_compared_within_each_round(self) -> None:
        measurement = Measurement("a", "plain", {"libfuzzer": [10, 5, 20], "x": [20, 10, 10]})
        self.assertEqual(measurement.ratio("x"), 2)
