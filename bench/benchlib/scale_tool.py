"""Measures the engine on large programs.

One is made up, with 100,000 seeds and a million counters. It gives the share of the CPU time,
start-up included, that perf finds in the scheduler, and the worker's peak memory. The other is
Debian's protobuf, which takes minutes to compile. It gives speed, start-up and memory beside
libFuzzer's.

  bench/scale --engine build/libcerebro_engine.a
"""

import argparse
import re
import time
from pathlib import Path

from . import markdown, options
from .apt import install_packages
from .command import BenchError, attempt, pinned, run, say
from .launchers import LibFuzzerLauncher
from .libraries import PROTOBUF
from .toolchain import CLANG
from .workspace import BENCH, CEREBRO, LIBFUZZER, REPOSITORY, Workspace

_SEEDS = 100_000  # The number of paths in harness/scale.c.
# All of engine/schedule, and the arithmetic that only it uses.
_SCHEDULING = re.compile(
    r"Scheduler|Pareto|PotentialTable|FrontierWeights|FunctionSet|Dominators|NoWorseSets"
    r"|CountBatch|CompareWithAll|AflScore|CallGraph|_heap<.*pair<int|^(log|exp|pow)")


def _scheduling_share(perf_data: Path) -> float:
    report = run(["perf", "report", "--stdio", "--quiet", "--sort", "symbol", "--fields",
                  "sample,symbol", "-i", perf_data])
    rows = re.findall(r"^\s*(\d+)\s+\[.\] (.*)$", report, re.MULTILINE)
    scheduling = sum(int(samples) for samples, symbol in rows if _SCHEDULING.search(symbol))
    if scheduling == 0:
        raise BenchError("perf took no sample in the scheduler; is perf_event_paranoid too high?")
    return scheduling / sum(int(samples) for samples, _ in rows)


def _last_number(log: str, label: str) -> int:
    return int(re.findall(rf"{label} *(\d+)", log)[-1])


def _measure(arguments: argparse.Namespace, folder: Path, schedule: str) -> list[str]:
    say(f"Running -schedule={schedule}")
    log = run(pinned(arguments.core, [
        "perf", "record", "--quiet", "-F", "999", "-o", folder / "perf.data", folder / "fuzzer",
        f"-schedule={schedule}", f"-max_total_time={arguments.seconds}", "-print_final_stats=1",
        "-seed=1", folder / "corpus"]), cwd=folder)
    return [schedule, f"{_last_number(log, 'corp:'):,}",
            f"{_last_number(log, 'average_exec_per_sec:'):,}",
            f"{_scheduling_share(folder / 'perf.data'):.1%}",
            str(_last_number(log, "peak_rss_mb:"))]


def _measure_protobuf(arguments: argparse.Namespace, engine: str) -> list[str]:
    say(f"Fuzzing protobuf with {engine}")
    workspace: Workspace = arguments.workspace
    fuzzer = workspace.built_fuzzer(PROTOBUF.name, engine)

    def start_up_seconds() -> float:
        start = time.monotonic()
        run(pinned(arguments.core, [fuzzer, "-runs=0"]))
        return time.monotonic() - start

    with workspace.scratch() as folder:
        launcher = LibFuzzerLauncher(fuzzer, [], workspace.seeds(PROTOBUF.name), folder)
        # A finding ends the run early, and its figures count.
        _, log = attempt(pinned(arguments.core, launcher.command(arguments.seconds, 1)))
    counters = _last_number(log, r"inline 8-bit counters\):")
    return [engine, f"{counters:,}", f"{1000 * min(start_up_seconds() for _ in range(5)):.0f}",
            f"{_last_number(log, 'average_exec_per_sec:'):,}", f"{_last_number(log, 'cov:'):,}",
            str(_last_number(log, "peak_rss_mb:"))]


def main() -> None:
    parser = options.new_parser(__doc__, takes_libraries=False)
    parser.add_argument("--engine", type=Path, default=REPOSITORY / "build/libcerebro_engine.a",
                        help="default: build/libcerebro_engine.a")
    parser.add_argument("--seconds", type=options.positive, default=60, help="default: 60")
    parser.add_argument("--core", type=options.core, default=options.last_core())
    parser.add_argument("schedules", nargs="*", default=["cerebro", "paper"])
    arguments = parser.parse_args()
    if not arguments.engine.is_file():
        raise BenchError(f"no archive at {arguments.engine}; build it, or pass --engine")

    install_packages(["linux-perf", CLANG])
    with arguments.workspace.scratch() as folder:
        run([CLANG, "-O2", BENCH / "harness/scale.c", arguments.engine, "-o", folder / "fuzzer"])
        (folder / "corpus").mkdir()
        for number in range(_SEEDS):
            content = number.to_bytes(4, "little") + bytes(number * 37 % 250)
            (folder / "corpus" / f"{number:040x}").write_bytes(content)
        rows = [_measure(arguments, folder, schedule) for schedule in arguments.schedules]
    print(markdown.table(["Schedule", "Seeds", "Runs/s", "Scheduling", "Peak MiB"], rows))

    say("Building protobuf")
    run([BENCH / "build", "--work-dir", arguments.workspace.root, "--libraries", PROTOBUF.name,
         "--engine", f"{CEREBRO}={arguments.engine}"])
    print("\n" + markdown.table(
        ["On protobuf", "Counters", "Start-up, ms", "Runs/s", "Edges", "Peak MiB"],
        [_measure_protobuf(arguments, engine) for engine in (LIBFUZZER, CEREBRO)]))
