"""Reports the trials of one or more races together.

  bench/report build-bench/results/race build-bench/results/peers
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from . import options, plot, race_tables, results
from .command import BenchError, say
from .standings import arrange
from .workspace import LIBFUZZER, write_atomically


def add_baseline_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="NAME",
                        help=f"the contestant to compare with (default: {LIBFUZZER}, if it ran)")


def publish(directories: Sequence[Path], libraries: Sequence[str], baseline: str | None,
            output: Path) -> None:
    """Prints the report, and writes it with its plots into `output`."""
    trials = []
    for directory in dict.fromkeys(path.resolve() for path in directories):
        if not directory.is_dir():
            raise BenchError(f"{directory} is not a directory of results")
        trials += results.load_all(directory)
    tables = arrange(trials, libraries)
    if not tables:
        raise BenchError("there are no trials to report; run bench/race")
    names = sorted({name for standings in tables for name in standings.contestants})
    if baseline and baseline not in names:
        raise BenchError(f"--baseline: {baseline} is not one of {', '.join(names)}")

    output.mkdir(parents=True, exist_ok=True)
    sections = []
    for standings in tables:
        text = race_tables.render(standings, baseline or LIBFUZZER)
        print(text, end="\n\n", flush=True)
        kind = "-sites" if standings.sites else "-asan" if standings.asan else ""
        image = f"coverage-{standings.seconds}s{kind}.png"
        plot.draw(standings, output / image)
        sections.append(f"{text}\n\n![Coverage over time]({image})\n")
    write_atomically(output / "report.md", "\n".join(sections))
    say(f"The report and its plots are in {output}")


def main() -> None:
    parser = options.new_parser(__doc__)
    parser.add_argument("directories", nargs="*", type=Path, metavar="DIR",
                        help="default: results/race in the work directory")
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: the first DIR")
    add_baseline_option(parser)
    arguments = parser.parse_args()
    directories = arguments.directories or [arguments.workspace.root / "results/race"]
    publish(directories, arguments.libraries, arguments.baseline,
            arguments.output or directories[0])
