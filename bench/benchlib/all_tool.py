"""Makes every table of docs/benchmarks.md, which takes hours on two idle cores.

Each table's output goes to results/tables in the work directory. Run the command again to go on
where it stopped.

  bench/all
  bench/all speed cpu
"""

import argparse
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from . import options
from .command import BenchError, say
from .workspace import BENCH, REPOSITORY, Workspace, digest, write_atomically

# What FuzzBench passes to libFuzzer, less what only keeps it running.
_FUZZBENCH = ("'libfuzzer-fuzzbench=libfuzzer -keep_seed=1 -cross_over_uniform_dist=1 "
              "-entropic_scale_per_exec_time=1'")
_FAULTY = ",".join(sorted(file.stem for file in BENCH.glob("faults/*.txt")))
# {both} stands for two cores, and {results} for a folder of the table's own.
_RACE = "race --keep-files {both} {results}"
_FROM_TREE = "'tree=cerebro seeds=none -seeds_from={{source}}'"


class Table(NamedTuple):
    build: str  # For bench/build; empty if the command needs none.
    command: str


_TABLES = {
    "sites": Table(
        "--asan --afl --libraries unpatched",
        f"{_RACE} --sites libfuzzer 'aflplusplus-plain=aflplusplus -c -' "
        "'base=cerebro -schedule=base' cerebro"),
    "programs": Table("", f"{_RACE} --programs --trials 2"),
    "speed": Table("--asan --libraries main,fresh",
                   "speed --rounds 5 --libraries main,fresh cerebro"),
    "cpu": Table("--libraries main", "cpu --seconds 20 cerebro"),
    "edges": Table(
        "--afl --libraries fresh",
        f"{_RACE} --libraries fresh --trials 4 {_FUZZBENCH} aflplusplus cerebro "
        "--baseline libfuzzer-fuzzbench"),
    "languages": Table(
        "--afl --libraries languages",
        f"{_RACE} --libraries languages 'cerebro=cerebro seeds=none' {_FROM_TREE} "
        "'libfuzzer=libfuzzer seeds=tree' 'aflplusplus=aflplusplus seeds=tree'"),
    "tree": Table(
        "--libraries main,second,containers",
        f"{_RACE} --libraries main,second,containers cerebro {_FROM_TREE} --baseline cerebro"),
    "ablation": Table(
        "--asan --libraries main,unpatched",
        "ablate --libraries main,unpatched --seconds 7 {both} {results} initial_seeds rare_edges "
        "pump climb trim debt generate words colouring indirect_operands code_constants"),
    "detect": Table("--asan --libraries unpatched",
                    "detect kinds growth msan --libraries unpatched {both} {results}"),
    "aim": Table(f"--faults --libraries {_FAULTY}",
                 f"aim --libraries {_FAULTY} --trials 1 --seconds 10 {{both}} {{results}}"),
    "typed": Table("", "typed --build {build}"),
    "scale": Table("--libraries large", "scale --engine {engine}"),
    "growth": Table("", "growth --build {build}"),
    "campaign": Table("--libraries sqlite", "campaign"),
    "lines": Table("--libraries libpng,mujs", "lines --libraries libpng,mujs"),
}


def _run_tool(line: str, workspace: Workspace) -> str:
    name, *words = shlex.split(line)
    say(f"bench/{line}")
    done = subprocess.run([BENCH / name, "--work-dir", workspace.root, *words], check=False,
                          stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        raise BenchError(f"bench/{name} has failed; run this again to go on from there")
    return done.stdout


def main() -> None:
    parser = options.new_parser(__doc__, takes_libraries=False)
    parser.add_argument("tables", nargs="*", metavar="TABLE", default=list(_TABLES),
                        help=f"default: {' '.join(_TABLES)}")
    parser.add_argument("--engine", type=Path, default=REPOSITORY / "build/libcerebro_engine.a",
                        help="default: build/libcerebro_engine.a")
    parser.add_argument("--cores", type=options.cores, default="0,1", help="default: 0,1")
    arguments: argparse.Namespace = parser.parse_args()
    if unknown := set(arguments.tables) - set(_TABLES):
        parser.error(f"there is no table {', '.join(sorted(unknown))}")
    workspace: Workspace = arguments.workspace
    # Tables of two engines must not be mixed.
    folder = workspace.root / "results/tables" / digest(arguments.engine)
    engine = shlex.quote(str(arguments.engine))
    for name in (it for it in arguments.tables if not (folder / f"{it}.md").exists()):
        table = _TABLES[name]
        if table.build:
            _run_tool(f"build {table.build} --engine cerebro={engine}", workspace)
        line = table.command.format(
            engine=engine, build=shlex.quote(str(arguments.engine.parent)),
            both=f"--cores {','.join(map(str, arguments.cores))}",
            results=f"--results {shlex.quote(str(folder / name))}")
        write_atomically(folder / f"{name}.md", _run_tool(line, workspace))
    say(f"The tables are in {folder}")
