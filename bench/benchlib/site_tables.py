"""The part of a race report that counts crash sites."""

from collections.abc import Mapping, Sequence
from statistics import mean

from . import markdown
from .counts import count_cells
from .standings import Standings, is_peer


def _rows(label: str, counts: Mapping[str, Sequence[int]], baseline: str) -> list[list[str]]:
    best = max((mean(own) for name, own in counts.items() if is_peer(name)), default=0)
    return [[label, name, *count_cells(name, counts, baseline),
             f"{mean(own) / best:.2f}" if best else "-"] for name, own in counts.items()]


def render(standings: Standings, baseline: str) -> list[str]:
    """The totals are of the contestants, and the rounds, that every library has."""
    counts = {library: {name: [len(trial.bugs) for trial in sorted(trials, key=lambda t: t.number)]
                        for name, trials in rivals.items()}
              for library, rivals in standings.trials.items()}
    totals = {name: [sum(row) for row in zip(*(rivals[name] for rivals in counts.values()))]
              for name in standings.contestants
              if all(name in rivals for rivals in counts.values())}
    rows = [row for label, rivals in {**counts, "all": totals}.items()
            for row in _rows(label, rivals, baseline)]
    return [f"Crash sites in a trial, as means. Ratio, p and A12 compare them with {baseline}'s.",
            markdown.table(["Library", "Contestant", "Sites", "Range", "Ratio", "p", "A12",
                            "To best peer"], rows, text_columns=2)]
