"""Shows how four costs grow with the size of a generated program.

Each is in milliseconds of CPU time, the least of three tries.

  bench/growth
"""

import argparse
import random
import resource
from pathlib import Path

from . import markdown, options
from .command import BenchError, Command, attempt, failure, run, say
from .toolchain import CLANG
from .workspace import REPOSITORY

_SIZES = (6000, 48000)
_CRASHES = 100
_HARNESS = """
int LLVMFuzzerTestOneInput(const unsigned char* data, unsigned long size) {
  const int count = sizeof table / sizeof *table;
  if (getenv("CRASH") && size > 0 && data[0] == '!') abort();
  for (int i = 0; size == 0 && i < count / 10; ++i) table[i]((const unsigned char*)"four");
  if (size > 3) table[(data[0] << 8 | data[1]) % count](data);
  return 0;
}
"""


def program(count: int) -> str:
    """Half of the functions call the first, which calls the other half; but no call is taken."""
    chance = random.Random(1)
    lines = ["#include <stdlib.h>", "volatile int sink, never;",
             *(f"void F{i}(const unsigned char*);" for i in range(count))]
    for i in range(count):
        callees = [*(range(count // 2, count) if i == 0 else [0] if i < count // 2 else []),
                   *chance.sample(range(count), 2)]
        lines.append(f"void F{i}(const unsigned char* data) {{"
                     f" if (data[2] == {i % 256}) sink = 1; if (data[3] > {i % 200}) sink = 2;"
                     f" if (never) {{ {' '.join(f'F{it}(data);' for it in callees)} }} }}")
    table = ", ".join(f"F{i}" for i in range(count))
    return "\n".join([*lines, f"void (*table[])(const unsigned char*) = {{{table}}};", _HARNESS])


def _cpu_milliseconds(command: Command, folder: Path, code: int = 0,
                      env: dict[str, str] | None = None) -> float:
    def used() -> float:
        return 1000 * sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    tries = []
    for _ in range(3):
        before = used()
        if (ended := attempt(command, cwd=folder, env=env))[0] != code:
            raise failure(command, *ended)
        tries.append(used() - before)
    return min(tries)


def _costs(count: int, build: Path, folder: Path) -> dict[str, float]:
    say(f"Building a program of {count:,} functions")
    (folder / "program.c").write_text(program(count))
    run([CLANG, "-fsanitize=fuzzer-no-link", "program.c", build / "libcerebro_engine.a", "-o",
         "fuzzer"], cwd=folder)
    (folder / "seeds").mkdir()
    for number in range(_CRASHES):
        (folder / f"seeds/{number}").write_text(f"!{number}")
    fuzzer = folder / "fuzzer"
    run([fuzzer, "-runs=0", "-run_dir=run", "seeds"], cwd=folder)
    load: Command = [fuzzer, "-runs=0", "-keep_going=1", "seeds"]
    fuzz: Command = [fuzzer, "-runs=100000", "-seed=1", "-verbosity=0"]
    return {
        "Start-up": _cpu_milliseconds([fuzzer, "-runs=0"], folder),
        f"{_CRASHES} hits of a known crash":
            _cpu_milliseconds(load, folder, 77, {"CRASH": "1"}) - _cpu_milliseconds(load, folder),
        "The report": _cpu_milliseconds([build / "bin/cerebro-report", "run"], folder),
        "100,000 runs": _cpu_milliseconds(fuzz, folder),
        "The same with `-patch_hooks=0`": _cpu_milliseconds([*fuzz, "-patch_hooks=0"], folder)}


def main() -> None:
    parser = options.new_parser(__doc__, takes_libraries=False)
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build", metavar="DIR",
                        help="with the archive and bin/cerebro-report (default: build)")
    arguments: argparse.Namespace = parser.parse_args()
    build: Path = arguments.build.resolve()
    if not (build / "bin/cerebro-report").is_file():
        raise BenchError(f"{build} has no bin/cerebro-report; build it, or pass --build")
    columns = []
    for count in _SIZES:
        with arguments.workspace.scratch() as folder:
            columns.append(_costs(count, build, folder))
    small, large = columns
    print(markdown.table(["Milliseconds", *(f"{count:,} functions" for count in _SIZES), "Ratio"],
                         [[name, f"{cost:,.0f}", f"{large[name]:,.0f}", f"{large[name] / cost:.1f}"]
                          for name, cost in small.items()]))
