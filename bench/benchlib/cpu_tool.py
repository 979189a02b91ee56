"""Shows where the CPU time of ordinary fuzzing goes, by perf's samples.

Contestants are written as for bench/race.

  bench/cpu
  bench/cpu cerebro 'calls=cerebro -patch_hooks=0' --libraries sqlite
"""

import argparse
import re
from collections import Counter
from collections.abc import Set
from pathlib import Path

from . import markdown, options, toolchain
from .apt import install_packages
from .command import BenchError, attempt, pinned, run, say
from .contestants import Contestant, parse_contestant
from .launchers import LibFuzzerLauncher
from .libraries import LIBRARIES
from .workspace import AFL, CEREBRO, LIBFUZZER, Workspace

_PLACES = ("Target", "C library", "Kernel", "Engine")
_ROW = re.compile(r"^\s*(\d+)\s+(\S+)\s+\[(.)\] (.*?)(?:  |$)", re.MULTILINE)


def samples_by_place(report: str, fuzzer: str, target_symbols: Set[str]) -> Counter[str]:
    """Reads rows of samples, object file and symbol. Both sides call the C library."""
    samples: Counter[str] = Counter()
    for count, file, mode, symbol in _ROW.findall(report):
        if mode == "k":
            place = "Kernel"
        elif re.match(r"lib[cm]\.so|ld-|\[vdso", file):
            place = "C library"
        elif file.startswith("libstdc++") or (file == fuzzer and symbol not in target_symbols):
            place = "Engine"
        else:
            place = "Target"
        samples[place] += int(count)
    return samples


def _target_symbols(workspace: Workspace, library: str) -> set[str]:
    steps = toolchain.compile_steps(workspace, LIBRARIES[library], toolchain.sancov(asan=False))
    return set(run(["nm", "--defined-only", "--format=just-symbols",
                    *(step.output for step in steps)]).split())


def _profile(arguments: argparse.Namespace, contestant: Contestant, library: str,
             scratch: Path) -> Counter[str]:
    workspace: Workspace = arguments.workspace
    fuzzer = workspace.built_fuzzer(library, contestant.engine)
    launcher = LibFuzzerLauncher(fuzzer, contestant.flags_for(workspace, library),
                                 workspace.seeds(library), scratch)
    data = scratch / "perf.data"
    # A finding ends the run early, and what was sampled until then counts.
    attempt(pinned(arguments.core, ["perf", "record", "--quiet", "-F", "999", "-o", data,
                                    *launcher.command(arguments.seconds, random_seed=1)]),
            env=launcher.env)
    report = run(["perf", "report", "--stdio", "--quiet", "--sort", "dso,symbol", "--fields",
                  "sample,dso,symbol", "-i", data])
    samples = samples_by_place(report, fuzzer.name, _target_symbols(workspace, library))
    if samples["Target"] == 0:
        raise BenchError("perf took no sample in the target; is perf_event_paranoid too high?")
    return samples


def main() -> None:
    parser = options.new_parser(__doc__)
    parser.add_argument("contestants", nargs="*", type=parse_contestant, metavar="CONTESTANT",
                        default=[parse_contestant(name) for name in (LIBFUZZER, CEREBRO)],
                        help="default: libfuzzer cerebro")
    parser.add_argument("--seconds", type=options.positive, default=60, help="default: 60")
    parser.add_argument("--core", type=options.core, default=options.last_core())
    arguments = parser.parse_intermixed_args()
    if any(contestant.engine == AFL for contestant in arguments.contestants):
        parser.error(f"{AFL} does not run in the target's process")

    install_packages(["linux-perf", "binutils"])
    rows = []
    for library in arguments.libraries:
        for contestant in arguments.contestants:
            say(f"Profiling {library}, {contestant.name}")
            with arguments.workspace.scratch() as scratch:
                samples = _profile(arguments, contestant, library, scratch)
            rows.append([library, contestant.name,
                         *(f"{samples[place] / samples.total():.0%}" for place in _PLACES)])
    print(markdown.table(["Library", "Contestant", *_PLACES], rows, text_columns=2))
