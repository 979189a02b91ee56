"""Arranges the trials of several races for comparison."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from .results import Setup, Trial
from .workspace import AFL, LIBFUZZER


@dataclass(frozen=True)
class Standings:
    """Trials of one length and one kind of race."""

    seconds: int
    asan: bool
    sites: bool
    trials: Mapping[str, Mapping[str, Sequence[Trial]]]  # By library, then by contestant.

    @property
    def contestants(self) -> list[str]:
        return sorted({name for rivals in self.trials.values() for name in rivals})

    @property
    def all_trials(self) -> list[Trial]:
        return [trial for rivals in self.trials.values() for trials in rivals.values()
                for trial in trials]


def median_edges(trials: Sequence[Trial]) -> float:
    return median(trial.edges for trial in trials)


def is_peer(contestant: str) -> bool:
    return contestant.startswith((LIBFUZZER, AFL))


def _label(setup: Setup, setups: set[Setup]) -> str:
    """The contestant's name, with whatever tells it from others of that name."""
    namesakes = [other for other in setups if other.contestant == setup.contestant]
    details = []
    if any(other.engine_version != setup.engine_version for other in namesakes):
        details.append(setup.engine_version.split()[-1])
    if any(other.flags != setup.flags for other in namesakes):
        details.append(setup.flags or "no flags")
    return f"{setup.contestant} ({', '.join(details)})" if details else setup.contestant


def arrange(trials: Sequence[Trial], libraries: Sequence[str]) -> list[Standings]:
    """One table for each length and kind of race, over the libraries named."""
    groups: dict[tuple[int, bool, bool], list[Trial]] = defaultdict(list)
    for trial in trials:
        if trial.setup.library in libraries:
            groups[trial.setup.seconds, trial.setup.asan, trial.setup.sites].append(trial)

    arranged = []
    for kind, group in sorted(groups.items()):
        setups = {trial.setup for trial in group}
        table: dict[str, dict[str, list[Trial]]] = {library: {} for library in libraries}
        for trial in group:
            table[trial.setup.library].setdefault(_label(trial.setup, setups), []).append(trial)
        arranged.append(Standings(*kind, {library: dict(sorted(rivals.items()))
                                          for library, rivals in table.items() if rivals}))
    return arranged
