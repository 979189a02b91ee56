"""The text of a race report."""

import math
from collections.abc import Mapping, Sequence
from statistics import median, median_low

from . import markdown, site_tables, stats
from .results import Trial
from .standings import Standings, is_peer, median_edges
from .workspace import AFL, LIBFUZZER

Rivals = Mapping[str, Sequence[Trial]]
_NONE = "-"


def _seconds(value: float) -> str:
    return "never" if math.isinf(value) else f"{value:.1f} s"


def _speed(trials: Sequence[Trial]) -> float:
    return median(trial.runs_per_second for trial in trials)


def _ratio(value: float, reference: float) -> float:
    return value / reference if reference else math.inf


def _time_to_match(trials: Sequence[Trial], baseline: Sequence[Trial]) -> float:
    """When half of the trials had reached the baseline's final median."""
    goal = median_edges(baseline)
    return median_low(stats.time_to_reach(trial.curve, goal) for trial in trials)


def _against_best_peer(name: str, rivals: Rivals) -> float | None:
    peers = [median_edges(trials) for peer, trials in rivals.items() if is_peer(peer)]
    return _ratio(median_edges(rivals[name]), max(peers)) if peers else None


def _library_row(name: str, rivals: Rivals, baseline: str) -> list[str]:
    trials, reference = rivals[name], rivals.get(baseline)
    edges = [trial.edges for trial in trials]
    best = _against_best_peer(name, rivals)
    ratio = p_value = effect = reach = _NONE
    if reference:
        reach = _seconds(_time_to_match(trials, reference))
        ratio = f"{_ratio(median_edges(trials), median_edges(reference)):.3f}"
    if reference and name != baseline:
        theirs = [trial.edges for trial in reference]
        p_value = f"{stats.mann_whitney_p(edges, theirs):.3f}"
        effect = f"{stats.a12(edges, theirs):.2f}"
    return [str(len(trials)), f"{median_edges(trials):,.0f}", f"{min(edges):,}-{max(edges):,}",
            ratio, p_value, effect, _NONE if best is None else f"{best:.3f}", reach,
            f"{_speed(trials):,.0f}", f"{median(trial.findings for trial in trials):g}"]


def _by_library(standings: Standings, baseline: str) -> str:
    return markdown.table(
        ["Library", "Contestant", "Trials", "Edges", "Range", "Ratio", "p", "A12", "To best peer",
         "Time to match", "Runs/s", "Findings"],
        [[library, name, *_library_row(name, rivals, baseline)]
         for library, rivals in standings.trials.items() for name in rivals], text_columns=2)


def _summary(standings: Standings, baseline: str) -> str:
    rows = []
    for name in standings.contestants:
        shared = [rivals for rivals in standings.trials.values()
                  if name in rivals and baseline in rivals]
        if not shared:
            continue
        pairs = [(rivals[name], rivals[baseline]) for rivals in shared]
        edges = [_ratio(median_edges(ours), median_edges(theirs)) for ours, theirs in pairs]
        speed = [_ratio(_speed(ours), _speed(theirs)) for ours, theirs in pairs]
        reach = [_time_to_match(ours, theirs) for ours, theirs in pairs]
        best = [ratio for rivals in shared
                if (ratio := _against_best_peer(name, rivals)) is not None]
        missed = sum(map(math.isinf, reach))
        rows.append([name, str(len(shared)), f"{stats.geometric_mean(edges):.3f}",
                     f"{stats.geometric_mean(best):.3f}" if best else _NONE,
                     f"{min(best):.3f}" if best else _NONE,
                     f"never on {missed}" if missed else _seconds(stats.geometric_mean(reach)),
                     f"{stats.geometric_mean(speed):.2f}"])
    return markdown.table(["Contestant", "Libraries", "Edge ratio", "To best peer", "Lowest",
                           "Time to match", "Runs/s ratio"], rows)


def _past_the_corpus(standings: Standings) -> str:
    def added(trials: Sequence[Trial]) -> str:
        return f"{median(t.edges - t.grown_edges for t in trials):g}" if trials else _NONE

    return markdown.table(
        ["Library", "Grown corpus", *standings.contestants],
        [[library, f"{next(iter(rivals.values()))[0].grown_edges:,}",
          *(added(rivals.get(name, [])) for name in standings.contestants)]
         for library, rivals in standings.trials.items()])


def _bugs(rivals: Rivals) -> str:
    def found(trials: Sequence[Trial], bug: str) -> str:
        times = [trial.bugs[bug] for trial in trials if bug in trial.bugs]
        return f"{len(times)}/{len(trials)}, {_seconds(median(times))}" if times else _NONE

    groups = list(rivals.values())
    bugs = sorted({bug for trials in groups for trial in trials for bug in trial.bugs})
    rows = [[f"`{bug}`", *(found(trials, bug) for trials in groups)] for bug in bugs]
    rows.append(["Distinct bugs in all trials",
                 *(str(len({bug for t in trials for bug in t.bugs})) for trials in groups)])
    rows.append(["Distinct bugs in a trial, median",
                 *(f"{median(len(t.bugs) for t in trials):g}" for trials in groups)])
    rows.append(["Time to the first, median",
                 *(_seconds(median(min(t.bugs.values(), default=math.inf) for t in trials))
                   for trials in groups)])
    return markdown.table(["Bug", *rivals], rows)


def _provenance(standings: Standings) -> list[str]:
    engines = {(name, trial.setup.engine_version, trial.setup.flags)
               for rivals in standings.trials.values()
               for name, trials in rivals.items() for trial in trials}
    machines = sorted({trial.machine for trial in standings.all_trials})
    parts = [markdown.table(["Contestant", "Engine", "Flags"], sorted(engines), text_columns=3),
             f"Measured on: {'; '.join(machines)}."]
    for library, rivals in standings.trials.items():
        if len({t.setup.target_digest for trials in rivals.values() for t in trials}) > 1:
            parts.append(f"**Warning:** the trials of {library} used different builds or seeds.")
    return parts


def render(standings: Standings, baseline: str) -> str:
    if baseline not in standings.contestants:
        baseline = standings.contestants[0]
    parts = [
        f"## Trials of {standings.seconds} s{' under ASan' if standings.asan else ''}",
        f"Medians. Ratio, p (Mann-Whitney U, two-sided) and A12 compare edges with {baseline}'s.\n"
        f"Time to match is the time to reach {baseline}'s final median.\n"
        f"The best peer is the best of those whose names begin with {LIBFUZZER} or {AFL}.",
        _by_library(standings, baseline),
        "Geometric means over the libraries:",
        _summary(standings, baseline),
    ]
    if any(trial.grown_edges for trial in standings.all_trials):
        parts += ["The edges that each added to the grown corpus:", _past_the_corpus(standings)]
    if standings.sites:
        parts += site_tables.render(standings, baseline)
    if standings.asan:
        for library, rivals in standings.trials.items():
            parts += [f"Bugs in {library}: the trials that found each, and their median time.",
                      _bugs(rivals)]
    return "\n\n".join(parts + _provenance(standings))
