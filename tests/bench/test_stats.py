import itertools
import math
import random
import unittest

from benchlib import stats


class StatsTest(unittest.TestCase):
    def test_geometric_mean(self) -> None:
        self.assertAlmostEqual(stats.geometric_mean([2, 8]), 4)
        self.assertEqual(stats.geometric_mean([0, 8]), 0)

    def test_a12_counts_a_tie_as_half(self) -> None:
        self.assertEqual(stats.a12([3, 4], [1, 2]), 1)
        self.assertEqual(stats.a12([1, 2], [3, 4]), 0)
        self.assertEqual(stats.a12([2, 3], [1, 2]), 3.5 / 4)

    def test_five_clear_wins_are_two_of_252_arrangements(self) -> None:
        self.assertAlmostEqual(stats.mann_whitney_p([6, 7, 8, 9, 10], [1, 2, 3, 4, 5]), 2 / 252)

    def test_equal_samples_are_no_evidence(self) -> None:
        self.assertEqual(stats.mann_whitney_p([5] * 30, [5] * 30), 1)

    def test_p_agrees_with_enumeration_when_there_are_ties(self) -> None:
        generator = random.Random(1)
        for _ in range(40):
            pooled = [generator.randrange(5) for _ in range(8)]
            size = generator.randrange(1, 8)
            observed = abs(stats.a12(pooled[:size], pooled[size:]) - 0.5)
            effects = [abs(stats.a12([pooled[i] for i in chosen],
                                     [pooled[i] for i in range(8) if i not in chosen]) - 0.5)
                       for chosen in itertools.combinations(range(8), size)]
            self.assertAlmostEqual(stats.mann_whitney_p(pooled[:size], pooled[size:]),
                                   sum(e >= observed - 1e-9 for e in effects) / len(effects))

    def test_large_samples_use_the_normal_curve(self) -> None:
        # U = 300 against a mean of 312.5 and a variance of 25 * 25 * 51 / 12.
        z = (12.5 - 0.5) / math.sqrt(25 * 25 * 51 / 12)
        self.assertAlmostEqual(stats.mann_whitney_p(range(0, 50, 2), range(1, 50, 2)),
                               math.erfc(z / math.sqrt(2)))

    def test_a_curve_is_a_staircase(self) -> None:
        curve = [(1.0, 10), (4.0, 30)]
        self.assertEqual([stats.edges_at(curve, t) for t in (0, 1, 3.9, 9)], [0, 10, 10, 30])
        self.assertEqual([stats.time_to_reach(curve, g) for g in (10, 11, 31)], [1, 4, math.inf])
