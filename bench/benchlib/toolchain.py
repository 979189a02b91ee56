"""How each engine's fuzzers are compiled and linked."""

import json
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from . import box
from .afl import Afl
from .apt import upstream_version
from .command import BenchError, run
from .libraries import Library
from .steps import Step
from .workspace import (AFL, AFL_CMPLOG, BARE, BENCH, CEREBRO_COUNTERS, LIBFUZZER,
                        LIBFUZZER_NO_CMP, Workspace, digest)

CLANG = "clang-14"
ASAN_CLANG = "clang-19"  # Clang 14 leaves the fake stack off, which users' builds do not.
_FUZZING_MODE = "FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"


@dataclass(frozen=True)
class Instrumentation:
    """One way to compile a library. Engines with the same one share object files."""

    name: str
    compiler: tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    writes_afl_dictionary: bool = False


@dataclass(frozen=True)
class Engine:
    """What to link with a library's objects to make a fuzzer."""

    name: str
    version: str
    asan: bool
    instrumentation: Instrumentation
    link_arguments: tuple[str | Path, ...]  # Files are Paths, so that a change relinks.


def sancov(asan: bool) -> Instrumentation:
    if asan:
        return Instrumentation("asan", (ASAN_CLANG, "-fsanitize=fuzzer-no-link,address"))
    return Instrumentation("plain", (CLANG, "-fsanitize=fuzzer-no-link"))


def cerebro(name: str, archive: Path, asan: bool) -> Engine:
    if not archive.is_file():
        raise BenchError(f"the engine archive {archive} does not exist")
    return Engine(name, f"{archive.name} {digest(archive)}", asan, sancov(asan), (archive,))


def libfuzzer(llvm: int, asan: bool) -> Engine:
    """Links the runtime of that LLVM release the way -fsanitize=fuzzer does."""
    name = f"libclang_rt.fuzzer-{platform.machine()}.a"
    found = sorted(Path(f"/usr/lib/llvm-{llvm}/lib/clang").glob(f"*/lib/linux/{name}"))
    if not found:
        raise BenchError(f"libFuzzer {llvm} is not installed; choose another with --libfuzzer")
    archives = [found[0]]
    if not asan:  # ASan has its own memcmp and kin, which call the same hooks.
        archives.append(found[0].with_name(name.replace("fuzzer", "fuzzer_interceptors")))
    return Engine(LIBFUZZER, f"libFuzzer {_package_version(f'libclang-rt-{llvm}-dev')}", asan,
                  sancov(asan),
                  ("-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive", "-lstdc++"))


def limits(workspace: Workspace, theirs: Engine, ours: Engine) -> list[Engine]:
    """Each engine with the least instrumentation that it can use, and no engine at all."""
    no_cmp = (*sancov(False).compiler, "-fno-sanitize-coverage=trace-cmp")
    counters = (CLANG, "-fsanitize-coverage=inline-8bit-counters,pc-table")
    return [replace(theirs, name=LIBFUZZER_NO_CMP,
                    instrumentation=Instrumentation("no-cmp", no_cmp)),
            replace(ours, name=CEREBRO_COUNTERS,
                    instrumentation=Instrumentation("counters", counters)),
            Engine(BARE, "A loop, with no instrumentation", False, Instrumentation(BARE, (CLANG,)),
                   (helper_step(workspace, "bare_loop").output,))]


def aflplusplus(afl: Afl, *, asan: bool = False, cmplog: bool = False) -> Engine:
    """Persistent mode comes from AFL++'s driver for libFuzzer harnesses."""
    name = AFL_CMPLOG if cmplog else AFL
    env = afl.compiler_env
    if asan:
        env["AFL_USE_ASAN"] = "1"
    if cmplog:
        env["AFL_LLVM_CMPLOG"] = "1"
    instrumentation = Instrumentation(name + ("-asan" if asan else ""), (str(afl.compiler),),
                                      env, writes_afl_dictionary=not (asan or cmplog))
    return Engine(name, f"AFL++ {afl.version}, CmpLog, compile-time dictionary", asan,
                  instrumentation, (afl.driver,))


