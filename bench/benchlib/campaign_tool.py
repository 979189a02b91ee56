"""Measures what a campaign costs: recovery from a crash, a second worker, and -run_dir.

Needs two idle cores, and a library's fuzzers from bench/build.
"""

import argparse
import os
import re
import resource
import statistics
import struct
import time
from pathlib import Path

from . import fixed_corpus, logs, machine, markdown, options
from .command import BenchError, Command, attempt, failure, run, say
from .workspace import BENCH, CEREBRO, REPOSITORY, Workspace

_SEEDS = 10_000  # As in harness/many_seeds.c.
_CRASHES = 200
_RUNS_PER_CRASH = 200

Row = tuple[str, str, str]


def _runs(command: Command, scratch: Path, env: dict[str, str] | None = None) -> int:
    log = run([*command, "-print_final_stats=1"], env=env, cwd=scratch)
    runs = logs.executed_runs(log)
    if not runs:
        raise failure(command, 0, log)
    return runs


def recovery(archive: Path, scratch: Path) -> list[Row]:
    """From a crash to the next worker's first run, as the target itself sees it."""
    fuzzer, corpus, stamps = scratch / "many_seeds", scratch / "many", scratch / "stamps"
    run(["clang", "-O1", "-g", "-fsanitize=fuzzer-no-link", BENCH / "harness/many_seeds.c",
         archive, "-o", fuzzer])
    corpus.mkdir()
    for number in range(_SEEDS):
        (corpus / str(number)).write_bytes(struct.pack("<HH", number, number) + bytes(number % 61))
    command: Command = [fuzzer, corpus, "-keep_going=1", "-seed=1", "-max_total_time=20",
                        f"-runs={_SEEDS + _CRASHES * _RUNS_PER_CRASH}"]
    code, log = attempt(command, env={"CRASH_LOG": str(stamps)}, cwd=scratch)
    loaded = re.search(r"INITED .* corp: (\d+)/", log)
    if not loaded or int(loaded[1]) < _SEEDS:
        raise failure(command, code, log)
    gaps = [(int(after) - int(before)) / 1e6
            for before, after in re.findall(r"c (\d+)\nr (\d+)", stamps.read_text())]
    if len(gaps) < 2:
        raise failure(command, code, log)
    return [(f"Recovery with {_SEEDS:,} seeds, median of {len(gaps) - 1}",
             f"{statistics.median(gaps[1:]):.1f} ms", "under 50 ms"),
            ("  the slowest of them", f"{max(gaps[1:]):.1f} ms", ""),
            ("  a bug's first crash, with its symbolized report", f"{gaps[0]:.1f} ms", "")]


def scaling(workspace: Workspace, arguments: argparse.Namespace, scratch: Path) -> list[Row]:
    """On fixed work, so that a run costs the same whatever the workers have found."""
    library = arguments.library
    fuzzer = workspace.built_fuzzer(library, arguments.engine, fixed=True)
    env = {"FIXED_WORK_CORPUS": str(fixed_corpus.ensure(workspace, library, options.last_core())),
           "FIXED_WORK_SECONDS": "1000000", "FIXED_WORK_WARM_UP_RUNS": "1"}
    ratios = []
    for seed in range(1, min(3, arguments.trials) + 1):
        one, two = (_runs([fuzzer, f"-fork={workers}", f"-seed={seed}",
                           f"-max_total_time={min(5, arguments.seconds)}"], scratch, env)
                    for workers in (1, 2))
        ratios.append(two / one)
    return [(f"Runs of two workers over one, {library}, median of {len(ratios)}",
             f"{statistics.median(ratios):.2f}", "at least 1.8")]


def _timed(command: Command, scratch: Path) -> tuple[float, float, str]:
    """Returns the seconds on the clock, those of all processes' CPU, and the final coverage."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    log = run(command, cwd=scratch)
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return (wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
            "".join(re.findall(r"DONE +(cov: \d+ ft: \d+)", log)))


def recording(workspace: Workspace, arguments: argparse.Namespace, scratch: Path) -> list[Row]:
    """The same runs with and without -run_dir, at a campaign's start, when finds are most."""
    library = arguments.library
    fuzzer = workspace.built_fuzzer(library, arguments.engine)
    seeds = workspace.seeds(library)
    (scratch / "trial").mkdir()
    runs = _runs([fuzzer, "trial", seeds, "-seed=1", f"-max_total_time={arguments.seconds}"],
                 scratch)
    walls, cpus = [], []
    for trial in range(arguments.trials):
        results = {}
        for records in (trial % 2 == 0, trial % 2 != 0):
            corpus = scratch / f"corpus-{trial}-{records}"
            corpus.mkdir()
            flags = [f"-run_dir=run-{trial}"] if records else []
            results[records] = _timed(
                [fuzzer, corpus, seeds, "-seed=1", f"-runs={runs}", "-reload=0", *flags], scratch)
        if results[True][2] != results[False][2]:
            say(f"The runs of a pair differ: {results[False][2]} and {results[True][2]}")
        walls.append(results[True][0] / results[False][0] - 1)
        cpus.append(results[True][1] / results[False][1] - 1)
    return [(f"Time that -run_dir adds, {library}, median of {len(walls)} pairs",
             f"{statistics.median(walls):+.1%}", "under 2%"),
            ("  the pairs' range", f"{min(walls):+.1%} to {max(walls):+.1%}", ""),
            ("  CPU time, with the supervisor's", f"{statistics.median(cpus):+.1%}", "")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work-dir", type=Path, default=REPOSITORY / "build-bench", metavar="DIR",
                        help="as given to bench/build (default: build-bench)")
    parser.add_argument("--archive", type=Path, default=REPOSITORY / "build/libcerebro_engine.a",
                        help="for the recovery (default: build/libcerebro_engine.a)")
    parser.add_argument("--library", default="sqlite", help="default: sqlite")
    parser.add_argument("--engine", default=CEREBRO, metavar="NAME",
                        help="as given to bench/build (default: cerebro)")
    parser.add_argument("--seconds", type=options.positive, default=6, help="of a run (default: 6)")
    parser.add_argument("--trials", type=options.positive, default=5, help="default: 5")
    arguments = parser.parse_args()
    if not arguments.archive.exists():
        raise BenchError(f"{arguments.archive} is missing; build it, or pass --archive")
    if len(os.sched_getaffinity(0)) < 2:
        say("There is only one core, so a second worker cannot gain.")
    workspace = Workspace(arguments.work_dir.resolve())
    with workspace.scratch() as scratch:
        say("Measuring recovery")
        rows = recovery(arguments.archive.resolve(), scratch)
        say("Measuring two workers")
        rows += scaling(workspace, arguments, scratch)
        say("Measuring -run_dir")
        rows += recording(workspace, arguments, scratch)
    print(markdown.table(["Figure", "Measured", "Goal"], rows))
    print(f"\n{machine.describe()}")
