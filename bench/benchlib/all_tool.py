"""Makes every table of docs/benchmarks.md, which takes hours on two idle cores.

Each table's output goes to results/tables in the work directory. Run the command again to go on
where it stopped.

  bench/all --release saved/libcerebro_engine.a
  bench/all --release saved/libcerebro_engine.a speed cpu
"""

import argparse
import shlex
import subprocess
from pathlib import Path

from . import options
from .command import BenchError, say
from .workspace import BENCH, REPOSITORY, Workspace, digest, write_atomically

# What FuzzBench passes to libFuzzer, less what only keeps it running.
_FUZZBENCH = ("'libfuzzer-fuzzbench=libfuzzer -keep_seed=1 -cross_over_uniform_dist=1 "
              "-entropic_scale_per_exec_time=1'")
_PEERS = f"{_FUZZBENCH} aflplusplus"
_FAULTY = ",".join(sorted(file.stem for file in BENCH.glob("faults/*.txt")))


def _heaps(runs: int) -> str:
    return f"'off=cerebro -runs={runs} -fast_heap=0' 'on=cerebro -runs={runs}' --baseline off"


_BUILDS = ("--asan --limits --afl", "--afl --libraries fresh", "--asan --libraries second",
           "--libraries containers", "--asan --afl --libraries unpatched",
           "--afl --libraries languages,scheme", f"--faults --afl --libraries {_FAULTY}")
# {both} stands for two cores, and {results} for a folder of the table's own.
_RACE = "race --keep-files {both} {results}"
_TABLES = {
    "speed": "speed --rounds 5 release cerebro 'threads=cerebro threads=4' libfuzzer-no-cmp "
             "cerebro-counters bare",
    "asan": "speed --rounds 3 --builds asan --libraries main,second release cerebro",
    "cpu": "cpu --seconds 20",
    "scale": "scale --engine {engine}",
    "growth": "growth --build {build}",
    "typed": "typed --build {build}",
    "fresh": f"{_RACE} --libraries fresh --trials 4 {_PEERS} cerebro "
             "--baseline libfuzzer-fuzzbench",
    "faults": f"bugs --libraries {_FAULTY} --trials 4 --seconds 15 {{both}} {{results}} "
              f"{_PEERS} release 'base=cerebro -schedule=base' cerebro",
    "edges": f"{_RACE} --libraries main,second,containers --trials 5 release cerebro "
             "--baseline release",
    "sites": f"{_RACE} --sites --trials 5 libfuzzer 'aflplusplus-plain=aflplusplus -c -' release "
             "'base=cerebro-run -schedule=base' cerebro-run",
    "programs": f"{_RACE} --programs --trials 3",
    "languages": f"{_RACE} --libraries languages,scheme --trials 5 'release=release seeds=none' "
                 "'cerebro=cerebro seeds=none' 'tree=cerebro seeds=none -seeds_from={{source}}' "
                 "'libfuzzer=libfuzzer seeds=tree' 'aflplusplus=aflplusplus seeds=tree' "
                 "--baseline release",
    "tree": f"{_RACE} --libraries main,second,containers --trials 5 --seconds 16 cerebro "
            "'tree=cerebro seeds=none -seeds_from={{source}}' --baseline cerebro",
    "heap-sites": f"{_RACE} --sites --trials 2 --seconds 120 {_heaps(30000)}",
    "heap-faults": f"bugs --libraries {_FAULTY} --trials 2 --seconds 60 {{both}} {{results}} "
                   f"{_heaps(150000)}",
    "ablation": "ablate --libraries main,unpatched --seconds 20 {both} {results} given_seeds "
                "rare_edges pump climb trim debt colouring indirect_operands byte_loops "
                "code_constants text_edits",
    "repairs": "ablate --libraries containers --seconds 20 {both} {results} solve checksums "
               "lengths streams record_edits strings operator_yield",
    "plateau": f"{_RACE} --libraries libpng,mujs,libxml2,libtiff --trials 1 --grow 300 release "
               "cerebro --baseline release",
    "aim": f"aim --libraries {_FAULTY} --trials 1 --seconds 10 {{both}} {{results}}",
    "detect": "detect kinds growth msan --libraries unpatched {both} {results}",
    "lines": "lines --libraries libpng,mujs",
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
    parser.add_argument("--release", type=Path, required=True, metavar="ARCHIVE",
                        help="the last release's, to compare with")
    parser.add_argument("--cores", type=options.cores, default="0,1", help="default: 0,1")
    arguments: argparse.Namespace = parser.parse_args()
    if unknown := set(arguments.tables) - set(_TABLES):
        parser.error(f"there is no table {', '.join(sorted(unknown))}")
    workspace: Workspace = arguments.workspace
    # Tables of two engines must not be mixed.
    folder = workspace.root / "results/tables" / digest(arguments.engine, arguments.release)
    engine, release = (shlex.quote(str(it)) for it in (arguments.engine, arguments.release))
    missing = [name for name in arguments.tables if not (folder / f"{name}.md").exists()]
    for build in _BUILDS if missing else ():
        _run_tool(f"build {build} --engine cerebro={engine} --engine release={release}", workspace)
    for name in missing:
        line = _TABLES[name].format(
            engine=engine, build=shlex.quote(str(arguments.engine.parent)),
            both=f"--cores {','.join(map(str, arguments.cores))}",
            results=f"--results {shlex.quote(str(folder / name))}")
        write_atomically(folder / f"{name}.md", _run_tool(line, workspace))
    say(f"The tables are in {folder}")
