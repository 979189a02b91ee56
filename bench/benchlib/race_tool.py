"""Races fuzzing engines for coverage, or under ASan for bugs.

A contestant is one argument, '[NAME=]ENGINE [FLAG...]'. ENGINE is libfuzzer,
aflplusplus, cerebro or another name given to bench/build --engine; or, for a
program as it is, aflplusplus-fork or cerebro-run. In a flag,
{library} is the library's name and {source} its source directory.

  bench/race
  bench/race cerebro 'base=cerebro -schedule=base' --baseline base
  bench/race --asan --libraries stb_image --seconds 300 --results build-bench/results/bugs
  bench/race --sites
  bench/race --programs

Trials already in the results directory are not run again.
"""

import argparse
from pathlib import Path

from . import options, report_tool, results
from .command import BenchError, say
from .contestants import Contestant, parse_contestant
from .libraries import LIBRARY_SETS
from .parallel import for_each_on_cores
from .programs import PROGRAMS
from .trials import Entry
from .workspace import AFL, AFL_FORK, CEREBRO, CEREBRO_RUN, LIBFUZZER, Workspace

# Its other way past crashes than being restarted. Which finds more depends on the target.
_LIBFUZZER_FORK = f"{LIBFUZZER}-fork={LIBFUZZER} -fork=1 -ignore_crashes=1"
_TWIN = f"cerebro-fork={CEREBRO_RUN} -in_process=0"


def _fill_in_defaults(arguments: argparse.Namespace) -> None:
    if arguments.programs:
        arguments.sites = True
        arguments.baseline = arguments.baseline or AFL_FORK
        arguments.libraries = arguments.libraries or list(PROGRAMS)
        arguments.results = arguments.results or arguments.workspace.root / "results/programs"
        arguments.contestants = arguments.contestants or [
            parse_contestant(text) for text in (AFL_FORK, _TWIN, CEREBRO_RUN)]
    sites: bool = arguments.sites
    arguments.asan |= sites
    arguments.libraries = arguments.libraries or LIBRARY_SETS["unpatched" if sites else "main"]
    arguments.results = arguments.results or (
        arguments.workspace.root / "results" / ("sites" if sites else "race"))
    contestants = arguments.contestants or [
        parse_contestant(text) for text in ((LIBFUZZER, _LIBFUZZER_FORK, AFL, CEREBRO_RUN) if sites
                                            else (LIBFUZZER, AFL, CEREBRO))]
    arguments.contestants = [each.going_on() if sites else each for each in contestants]


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__, default_libraries="main, or unpatched with --sites")
    parser.set_defaults(libraries=None)
    parser.add_argument("contestants", nargs="*", type=parse_contestant, metavar="CONTESTANT",
                        help="default: libfuzzer aflplusplus cerebro, and with --sites also "
                             f"'{_LIBFUZZER_FORK}', and {CEREBRO_RUN} for cerebro")
    parser.add_argument("--trials", type=options.positive, default=5, help="default: %(default)s")
    parser.add_argument("--seconds", type=options.positive, default=60,
                        help="of each trial (default: %(default)s)")
    parser.add_argument("--cores", type=options.cores, default=[options.last_core()],
                        metavar="0,1", help="one trial runs on each (default: the last core)")
    parser.add_argument("--asan", action="store_true",
                        help="fuzz the ASan builds and count distinct bugs")
    parser.add_argument("--sites", action="store_true",
                        help="as --asan, but go on past crashes and count crash sites")
    parser.add_argument("--programs", action="store_true",
                        help="as --sites, on programs as they are; it builds them itself")
    parser.add_argument("--grow", type=options.positive, metavar="SECONDS",
                        help="start from the corpus that the first contestant grows in so long")
    parser.add_argument("--results", type=Path, metavar="DIR",
                        help="default: results/race or results/sites in the work directory")
    parser.add_argument("--replace", action="store_true",
                        help="discard these contestants' trials that had another build or setup")
    parser.add_argument("--keep-files", action="store_true",
                        help="keep each trial's corpus, findings and log beside its result")
    parser.add_argument("--with", dest="others", type=Path, action="append", default=[],
                        metavar="DIR", help="report another race's trials too; may be repeated")
    report_tool.add_baseline_option(parser)
    arguments = parser.parse_intermixed_args()
    _fill_in_defaults(arguments)
    names = [contestant.name for contestant in arguments.contestants]
    if len(set(names)) < len(names):
        parser.error("two contestants have the same name; write NAME=ENGINE")
    for directory in arguments.others:
        if not directory.is_dir():
            parser.error(f"--with: {directory} is not a directory")
    return arguments


