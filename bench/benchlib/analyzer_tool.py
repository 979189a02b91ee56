"""Measures cerebro-analyze: its cost, how its profiles match, and its agreement with pmccabe.

Run bench/build first. Prints the tables of docs/analyzer.md.
"""

import argparse
import json
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import machine, options, toolchain
from .apt import install_packages
from .command import BenchError, attempt, run, say
from .libraries import LIBRARIES
from .markdown import table
from .workspace import REPOSITORY, Workspace

_REPEATS = 5
_PMCCABE_LIBRARIES = ("libpng", "mujs")
_GOOGLETEST = Path("/usr/src/googletest")


@dataclass(frozen=True)
class Tools:
    analyzer: Path
    probe: Path


@dataclass(frozen=True)
class Target:
    name: str
    database: Path  # The directory of its compile_commands.json.
    link_arguments: Sequence[str | Path]


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__)
    parser.add_argument("--build-dir", type=Path, metavar="DIR",
                        help="a CMake build directory of Cerebro to use (default: make one)")
    parser.add_argument("--details", action="store_true",
                        help="name each function that is unmatched or differs from pmccabe")
    return parser.parse_args()


def _build_tools(directory: Path) -> Tools:
    say("Building the analyzer")
    run(["cmake", "-S", REPOSITORY, "-B", directory])
    run(["cmake", "--build", directory, "--target", "cerebro-analyze", "cerebro_analyzer_probe"])
    return Tools(directory / "bin/cerebro-analyze",
                 directory / "bench/libcerebro_analyzer_probe.so")


def _library_target(workspace: Workspace, name: str) -> Target:
    library = LIBRARIES[name]
    steps = toolchain.compile_steps(workspace, library, toolchain.sancov(asan=False))
    if not all(step.output.exists() for step in steps):
        raise BenchError(f"{name} is not built; run bench/build")
    return Target(name, workspace.source(name),
                  [*(step.output for step in steps), *library.link_flags, "-lm"])


def _googletest_target(directory: Path) -> Target:
    """The compile commands are GCC's; the objects are Clang's, as a fuzzer's would be."""
    run(["cmake", "-S", _GOOGLETEST, "-B", directory, "-DCMAKE_CXX_COMPILER=g++",
         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"])
    parts = [_GOOGLETEST / "googletest", _GOOGLETEST / "googlemock"]
    includes = [f"-I{path}" for part in parts for path in (part, part / "include")]
    objects = []
    for source in (parts[0] / "src/gtest-all.cc", parts[1] / "src/gmock-all.cc"):
        objects.append(directory / f"{source.stem}.o")
        if not objects[-1].exists():
            say(f"Compiling {source.name}")
            run([*toolchain.sancov(asan=False).compiler, "-O2", *includes, "-c", source,
                 "-o", objects[-1]])
    return Target("googletest (C++)", directory, [*objects, "-lstdc++", "-lm"])


def _analyze(tools: Tools, target: Target, profile: Path) -> tuple[float, float]:
    """Returns the seconds taken with one worker, and the largest process's megabytes."""
    output = run(["/usr/bin/time", "--format=%e %M", tools.analyzer, "-p", target.database,
                  "-j", "1", "-o", profile])
    seconds, kilobytes = output.split()[-2:]
    return float(seconds), int(kilobytes) / 1024


def _probe(program: Path, profile: Path) -> dict[str, list[str]]:
    figures = defaultdict(list)
    for line in run([program, profile]).splitlines():
        key, _, value = line.partition(" ")
        figures[key].append(value)
    return figures


def _match_row(tools: Tools, target: Target, profile: Path, details: bool) -> list[str]:
    say(f"Analysing {target.name}")
    costs = [_analyze(tools, target, profile) for _ in range(_REPEATS)]
    program = profile.with_suffix(".probe")
    run([toolchain.CLANG, *target.link_arguments, tools.probe,
         f"-Wl,-rpath,{tools.probe.parent}", "-o", program])
    probes = [_probe(program, profile) for _ in range(_REPEATS)]
    figures = probes[0]
    if details:
        for kind in ("unmatched", "unexpected"):
            for name in figures[kind]:
                say(f"  {kind}: {name}")
    matched, instrumented = int(figures["matched"][0]), int(figures["instrumented"][0])
    standard = sum(name.startswith(("std::", "__gnu_cxx::")) for name in figures["unmatched"])
    load = statistics.median(float(probe["milliseconds"][0]) for probe in probes)
    return [target.name, str(len(json.loads(profile.read_text())["functions"])),
            f"{statistics.median(seconds for seconds, _ in costs):.1f} s",
            f"{max(megabytes for _, megabytes in costs):.0f} MB", f"{load:.1f} ms",
            f"{matched} of {instrumented}", f"{matched / instrumented:.1%}", str(standard),
            "yes" if figures["stale"] == ["1"] else "no"]


def _pmccabe(file: Path) -> dict[str, list[tuple[int, int]]]:
    """Each name's first lines and traditional cyclomatic complexities."""
    found = defaultdict(list)
    for line in attempt(["pmccabe", file])[1].splitlines():
        fields = line.split("\t")
        if len(fields) == 6:
            found[fields[5].rpartition(": ")[2]].append((int(fields[3]), int(fields[1])))
    return found


def _pmccabe_row(target: Target, profile: Path, details: bool) -> list[str]:
    """A function that pmccabe does not find counts as a difference."""
    functions = json.loads(profile.read_text())["functions"]
    by_file = {file: _pmccabe(path) for file in {function["file"] for function in functions}
               if (path := target.database / Path(file).name).exists()}
    functions = [function for function in functions if function["file"] in by_file]
    equal = missing = 0
    for function in functions:
        candidates = by_file[function["file"]][function["name"]]
        line: int = function["line"]
        nearest = min(candidates, key=lambda found: abs(found[0] - line), default=None)
        missing += nearest is None
        if nearest is not None and nearest[1] == function["cyclomatic"]:
            equal += 1
        elif details:
            say(f"  {function['file']}:{line} {function['name']}: "
                f"{function['cyclomatic']}, pmccabe {nearest[1] if nearest else 'none'}")
    return [target.name, str(len(functions)), str(equal), f"{equal / len(functions):.1%}",
            str(len(functions) - equal - missing), str(missing)]


def main() -> None:
    arguments = _parse_arguments()
    workspace: Workspace = arguments.workspace
    directory = workspace.root / "analyzer"
    directory.mkdir(parents=True, exist_ok=True)
    install_packages(["pmccabe", "time", "googletest", "libgtest-dev", "libgmock-dev",
                      "libclang-14-dev"])
    targets = [_library_target(workspace, name) for name in arguments.libraries]
    tools = _build_tools((arguments.build_dir or directory / "build").resolve())
    targets.append(_googletest_target(directory / "googletest"))

    matches, agreements = [], []
    for target in targets:
        profile = directory / f"{target.database.name}.json"
        matches.append(_match_row(tools, target, profile, arguments.details))
        if target.name in _PMCCABE_LIBRARIES:
            agreements.append(_pmccabe_row(target, profile, arguments.details))
    print(machine.describe(), end="\n\n")
    print(table(["Library", "Entries", "Analysis", "Memory", "Load", "Matched", "Share",
                 "Unmatched in std", "Stale"], matches), end="\n\n")
    print(table(["Library", "Functions", "Equal to pmccabe", "Share", "Different",
                 "Not found by pmccabe"], agreements))
