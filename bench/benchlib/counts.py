"""Compares contestants by how many bugs each of their trials found."""

from collections.abc import Mapping, Sequence
from statistics import mean

from . import stats


def count_cells(name: str, counts: Mapping[str, Sequence[int]], baseline: str) -> list[str]:
    """The mean and the range; then the ratio, p and A12 against the baseline, if it took part."""
    own, theirs = counts[name], counts.get(baseline, ())
    return [f"{mean(own):.1f}", f"{min(own)}-{max(own)}",
            f"{mean(own) / mean(theirs):.2f}" if any(theirs) else "-",
            *(["-", "-"] if name == baseline or not theirs else
              [f"{stats.mann_whitney_p(own, theirs):.3f}", f"{stats.a12(own, theirs):.2f}"])]