def check_earlier_trials(directory: Path, entries: list[Entry], replace: bool) -> None:
    """Keeps trials of different setups from being pooled under one name."""
    setups = {(entry.setup.library, entry.setup.contestant): entry.setup for entry in entries}
    for trial in results.load_all(directory):
        earlier = trial.setup
        current = setups.get((earlier.library, earlier.contestant), earlier)
        if current == earlier:
            continue
        path = results.trial_path(directory, earlier, trial.number)
        if not replace:
            changed = [key for key, value in vars(current).items() if vars(earlier)[key] != value]
            raise BenchError(f"{path} had another {' and '.join(changed)}; rename the contestant, "
                             "or pass other --results, or --replace")
        path.unlink()


def turns(libraries: int, contestants: int, trials: int) -> list[tuple[int, int, int]]:
    """The order of (trial, library, contestant): rivals run back to back, led by each in turn."""
    return [(number, library, (place + number - 1) % contestants)
            for number in range(1, trials + 1)
            for library in range(libraries) for place in range(contestants)]


def run_pending(jobs: list[tuple[Entry, int]], cores: list[int], directory: Path,
                keep: bool) -> None:
    """Runs the numbered trials that have no result in `directory` yet."""
    pending = [(entry, number) for entry, number in jobs
               if not results.trial_path(directory, entry.setup, number).exists()]
    minutes = sum(entry.setup.seconds for entry, _ in pending) / len(cores) / 60
    say(f"{len(pending)} of {len(jobs)} trials to run: {minutes:.1f} minutes of fuzzing")

    def run_one(job: tuple[Entry, int], core: int) -> None:
        entry, number = job
        files = results.trial_path(directory, entry.setup, number).with_suffix("")
        trial = entry.run_trial(number, core, files if keep else None)
        results.save(directory, trial)
        say(f"{entry.setup.library}, {entry.setup.contestant}, trial {number}: "
            f"{trial.edges:,} edges, {trial.runs_per_second:,.0f} runs/s, "
            f"{trial.findings} findings" + f", {len(trial.bugs)} sites" * entry.setup.sites)

    for_each_on_cores(pending, run_one, cores)


def _grow(workspace: Workspace, contestant: Contestant, libraries: list[str], seconds: int,
          cores: list[int], directory: Path) -> dict[str, Path]:
    """Returns each library's corpus. One that is in `directory` is not grown again."""
    homes = {library: directory / f"{library}.{contestant.name}.grown-{seconds}s"
             for library in libraries}

    def grow_one(library: str, core: int) -> None:
        with workspace.scratch() as store:
            partial = homes[library].with_suffix(".partial")
            Entry(workspace, contestant, library, seconds, False, store).run_trial(0, core, partial)
            partial.rename(homes[library])
        say(f"{library}: grown for {seconds} s")

    for_each_on_cores([it for it in libraries if not homes[it].exists()], grow_one, cores)
    return {library: home / "corpus" for library, home in homes.items()}


def main() -> None:
    arguments = _parse_arguments()
    workspace = arguments.workspace
    directory = arguments.results
    grown = _grow(workspace, arguments.contestants[0], arguments.libraries, arguments.grow,
                  arguments.cores, directory) if arguments.grow else {}
    with workspace.scratch() as store:
        grid = [[Entry(workspace, contestant, library, arguments.seconds, arguments.asan, store,
                       grown.get(library), arguments.sites, arguments.programs)
                 for contestant in arguments.contestants] for library in arguments.libraries]
        check_earlier_trials(directory, sum(grid, []), arguments.replace)
        jobs = [(grid[row][column], number)
                for number, row, column in turns(len(grid), len(grid[0]), arguments.trials)]
        run_pending(jobs, arguments.cores, directory, arguments.keep_files)
    report_tool.publish([directory, *arguments.others], arguments.libraries, arguments.baseline,
                        directory)
