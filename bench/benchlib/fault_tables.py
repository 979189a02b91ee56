"""The results of a race for faults, and their report."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median_low

from . import markdown
from .command import BenchError
from .counts import count_cells
from .fault_hunt import Catch
from .results import Setup
from .workspace import write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class FaultTrial:
    setup: Setup
    number: int
    catch: Catch

    def save(self, path: Path) -> None:
        write_atomically(path, json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}))

    @classmethod
    def load(cls, path: Path) -> "FaultTrial":
        try:
            fields = json.loads(path.read_text())
            if fields["format_version"] != FORMAT_VERSION:
                raise ValueError(f"it has format version {fields['format_version']}")
            return cls(Setup(**fields["setup"]), fields["number"], Catch(**fields["catch"]))
        except (KeyError, TypeError, ValueError) as error:
            raise BenchError(f"{path} is not a trial's result ({error}); move it away") from error


def _catches(trials: Sequence[FaultTrial], library: str, name: str) -> list[Catch]:
    return [trial.catch for trial in sorted(trials, key=lambda trial: trial.number)
            if (trial.setup.library, trial.setup.contestant) == (library, name)]


def _score_rows(label: str, faults: int, counts: dict[str, list[int]],
                baseline: str) -> list[list[str]]:
    return [[label, name, str(faults), *count_cells(name, counts, baseline)] for name in counts]


def _time_to_find(catches: Sequence[Catch], fault: str) -> str:
    times = [catch.found.get(fault, math.inf) for catch in catches]
    middle = median_low(times)
    return (("" if math.isinf(middle) else f"{middle:.1f} s ")
            + f"({sum(map(math.isfinite, times))}/{len(times)})")


def report(trials: Sequence[FaultTrial], faults: dict[str, list[str]], names: Sequence[str],
           baseline: str) -> str:
    """`faults` are by library. Each contestant has the same trials on each."""
    counts = {library: {name: [len(catch.found) for catch in _catches(trials, library, name)]
                        for name in names} for library in faults}
    totals = {name: [sum(row) for row in zip(*(counts[library][name] for library in faults))]
              for name in names}
    count = sum(map(len, faults.values()))
    scores = [row for library in faults
              for row in _score_rows(library, len(faults[library]), counts[library], baseline)]
    missed = {(trial.setup.library, fault) for trial in trials for fault in trial.catch.reached
              if fault not in trial.catch.found}
    return "\n\n".join([
        markdown.table(["Library", "Contestant", "Faults", "Found", "Range", "Ratio", "p", "A12"],
                       scores + _score_rows("all", count, totals, baseline), text_columns=2),
        f"Found is the mean of the trials. {len(missed)} of the {count} faults had their check "
        "run in a trial that did not find them.",
        "The median time to each fault, and the trials that found it:",
        markdown.table(["Library", "Fault", *names],
                       [[library, fault, *(_time_to_find(_catches(trials, library, name), fault)
                                           for name in names)]
                        for library in faults for fault in faults[library]], text_columns=2),
    ]) + "\n"
