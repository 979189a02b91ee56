"""Measures the engines' own speed against libFuzzer's.

Every engine does the same target work: a hash of its input picks a file of a
fixed corpus. Also measures an empty target, and start-up on SQLite. Contestants
are written as for bench/race; the word threads=N gives a fixed-work target so many
idle threads. Needs bench/build --asan, and --limits for the engines
libfuzzer-no-cmp, cerebro-counters and bare.

  bench/speed
  bench/speed cerebro old --builds plain --libraries sqlite,libpng
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import median

from . import fixed_corpus, logs, machine, markdown, options, stats
from .command import Command, attempt, failure, mebibytes_in_use, pinned, say, started
from .contestants import Contestant, parse_contestant, split_settings
from .libraries import EMPTY, LIBRARIES
from .replay import QUIET_SANITIZERS
from .workspace import AFL, CEREBRO, LIBFUZZER, LIMITS, Workspace, digest, write_atomically

_FORMAT_VERSION = 1
_START_UP_LIBRARY = "sqlite"
_START_UP_ROUNDS = 7
_HANG_SECONDS = 60


@dataclass(frozen=True)
class Measurement:
    target: str
    build: str
    samples: dict[str, list[float]]  # By contestant, one for each round.
    mebibytes: dict[str, float] = field(default_factory=dict)  # The most at a round's end.

    def ratio(self, name: str) -> float:
        """Compares within each round, so that a slow spell of the machine cancels out."""
        return median(ours / theirs
                      for ours, theirs in zip(self.samples[name], self.samples[LIBFUZZER]))


@dataclass(frozen=True)
class Stopwatch:
    workspace: Workspace
    contestants: Sequence[Contestant]
    core: int
    seconds: int
    rounds: int

    def _command(self, contestant: Contestant, library: str, fuzzer: Path, scratch: Path,
                 flags: list[str]) -> Command:
        return pinned(self.core, [fuzzer, "-print_final_stats=1", f"-artifact_prefix={scratch}/",
                                  f"-timeout={_HANG_SECONDS}", *flags,
                                  *self._settings(contestant, library)[0]])

    def _settings(self, contestant: Contestant, library: str) -> tuple[list[str], dict[str, str]]:
        return split_settings(contestant.flags_for(self.workspace, library))

    def _time(self, contestant: Contestant, library: str, flags: list[str]) -> tuple[int, float]:
        """Returns the runs and the wall-clock seconds of one whole process."""
        fuzzer = self.workspace.built_fuzzer(library, contestant.engine)
        with self.workspace.scratch() as scratch:
            command = self._command(contestant, library, fuzzer, scratch, flags)
            start = time.monotonic()
            code, log = attempt(command, env=self._settings(contestant, library)[1],
                                timeout=self.seconds + _HANG_SECONDS)
            elapsed = time.monotonic() - start
        runs = logs.executed_runs(log)
        if code != 0 or runs is None:
            raise failure(command, code, log)
        return runs, elapsed

    def _interleave(self, rounds: int,
                    sample: Callable[[Contestant, int], float]) -> dict[str, list[float]]:
        samples: dict[str, list[float]] = {contestant.name: [] for contestant in self.contestants}
        for number in range(1, rounds + 1):
            for contestant in self.contestants[::1 if number % 2 else -1]:
                samples[contestant.name].append(sample(contestant, number))
        return samples

    def fixed_work(self, library: str, build: str, corpus: Path) -> Measurement:
        """Ends each fuzzer as soon as its wrapper has printed the rate."""
        env = {**QUIET_SANITIZERS, "FIXED_WORK_CORPUS": str(corpus),
               "FIXED_WORK_WARM_UP_RUNS": str(LIBRARIES[library].warm_up_runs),
               "FIXED_WORK_SECONDS": str(self.seconds)}
        mebibytes = {contestant.name: 0.0 for contestant in self.contestants}

        def sample(contestant: Contestant, number: int) -> float:
            fuzzer = self.workspace.built_fuzzer(library, contestant.engine, asan=build == "asan",
                                                 fixed=True)
            flags = [f"-seed={number}", f"-max_total_time={self.seconds + _HANG_SECONDS}"]
            with self.workspace.scratch() as scratch:
                command = self._command(contestant, library, fuzzer, scratch, flags)
                settings = self._settings(contestant, library)[1]
                with started(command, subprocess.PIPE, env=env | settings) as child:
                    lines = []
                    for line in child.stdout or ():
                        if rate := logs.fixed_work_rate(line):
                            mebibytes[contestant.name] = max(mebibytes[contestant.name],
                                                             mebibytes_in_use(child.pid))
                            return rate
                        lines.append(line)
            raise failure(command, child.returncode, "".join(lines))

        say(f"Timing {library}, {build}")
        return Measurement(library, build, self._interleave(self.rounds, sample), mebibytes)

    def empty_target(self) -> Measurement:
        def sample(contestant: Contestant, number: int) -> float:
            runs, elapsed = self._time(contestant, EMPTY.name,
                                       [f"-seed={number}", f"-max_total_time={self.seconds}"])
            return runs / elapsed

        return Measurement(EMPTY.name, "plain", self._interleave(self.rounds, sample))

    def start_up_milliseconds(self, library: str) -> Measurement:
        def sample(contestant: Contestant, number: int) -> float:
            return 1000 * self._time(contestant, library, ["-runs=1"])[1]

        return Measurement(library, "plain", self._interleave(_START_UP_ROUNDS, sample))


def speed_table(measurements: Sequence[Measurement]) -> str:
    """Runs per second and their ratios; for several targets, the geometric mean too."""
    names = list(measurements[0].samples)
    rivals = [name for name in names if name != LIBFUZZER]
    rows = [[each.target, *(f"{median(each.samples[name]):,.0f}" for name in names),
             *(f"{each.ratio(name):.2f}" for name in rivals)] for each in measurements]
    if len(measurements) > 1:
        means = (stats.geometric_mean([each.ratio(name) for each in measurements])
                 for name in rivals)
        rows.append(["Geometric mean", *[""] * len(names), *(f"{mean:.2f}" for mean in means)])
    return markdown.table(["Target", *names, *(f"{name} ratio" for name in rivals)], rows)


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__)
    parser.add_argument("contestants", nargs="*", type=parse_contestant, metavar="CONTESTANT",
                        default=[parse_contestant(CEREBRO)], help="default: cerebro")
    parser.add_argument("--builds", choices=("plain", "asan", "both"), default="both")
    parser.add_argument("--seconds", type=options.positive, default=1,
                        help="timed in each round (default: %(default)s)")
    parser.add_argument("--rounds", type=options.positive, default=3, help="default: %(default)s")
    parser.add_argument("--core", type=options.core, default=options.last_core(),
                        help="default: the last")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save every sample")
    arguments = parser.parse_intermixed_args()
    if all(contestant.name != LIBFUZZER for contestant in arguments.contestants):
        arguments.contestants.insert(0, parse_contestant(LIBFUZZER))
    if len({contestant.name for contestant in arguments.contestants}) < len(arguments.contestants):
        parser.error("two contestants have the same name; write NAME=ENGINE")
    if any(contestant.engine == AFL for contestant in arguments.contestants):
        parser.error(f"{AFL} has no fixed-work build")
    return arguments


def _show(title: str, body: str) -> None:
    print(f"## {title}\n\n{body}\n", flush=True)


def main() -> None:
    arguments = _parse_arguments()
    workspace: Workspace = arguments.workspace
    contestants: list[Contestant] = arguments.contestants
    watch = Stopwatch(workspace, contestants, arguments.core, arguments.seconds, arguments.rounds)
    whole = replace(watch, contestants=[it for it in contestants if it.engine not in LIMITS])
    versions = {each.name: workspace.version(
        workspace.built_fuzzer(arguments.libraries[0], each.engine, fixed=True))
        for each in contestants}
    corpora = {library: fixed_corpus.ensure(workspace, library, arguments.core)
               for library in arguments.libraries}

    speeds: list[Measurement] = []
    for build in ("plain", "asan") if arguments.builds == "both" else (arguments.builds,):
        speeds += [(watch if build == "plain" else whole).fixed_work(library, build, corpus)
                   for library, corpus in corpora.items()]
        _show(f"Fixed work, {build}: runs per second", speed_table(speeds[-len(corpora):]))
        _show(f"Fixed work, {build}: memory in MiB", markdown.table(
            ["Target", *speeds[-1].mebibytes],
            [[each.target, *(f"{it:.0f}" for it in each.mebibytes.values())]
             for each in speeds[-len(corpora):]]))
    speeds.append(whole.empty_target())
    _show("Empty target: runs per second", speed_table(speeds[-1:]))

    start_up = None
    if _START_UP_LIBRARY in corpora:
        start_up = whole.start_up_milliseconds(_START_UP_LIBRARY).samples
        _show(f"Start-up on {_START_UP_LIBRARY}", markdown.table(
            ["Contestant", "Milliseconds"],
            [[name, f"{median(samples):.0f}"] for name, samples in start_up.items()]))
    _show("Setup", markdown.table(["Contestant", "Engine"], list(versions.items()), text_columns=2)
          + f"\n\nMeasured on: {machine.describe()}.")

    if arguments.json:
        write_atomically(arguments.json, json.dumps({
            "format_version": _FORMAT_VERSION, "machine": machine.describe(), "engines": versions,
            "corpus_digests": {library: digest(*sorted(corpus.iterdir()))
                               for library, corpus in corpora.items()},
            "runs_per_second": [asdict(each) for each in speeds],
            "start_up_milliseconds": start_up}, indent=2) + "\n")
