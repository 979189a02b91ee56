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

from . import markdown, options, stats, toolchain
from .apt import install_packages
from .command import BenchError, attempt, pinned, run, say
from .contestants import Contestant, parse_contestant
from .launchers import LibFuzzerLauncher
from .libraries import LIBRARIES
from .workspace import AFL, CEREBRO, LIBFUZZER, Workspace

_PLACES = ("Target", "System for it", "Engine", "C library for it", "Kernel for it")
_FRAME = re.compile(r"^\s+[0-9a-f]+ (.*) \((.*)\)$", re.MULTILINE)
_SYSTEM_FILE = re.compile(r"lib[cm]\.so|ld-|\[vdso")
# Functions of the C library that an engine stands in for, on behalf of any caller.
_STAND_IN = re.compile(r"(__interceptor_)?(mem|bcmp|str|wcs|wmem|(m|c|re|aligned_)alloc|free)\w*")


def samples_by_place(script: str, fuzzer: str, target_symbols: Set[str]) -> Counter[str]:
    """Reads stacks. Time in the C library and the kernel is that of the nearest other caller."""
    samples: Counter[str] = Counter()
    for stack in script.split("\n\n"):
        frames = [(symbol, Path(file).name) for symbol, file in _FRAME.findall(stack)]
        if not frames:
            continue
        in_kernel = frames[0][1] == "[kernel.kallsyms]"
        callers = [(symbol, file) for symbol, file in frames
                   if file not in ("[kernel.kallsyms]", "[unknown]")
                   and not _SYSTEM_FILE.match(file)
                   and (symbol in target_symbols or not _STAND_IN.fullmatch(symbol))]
        symbol, file = callers[0] if callers else ("", fuzzer)
        is_own_code = frames[:1] == callers[:1]
        if symbol in target_symbols or not (file == fuzzer or file.startswith("libstdc++")):
            samples[_PLACES[0 if is_own_code else 1]] += 1
        else:
            samples[_PLACES[2 if is_own_code else 4 if in_kernel else 3]] += 1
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
    attempt(pinned(arguments.core, [
        "perf", "record", "--quiet", "-F", "499", "--call-graph", "dwarf,4096", "-o", data,
        *launcher.command(arguments.seconds, random_seed=1)]), env=launcher.env)
    script = run(["perf", "script", "--no-inline", "--no-demangle", "--fields", "ip,sym,dso",
                  "-i", data])
    samples = samples_by_place(script, fuzzer.name, _target_symbols(workspace, library))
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
    totals: dict[str, list[float]] = {}
    for library in arguments.libraries:
        for contestant in arguments.contestants:
            say(f"Profiling {library}, {contestant.name}")
            with arguments.workspace.scratch() as scratch:
                samples = _profile(arguments, contestant, library, scratch)
            shares = [samples[place] / samples.total() for place in _PLACES]
            totals.setdefault(contestant.name, []).append(sum(shares[2:]))
            rows.append([library, contestant.name,
                         *(f"{share:.0%}" for share in (*shares, sum(shares[2:])))])
    rows += [["Geometric mean", name, *[""] * len(_PLACES), f"{stats.geometric_mean(shares):.1%}"]
             for name, shares in totals.items()]
    print(markdown.table(["Library", "Contestant", *_PLACES, "Engine in all"], rows,
                         text_columns=2))
