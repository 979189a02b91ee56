"""Measures what techniques are worth, all in one batch of trials.

The libraries of the set `unpatched` run under ASan and go on past crashes.

  bench/ablate --libraries main,unpatched --cores 0,1 trim solve checksums

Trials already in the results directory are not run again.
"""

from pathlib import Path

from . import ablation, options, results
from .contestants import Contestant
from .libraries import LIBRARY_SETS
from .race_tool import check_earlier_trials, run_pending
from .trials import Entry
from .workspace import CEREBRO


def main() -> None:
    parser = options.new_parser(__doc__)
    parser.add_argument("techniques", nargs="+", metavar="TECHNIQUE")
    parser.add_argument("--engine", default=CEREBRO, help="a name given to bench/build --engine")
    parser.add_argument("--rounds", type=options.positive, default=1,
                        help="each has a few more trials of a library than there are techniques")
    parser.add_argument("--seconds", type=options.positive, default=60,
                        help="of each trial (default: %(default)s)")
    parser.add_argument("--cores", type=options.cores, default=[options.last_core()],
                        metavar="0,1", help="one trial runs on each (default: the last core)")
    parser.add_argument("--results", type=Path, metavar="DIR",
                        help="default: results/ablation in the work directory")
    arguments = parser.parse_args()
    workspace = arguments.workspace
    directory = arguments.results or workspace.root / "results/ablation"
    with workspace.scratch() as store:
        jobs: list[tuple[Entry, int]] = []
        for turn in range(arguments.rounds):
            for library in arguments.libraries:
                sites = library in LIBRARY_SETS["unpatched"]
                rows = ablation.design(arguments.techniques, f"{library} {turn}")
                for number, off in enumerate(rows, start=1 + turn * len(rows)):
                    it = Contestant(f"trial{number}", arguments.engine,
                                    (f"without={','.join(off)}",))
                    jobs.append((Entry(workspace, it.going_on() if sites else it, library,
                                       arguments.seconds, sites, store, sites=sites), number))
        check_earlier_trials(directory, [entry for entry, _ in jobs], replace=False)
        run_pending(jobs, arguments.cores, directory, keep=False)
    print(ablation.render([it for it in results.load_all(directory)
                           if it.setup.library in arguments.libraries], arguments.techniques))
