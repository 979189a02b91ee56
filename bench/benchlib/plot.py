"""Draws coverage over time."""

import math
from pathlib import Path
from statistics import median

from . import stats
from .command import BenchError
from .standings import Standings

_COLUMNS = 3
_SAMPLES = 120


def draw(standings: Standings, path: Path) -> None:
    """A panel for each library; a line is the median, its band the range of the trials."""
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise BenchError("the plot needs the package python3-matplotlib") from error

    rows = math.ceil(len(standings.trials) / _COLUMNS)
    columns = math.ceil(len(standings.trials) / rows)
    figure = Figure(figsize=(4.2 * columns, 3.1 * rows + 0.4), layout="constrained")
    # Leaving out time 0 keeps the seeds' coverage from stretching the axis.
    times = [standings.seconds * step / _SAMPLES for step in range(1, _SAMPLES + 1)]
    lines = {}
    for panel, (library, rivals) in enumerate(standings.trials.items(), start=1):
        axes = figure.add_subplot(rows, columns, panel, title=library, xlabel="seconds",
                                  ylabel="edges", xlim=(0, standings.seconds))
        axes.grid(alpha=0.3)
        for name, trials in rivals.items():
            color = f"C{standings.contestants.index(name)}"
            samples = [[stats.edges_at(trial.curve, time) for trial in trials] for time in times]
            lines[name], = axes.plot(times, [median(sample) for sample in samples], color=color)
            axes.fill_between(times, [min(sample) for sample in samples],
                              [max(sample) for sample in samples],
                              color=color, alpha=0.15, linewidth=0)
    figure.axes[-1].legend(lines.values(), lines.keys(), loc="lower right")
    figure.savefig(path, dpi=110)
