"""Builds the benchmark libraries and links them with each engine.

Objects are cached, so linking against a new archive takes seconds:

  bench/build --asan --afl
  bench/build --engine build/libcerebro_engine.a --engine old=saved/libcerebro_engine.a
"""

import argparse
import json
import os
from pathlib import Path

from . import afl, box, options, planting, toolchain
from .apt import install_packages
from .command import run, say
from .libraries import EMPTY, LIBRARIES, Library
from .parallel import for_each
from .seeds import write_seeds
from .sources import fetch
from .steps import Step
from .toolchain import Engine
from .workspace import (AFL, AFL_CMPLOG, CEREBRO, LIBFUZZER, LIMITS, REPOSITORY, Workspace,
                        write_atomically)

_PACKAGES = ["clang-14", "libclang-rt-14-dev", "lld-14", "llvm-14", "libstdc++-12-dev",
             "clang-19", "libclang-rt-19-dev", "llvm-19", "gdb", "bzip2", "xz-utils",
             "python3-matplotlib"]
_ENGINE_PACKAGES = ["cmake", "make", "g++", "pkg-config", "libabsl-dev", "libmd-dev",
                    "libutfcpp-dev", "nlohmann-json3-dev", "libclang-dev", "zlib1g-dev",
                    "libcapstone-dev", "libdw-dev", "libiberty-dev"]


def _named_archive(text: str) -> tuple[str, Path]:
    name, separator, path = text.partition("=")
    if not separator or not options.NAME.fullmatch(name):
        name, path = CEREBRO, text
    if name in (LIBFUZZER, AFL, AFL_CMPLOG, *LIMITS):
        raise argparse.ArgumentTypeError(f"the name {name} is taken")
    return name, Path(path).resolve()


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__)
    parser.add_argument("--engine", type=_named_archive, action="append", metavar="[NAME=]ARCHIVE",
                        help="an archive to link, named cerebro unless told; may be repeated "
                             "(default: build the repository's)")
    parser.add_argument("--asan", action="store_true", help="also build with AddressSanitizer")
    parser.add_argument("--afl", action="store_true", help="also build for AFL++")
    parser.add_argument("--limits", action="store_true",
                        help=f"also build {', '.join(LIMITS)}, for bench/speed")
    copies = parser.add_mutually_exclusive_group()
    copies.add_argument("--faults", dest="copy", action="store_const", const=planting.CHOSEN,
                        help="build only for bench/bugs: with ASan and the faults of bench/faults")
    copies.add_argument("--candidates", dest="copy", action="store_const",
                        const=planting.CANDIDATES, help="the same for bench/bugs --choose")
    parser.add_argument("--libfuzzer", type=options.positive, default=22, metavar="LLVM",
                        help="the LLVM release to take libFuzzer from (default: %(default)s)")
    parser.add_argument("--jobs", type=options.positive, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def _build_archive(workspace: Workspace, jobs: int) -> Path:
    say("Building the engine")
    install_packages(_ENGINE_PACKAGES)
    directory = workspace.root / "engine"
    run(["cmake", "-S", REPOSITORY, "-B", directory, "-DBUILD_TESTING=OFF"])
    run(["cmake", "--build", directory, "--parallel", str(jobs)])
    return directory / "libcerebro_engine.a"


def _engines(arguments: argparse.Namespace) -> list[Engine]:
    archives = dict(arguments.engine
                    or [(CEREBRO, _build_archive(arguments.workspace, arguments.jobs))])
    rival = afl.set_up(arguments.workspace) if arguments.afl else None
    engines = []
    if rival and arguments.copy:  # This build writes the dictionary.
        engines.append(toolchain.aflplusplus(rival))
    for asan in (True,) if arguments.copy else (False, True) if arguments.asan else (False,):
        engines.append(toolchain.libfuzzer(arguments.libfuzzer, asan))
        engines += [toolchain.cerebro(name, path, asan) for name, path in archives.items()]
        if rival:
            engines += [toolchain.aflplusplus(rival, asan=asan, cmplog=cmplog)
                        for cmplog in (False, True)]
    if arguments.limits:
        engines += toolchain.limits(
            arguments.workspace, toolchain.libfuzzer(arguments.libfuzzer, False),
            toolchain.cerebro(CEREBRO, next(iter(archives.values())), False))
    return engines


def _write_compile_commands(workspace: Workspace, library: Library) -> None:
    entries = [{"directory": str(workspace.source(library.name)), "file": str(step.inputs[0]),
                "arguments": [*map(str, step.command), "-o", str(step.output)]}
               for step in toolchain.compile_steps(workspace, library, toolchain.sancov(False))]
    write_atomically(workspace.source(library.name) / "compile_commands.json",
                     json.dumps(entries, indent=2) + "\n")


def _execute(steps: list[Step], verb: str, jobs: int) -> None:
    stale = {step.output: step for step in steps if not step.is_current()}
    if stale:
        say(f"{verb} {len(stale)} files")
        for_each(stale.values(), Step.execute, jobs)


def main() -> None:
    arguments = _parse_arguments()
    workspace: Workspace = arguments.workspace
    libraries = [LIBRARIES[name] for name in arguments.libraries] + [EMPTY] * (not arguments.copy)
    install_packages([*_PACKAGES, f"libclang-rt-{arguments.libfuzzer}-dev",
                      *(package for library in libraries for package in library.packages)])
    engines = _engines(arguments)

    compiles = [toolchain.helper_step(workspace, name)
                for name in ("fixed_work", "fault_switch", "bare_loop", *box.HELPERS)]
    merges: list[Step] = []
    links: list[tuple[Step, Engine]] = []
    for library in libraries:
        fetch(workspace, library)
        if arguments.copy:
            library = planting.plant(workspace, library, arguments.copy)
        write_seeds(workspace, library)
        _write_compile_commands(workspace, library)
        for engine in engines:
            compiles += toolchain.compile_steps(workspace, library, engine.instrumentation)
            if library.boxed:
                merges.append(toolchain.box_step(workspace, library, engine.instrumentation))
            if engine.name not in LIMITS:
                links.append((toolchain.link_step(workspace, library, engine, False), engine))
            if not (library is EMPTY or arguments.copy or engine.name in (AFL, AFL_CMPLOG)):
                links.append((toolchain.link_step(workspace, library, engine, True), engine))

    _execute(compiles, "Compiling", arguments.jobs)
    _execute(merges, "Boxing", arguments.jobs)
    for merged in sorted({step.output for step in merges}):
        box.check(merged)
    _execute([step for step, _ in links], "Linking", arguments.jobs)
    for step, engine in links:
        workspace.record_version(step.output, engine.version)
    say(f"The fuzzers are in {workspace.root / 'bin'}")
