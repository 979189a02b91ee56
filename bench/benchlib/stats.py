"""The statistics of a race."""

import math
from collections import Counter
from collections.abc import Sequence

# Steps of (seconds, edges covered so far), in order of time.
Curve = Sequence[tuple[float, int]]

# Beyond this many values in all, the exact test is slow and the normal curve is close.
_EXACT_LIMIT = 40


def geometric_mean(values: Sequence[float]) -> float:
    return 0.0 if 0 in values else math.exp(sum(map(math.log, values)) / len(values))


def a12(first: Sequence[float], second: Sequence[float]) -> float:
    """Vargha-Delaney: the chance that a value of `first` beats one of `second`, a tie as half."""
    wins = sum((a > b) + (a == b) / 2 for a in first for b in second)
    return wins / (len(first) * len(second))


def mann_whitney_p(first: Sequence[float], second: Sequence[float]) -> float:
    """The two-sided p-value of the U test; exact for small samples, with ties too."""
    pooled = [*first, *second]
    size, total = len(first), len(pooled)
    # Twice each mid-rank's distance from the mean rank, which is a whole number.
    ranks = [sum((a > b) - (a < b) for b in pooled) for a in pooled]
    observed = abs(sum(ranks[:size]))
    if observed == 0:
        return 1.0
    if total > _EXACT_LIMIT:
        variance = size * len(second) * sum(r * r for r in ranks) / (total * (total - 1))
        return math.erfc((observed - 1) / math.sqrt(2 * variance))

    # ways[k][s] counts the choices of k ranks that add up to s.
    ways: list[Counter[int]] = [Counter() for _ in range(size + 1)]
    ways[0][0] = 1
    for rank in ranks:
        for chosen in range(size, 0, -1):
            for rank_sum, count in ways[chosen - 1].items():
                ways[chosen][rank_sum + rank] += count
    extreme = sum(count for rank_sum, count in ways[size].items() if abs(rank_sum) >= observed)
    return extreme / math.comb(total, size)


def edges_at(curve: Curve, seconds: float) -> int:
    return max((edges for time, edges in curve if time <= seconds), default=0)


def time_to_reach(curve: Curve, goal: float) -> float:
    """Infinite if the curve never gets there."""
    return next((time for time, edges in curve if edges >= goal), math.inf)
