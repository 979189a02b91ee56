"""Races fuzzing engines for the faults that bench/build --faults has planted.

Contestants are as in bench/race. Trials already in the results directory are not run again.

  bench/bugs
  bench/bugs cerebro 'base=cerebro -schedule=base' --baseline base

With --choose, the contestants fuzz the builds of bench/build --candidates instead, and
bench/faults gets a sample of the faults that any of them has found.
"""

import argparse
import hashlib
import shlex
from dataclasses import dataclass
from pathlib import Path

from . import options, planting, results
from .command import BenchError, say
from .contestants import Contestant, parse_contestant
from .fault_hunt import Catch, Hunt, Judge, Switchboard
from .fault_tables import FaultTrial, report
from .parallel import for_each_on_cores
from .race_tool import turns
from .trials import SEEDS_PER_TRIAL, make_launcher
from .workspace import AFL, AFL_CMPLOG, CEREBRO, LIBFUZZER, Workspace, digest, write_atomically

# Each fault found costs a restart, so more would leave little of a trial.
_MAX_CHOSEN = 16


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__)
    parser.set_defaults(libraries=planting.libraries_with_faults())
    parser.add_argument("contestants", nargs="*", type=parse_contestant, metavar="CONTESTANT",
                        default=[parse_contestant(name) for name in (LIBFUZZER, AFL, CEREBRO)],
                        help="default: libfuzzer aflplusplus cerebro")
    parser.add_argument("--trials", type=options.positive, default=4, help="default: %(default)s")
    parser.add_argument("--seconds", type=options.positive, default=30,
                        help="of each trial (default: %(default)s)")
    parser.add_argument("--cores", type=options.cores, default=[options.last_core()],
                        metavar="0,1", help="one trial runs on each (default: the last core)")
    parser.add_argument("--results", type=Path, metavar="DIR",
                        help="default: results/faults or results/candidates in the work directory")
    parser.add_argument("--baseline", metavar="NAME", help="default: the first contestant")
    parser.add_argument("--choose", action="store_true", help="choose each library's faults")
    arguments = parser.parse_intermixed_args()
    names = [contestant.name for contestant in arguments.contestants]
    if len(set(names)) < len(names):
        parser.error("two contestants have the same name; write NAME=ENGINE")
    if arguments.baseline not in (None, *names):
        parser.error(f"--baseline: {arguments.baseline} is not a contestant")
    return arguments


@dataclass(frozen=True)
class _Entry:
    """A contestant on a copy of a library."""

    workspace: Workspace
    contestant: Contestant
    library: str
    which: str
    seconds: int

    @property
    def copy(self) -> str:
        return f"{self.library}.{self.which}"

    def fuzzer(self, engine: str) -> Path:
        return self.workspace.built_fuzzer(self.copy, engine, asan=True)

    def setup(self) -> results.Setup:
        return results.Setup(
            self.library, self.contestant.name,
            self.workspace.version(self.fuzzer(self.contestant.engine)),
            shlex.join(self.contestant.flags), self.seconds, True,
            digest(self.fuzzer(LIBFUZZER), *sorted(self.workspace.seeds(self.copy).iterdir())))

    def hunt(self, number: int, core: int, known: set[str]) -> Catch:
        """Leaves the `known` faults off, and any that could change the run of a seed."""
        names = planting.planted_names(self.workspace, self.copy)
        with self.workspace.scratch() as directory:
            judge = Judge(self.fuzzer(LIBFUZZER), names, directory)
            _, seeds = judge.replay(sorted(self.workspace.seeds(self.copy).iterdir()), ())
            board = Switchboard(directory / "switches", names,
                                set(names) - known - set(seeds.guarded()))
            launcher = make_launcher(
                self.workspace, self.copy, self.fuzzer(self.contestant.engine),
                self.fuzzer(AFL_CMPLOG) if self.contestant.engine == AFL else None,
                self.contestant.flags_for(self.workspace, self.library),
                self.workspace.seeds(self.copy), directory)
            hunt = Hunt(launcher, board, judge, core, self.which == planting.CANDIDATES)
            return hunt.run(self.seconds, number * SEEDS_PER_TRIAL)


def _earlier_catches(directory: Path, library: str) -> list[Catch]:
    return [FaultTrial.load(path).catch for path in sorted(directory.glob(f"{library}.*.json"))]


def _choose(directory: Path, library: str) -> None:
    """The sample depends on the faults' names alone, not on who found them or when."""
    found = {name for catch in _earlier_catches(directory, library) for name in catch.memory_errors}
    chosen = sorted(found, key=lambda name: hashlib.sha1(name.encode()).digest())[:_MAX_CHOSEN]
    say(f"{library}: chose {len(chosen)} of the {len(found)} faults found")
    if chosen:
        write_atomically(planting.list_path(library), "".join(f"{n}\n" for n in sorted(chosen)))


def main() -> None:
    arguments = _parse_arguments()
    workspace: Workspace = arguments.workspace
    which = planting.CANDIDATES if arguments.choose else planting.CHOSEN
    directory: Path = arguments.results or workspace.root / "results" / which
    faults = {library: planting.planted_names(workspace, f"{library}.{which}")
              for library in arguments.libraries}
    grid = [[_Entry(workspace, contestant, library, which, arguments.seconds)
             for contestant in arguments.contestants] for library in arguments.libraries]
    setups = {entry: entry.setup() for row in grid for entry in row}
    jobs = {results.trial_path(directory, setups[grid[row][column]], number):
            (grid[row][column], number)
            for number, row, column in turns(len(grid), len(grid[0]), arguments.trials)}
    for path, (entry, _) in jobs.items():
        if path.exists() and FaultTrial.load(path).setup != setups[entry]:
            raise BenchError(f"{path} had another build or setup; rename the contestant, "
                             "or pass other --results")

    def run_one(path: Path, core: int) -> None:
        entry, number = jobs[path]
        earlier = _earlier_catches(directory, entry.library) if arguments.choose else []
        catch = entry.hunt(number, core, {name for other in earlier for name in other.found})
        FaultTrial(setups[entry], number, catch).save(path)
        say(f"{entry.library}, {entry.contestant.name}, trial {number}: {len(catch.found)} faults")

    pending = [path for path in jobs if not path.exists()]
    minutes = len(pending) * arguments.seconds / len(arguments.cores) / 60
    say(f"{len(pending)} of {len(jobs)} trials to run: {minutes:.1f} minutes of fuzzing")
    for_each_on_cores(pending, run_one, arguments.cores)
    if arguments.choose:
        for library in arguments.libraries:
            _choose(directory, library)
        return
    names = [contestant.name for contestant in arguments.contestants]
    text = report([FaultTrial.load(path) for path in jobs], faults, names,
                  arguments.baseline or names[0])
    write_atomically(directory / "report.md", text)
    print(text, end="")
