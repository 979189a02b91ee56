"""The further builds that bench/detect compares with."""

import os
from dataclasses import replace
from pathlib import Path

from . import box, toolchain
from .libraries import Library
from .parallel import for_each
from .steps import Step
from .toolchain import ASAN_CLANG, Engine, Instrumentation
from .workspace import BENCH, Workspace

_PLANTS = ("-w", "-include", str(BENCH / "harness/unwritten.h"))
_WRAPPED = ("malloc", "calloc", "realloc", "LLVMFuzzerTestOneInput")


def _execute(steps: list[Step]) -> None:
    for_each([step for step in steps if not step.is_current()], Step.execute,
             len(os.sched_getaffinity(0)))


def _build(workspace: Workspace, library: Library, engine: Engine) -> Path:
    how = engine.instrumentation
    link = toolchain.link_step(workspace, library, engine, fixed=False)
    _execute(toolchain.compile_steps(workspace, library, how))
    if library.boxed:
        _execute([toolchain.box_step(workspace, library, how)])
    if library.boxed and "-fsanitize=memory" in how.compiler:  # It has to see all writes.
        helpers = [toolchain.helper_step(workspace, name) for name in box.HELPERS]
        seen = {it.output: replace(it, output=it.output.with_suffix(".msan.o"),
                                   command=[*how.compiler[:2], *it.command[1:]]) for it in helpers}
        _execute(list(seen.values()))
        link = replace(link, command=[seen[it].output if isinstance(it, Path) and it in seen else it
                                      for it in link.command])
    _execute([link])
    return link.output


def _plants(library: Library) -> tuple[str, ...]:
    return () if library.boxed else _PLANTS


def msan(workspace: Workspace, library: Library) -> Path:
    """With libFuzzer, to replay files."""
    how = Instrumentation("msan", (ASAN_CLANG, "-fsanitize=memory", *_plants(library)))
    return _build(workspace, library, Engine("msan", "", False, how, ("-fsanitize=fuzzer",)))


def planted(workspace: Workspace, library: Library, archive: Path) -> Path:
    how = Instrumentation("planted", (*toolchain.sancov(asan=True).compiler, *_plants(library)))
    return _build(workspace, library, Engine("planted", "", True, how, (archive,)))


def plain(workspace: Workspace, library: Library) -> Path:
    """No instrumentation at all; libFuzzer only reads the file."""
    how = Instrumentation("uninstrumented", (ASAN_CLANG,))
    return _build(workspace, library,
                  Engine("uninstrumented", "", False, how, ("-fsanitize=fuzzer",)))


def random_failures(workspace: Workspace, library: Library, archive: Path) -> Path:
    helper = toolchain.helper_step(workspace, "random_failures")
    _execute([helper])
    return _build(workspace, library, Engine(
        "random", "", True, toolchain.sancov(asan=True),
        (helper.output, *(f"-Wl,--wrap={name}" for name in _WRAPPED), archive)))
