import itertools
import unittest
from dataclasses import replace

from benchlib import ablation

from test_report import trial

NAMES = list("abcdefghi")


class AblationTest(unittest.TestCase):
    def test_each_technique_is_off_in_half_of_the_trials_and_each_pair_in_a_quarter(self):
        rows = ablation.design(NAMES, "seed")
        self.assertEqual(len(rows), 12)
        for name in NAMES:
            self.assertEqual(sum(name in row for row in rows), 6)
        for first, second in itertools.combinations(NAMES, 2):
            self.assertEqual(sum(first in row and second in row for row in rows), 3)

    def test_effects_that_add_up_are_told_apart(self):
        trials = []
        for off in ablation.design(NAMES, "seed"):
            it = trial("xa", "any", 1000 - 70 * ("a" in off) + 20 * ("b" in off))
            trials.append(replace(it, setup=replace(it.setup, flags=f"without={','.join(off)}")))
        for name, effect in {"a": 70, "b": -20, "c": 0}.items():
            self.assertAlmostEqual(ablation.effects(trials, name, lambda it: it.edges)["xa"],
                                   effect)
