"""Builds two of Debian's libraries unchanged with CC=cerebro-cc, and fuzzes them.

libpng is built with Autotools, cJSON with CMake; each as a shared library.
"""

import argparse
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import options
from .apt import install_packages
from .command import BenchError, attempt, run, say, tail
from .libraries import Library
from .markdown import table
from .sources import fetch
from .workspace import BENCH, REPOSITORY, Workspace

# A harness alone has fewer edges than this, so more show that the library is instrumented.
_MIN_EDGES = 100


@dataclass(frozen=True)
class Project:
    library: Library
    harness: str
    build_system: str
    configure: tuple[str, ...]  # Run in the build directory; {source} is filled in.
    shared_object: str  # Relative to the build directory.


_PROJECTS = (
    Project(Library("libpng-unchanged", "libpng1.6", packages=("zlib1g-dev", "make")),
            "libpng.c", "Autotools", ("{source}/configure", "--disable-static"),
            ".libs/libpng16.so"),
    Project(Library("cjson-unchanged", "cjson", packages=("cmake", "make")),
            "cjson.c", "CMake", ("cmake", "{source}", "-DENABLE_CJSON_TEST=OFF"), "libcjson.so"),
)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cc", type=Path, default=REPOSITORY / "build/bin/cerebro-cc",
                        metavar="PATH", help="default: build/bin/cerebro-cc")
    parser.add_argument("--work-dir", type=Path, default=REPOSITORY / "build-bench",
                        metavar="DIR", help="default: build-bench")
    parser.add_argument("--runs", type=options.positive, default=200_000, help="default: 200000")
    return parser.parse_args()


def _build_fuzzer(project: Project, workspace: Workspace, compiler: Path) -> Path:
    install_packages(list(project.library.packages))
    fetch(workspace, project.library)
    source = workspace.source(project.library.name)
    build = workspace.root / "adopt" / project.library.name
    shutil.rmtree(build, ignore_errors=True)
    build.mkdir(parents=True)
    say(f"Building {project.library.source_package} with {project.build_system}")
    environment = {"CC": str(compiler)}
    run([word.format(source=source) for word in project.configure], cwd=build, env=environment)
    run(["make"], cwd=build, env=environment)
    shared_object = build / project.shared_object
    run([compiler, "-O2", "-fsanitize=fuzzer", f"-I{build}", f"-I{source}",
         BENCH / "harness" / project.harness, shared_object,
         f"-Wl,-rpath,{shared_object.parent}", "-o", build / "fuzzer"])
    return build / "fuzzer"


def _edges_reached(fuzzer: Path, runs: int) -> int:
    code, log = attempt([fuzzer, "-seed=1", f"-runs={runs}"], cwd=fuzzer.parent)
    edges = re.findall(r"cov: (\d+)", log)
    if code != 0 or not edges or int(edges[-1]) < _MIN_EDGES:
        raise BenchError(f"{fuzzer} failed, or did not reach into the library:\n{tail(log)}")
    return int(edges[-1])


def main() -> None:
    arguments = _parse_arguments()
    compiler = arguments.cc.resolve()
    if not compiler.is_file():
        raise BenchError(f"{compiler} is missing; build Cerebro, or pass --cc")
    workspace = Workspace(arguments.work_dir.resolve())
    rows = []
    for project in _PROJECTS:
        edges = _edges_reached(_build_fuzzer(project, workspace, compiler), arguments.runs)
        rows.append([str(project.library.source_package), project.build_system,
                     f"{arguments.runs:,}", f"{edges:,}"])
    print(table(["Source package", "Built with", "Runs", "Edges"], rows, text_columns=2))