def _package_version(package: str) -> str:
    return upstream_version(run(["dpkg-query", "--show", "--showformat=${Version}", package]))


def compile_flags(workspace: Workspace, library: Library) -> list[str]:
    return ["-O2", "-g",
            *([f"-D{_FUZZING_MODE}"] if library.fuzzing_mode else []),
            *(f"-I{workspace.source(library.name) / path}" for path in library.includes),
            *(f"-D{define}" for define in library.defines),
            *(["-include", str(BENCH / "harness/fault_switch.h")] if library.has_faults else []),
            *library.flags]


def _box_flags(library: Library, directory: Path, how: Instrumentation) -> list[str]:
    # Crash sites go by the paths of source files, and generated parsers have relative ones.
    flags = [f"-fdebug-compilation-dir={directory}",
             "-D__NO_INLINE__"]  # The C library's inline getc() would go around the box's.
    if how.compiler[0] != CLANG:  # Later ones give each variable a section that the box would miss.
        flags.append("-fno-sanitize-address-globals-dead-stripping")
    if library.arguments:
        flags += ["-Dmain=program_main",
                  f"-DPROGRAM_ARGUMENTS={','.join(map(json.dumps, library.arguments))}"]
    return flags


def _objects(workspace: Workspace, library: Library, how: Instrumentation) -> Path:
    return workspace.root / "obj" / library.name / how.name


def compile_steps(workspace: Workspace, library: Library, how: Instrumentation) -> list[Step]:
    directory = workspace.source(library.name)
    objects = _objects(workspace, library, how)
    flags = compile_flags(workspace, library)
    if library.boxed:
        flags += _box_flags(library, directory, how)
    if how.compiler[0] not in (CLANG, ASAN_CLANG) and not library.fuzzing_mode:
        flags += ["-Xclang", f"-U{_FUZZING_MODE}"]  # AFL++'s compiler defines it, and last.
    env = dict(how.env)
    if how.writes_afl_dictionary:  # Each compile appends; afl-fuzz drops the repeats.
        env["AFL_LLVM_DICT2FILE"] = str(workspace.afl_dictionary(library.name))
    return [Step(objects / ("harness.o" if file == library.harness
                            else file.relative_to(directory).with_suffix(".o")),
                 [*how.compiler, *flags, "-c", file], [file], env)
            for file in library.source_files(directory)]


def helper_step(workspace: Workspace, name: str) -> Step:
    """For a file of bench/harness that is not instrumented."""
    source = BENCH / f"harness/{name}.c"
    return Step(workspace.root / f"obj/{name}.o", [CLANG, "-O2", "-g", "-c", source],
                [source, *(box.HEADERS if name in box.HELPERS else ())])


def box_step(workspace: Workspace, library: Library, how: Instrumentation) -> Step:
    """Comes between compiling and linking, for a boxed library."""
    return box.merge_step([step.output for step in compile_steps(workspace, library, how)],
                          _objects(workspace, library, how))


def link_step(workspace: Workspace, library: Library, engine: Engine, fixed: bool) -> Step:
    how = engine.instrumentation
    arguments: list[str | Path] = [step.output for step in compile_steps(workspace, library, how)]
    if library.boxed:
        arguments = [box_step(workspace, library, how).output, "-T", box.LINKER_SCRIPT,
                     *(helper_step(workspace, name).output for name in box.HELPERS)]
    if fixed:
        arguments += [helper_step(workspace, "fixed_work").output,
                      "-Wl,--wrap=LLVMFuzzerTestOneInput"]
    if library.has_faults:
        arguments.append(helper_step(workspace, "fault_switch").output)
    arguments += [*engine.link_arguments, *library.link_flags, "-lm"]
    return Step(workspace.fuzzer(library.name, engine.name, asan=engine.asan, fixed=fixed),
                [*how.compiler, "-fuse-ld=lld-14", *arguments],
                [argument for argument in arguments if isinstance(argument, Path)], how.env)
