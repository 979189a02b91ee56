"""Compares the speed of typed fuzz tests with that of byte harnesses, under ASan.

  bench/typed
"""

import argparse
from pathlib import Path
from statistics import median

from . import logs, markdown, options
from .command import Command, pinned, run
from .toolchain import ASAN_CLANG
from .workspace import BENCH, REPOSITORY

_PROPERTIES = ("Text", "Address", "Numbers")


def _build(build: Path, folder: Path) -> None:
    compiler: Command = [ASAN_CLANG.replace("clang", "clang++"), "-std=c++17", "-O2", "-g",
                         "-fsanitize=fuzzer-no-link,address"]
    run([*compiler, BENCH / "harness/typed/bytes.cc", build / "libcerebro_engine.a", "-o", "bytes"],
        cwd=folder)
    run([*compiler, f"-I{REPOSITORY}/engine/gtest/include", BENCH / "harness/typed/tests.cc",
         build / "libcerebro_fuzz_test.a", "-lgtest_main", "-lgtest", "-o", "tests"], cwd=folder)


def _runs_per_second(command: Command, name: str, seed: int, seconds: int, folder: Path) -> float:
    log = run(pinned(options.last_core(), [*command, f"-seed={seed}", "-print_final_stats=1",
                                           f"-max_total_time={seconds}"]),
              env={"PROPERTY": name, "CEREBRO_FUZZ_DATA_DIR": f"{folder}/{name}-{seed}"},
              cwd=folder)
    return (logs.executed_runs(log) or 0) / seconds


def main() -> None:
    parser = options.new_parser(__doc__, takes_libraries=False)
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build", metavar="DIR",
                        help="with the two archives (default: build)")
    parser.add_argument("--seconds", type=options.positive, default=3, help="default: 3")
    parser.add_argument("--rounds", type=options.positive, default=5, help="default: 5")
    arguments: argparse.Namespace = parser.parse_args()
    rows = []
    with arguments.workspace.scratch() as folder:
        _build(arguments.build.resolve(), folder)
        for name in _PROPERTIES:
            rounds = [[_runs_per_second(command, name, seed, arguments.seconds, folder)
                       for command in (["./bytes"], ["./tests", f"--fuzz=Typed.{name}"])]
                      for seed in range(1, arguments.rounds + 1)]
            ratios = [typed / plain for plain, typed in rounds]
            rows.append([name, *(f"{median(column):,.0f}" for column in zip(*rounds)),
                         f"{median(ratios):.2f}", f"{min(ratios):.2f}-{max(ratios):.2f}"])
    print(markdown.table(["Runs per second", "Bytes", "Typed", "Ratio", "Range"], rows))
