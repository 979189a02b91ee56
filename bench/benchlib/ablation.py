"""A Plackett-Burman design, and the effects that its trials show.

Each technique is off in half of a library's trials, and any two are off together in a quarter. So
every trial tells something of every technique.
"""

import math
import random
from collections.abc import Callable, Sequence
from itertools import count
from statistics import mean, stdev

from . import markdown
from .contestants import split_settings
from .results import Trial


def design(techniques: Sequence[str], seed: str) -> list[list[str]]:
    """For each trial, the techniques that are off. Another `seed` mixes other interactions in."""
    # Paley's construction.
    prime = next(it for it in count(3, 4) if it >= len(techniques)
                 and all(it % divisor for divisor in range(2, it)))
    squares = {it * it % prime for it in range(prime)}
    columns = random.Random(seed).sample(range(prime), len(techniques))
    return [[], *([name for name, column in zip(techniques, columns)
                   if (row + column) % prime in squares] for row in range(prime))]


def effects(trials: Sequence[Trial], technique: str,
            measure: Callable[[Trial], float]) -> dict[str, float]:
    """By library, the mean of `measure` with the technique less the mean without it."""
    sides: dict[str, tuple[list[float], list[float]]] = {}
    for trial in trials:
        off = split_settings(trial.setup.flags.split())[1]["CEREBRO_WITHOUT"].split(",")
        sides.setdefault(trial.setup.library, ([], []))[technique in off].append(measure(trial))
    return {library: mean(on) - mean(off) for library, (on, off) in sides.items() if on and off}


def _cells(by_library: dict[str, float], scale: float, unit: str) -> list[str]:
    values = [scale * it for it in by_library.values()]
    error = f" ± {stdev(values) / math.sqrt(len(values)):.1f}" if len(values) > 1 else ""
    best = max(by_library, key=lambda it: by_library[it])
    return [f"{mean(values):+.1f}{error}{unit}", f"{best} {scale * by_library[best]:+.1f}{unit}"]


def render(trials: Sequence[Trial], techniques: Sequence[str]) -> str:
    """The errors are standard errors over the libraries."""
    crashing = [it for it in trials if it.setup.sites]
    sites_per_trial = mean(len(it.bugs) for it in crashing) if crashing else 0
    rows = []
    for name in techniques:
        rows.append([name, *_cells(effects(trials, name, lambda it: math.log(it.edges)), 100, "%")])
        if sites_per_trial:
            rows[-1] += _cells(effects(crashing, name, lambda it: len(it.bugs)),
                               100 / sites_per_trial, "%")
    return markdown.table(["Technique", "Edges", "Most on",
                           *["Crash sites", "Most on"] * (sites_per_trial > 0)], rows)
