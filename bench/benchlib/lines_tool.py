"""Compares the lines that cerebro-report marks with those of llvm-cov, on one corpus."""

import time
from pathlib import Path

from . import markdown, options, toolchain
from .command import attempt, run
from .libraries import LIBRARIES, Library
from .parallel import for_each
from .steps import Step
from .workspace import CEREBRO, REPOSITORY, Workspace

_PROFILED = toolchain.Instrumentation(
    "llvm-cov", (toolchain.CLANG, "-fprofile-instr-generate", "-fcoverage-mapping"))

Lines = dict[tuple[str, int], bool]


def read_lcov(text: str) -> Lines:
    lines: Lines = {}
    file = ""
    for row in text.splitlines():
        key, _, value = row.partition(":")
        if key == "SF":
            file = str(Path(value).resolve())
        elif key == "DA":
            number, count = value.split(",")[:2]
            lines[file, int(number)] = int(count) > 0
    return lines


def _llvm_cov(workspace: Workspace, library: Library, corpus: Path) -> Lines:
    peer = toolchain.libfuzzer(14, asan=True)
    engine = toolchain.Engine(_PROFILED.name, "", False, _PROFILED, peer.link_arguments)
    steps = toolchain.compile_steps(workspace, library, _PROFILED)
    for_each([step for step in steps if not step.is_current()], Step.execute, 2)
    link = toolchain.link_step(workspace, library, engine, fixed=False)
    link.execute()
    raw, merged = corpus.with_name("raw.profile"), corpus.with_name("merged.profile")
    run([link.output, *sorted(corpus.iterdir())], env={"LLVM_PROFILE_FILE": str(raw)})
    run(["llvm-profdata-14", "merge", raw, "-o", merged])
    return read_lcov(run(["llvm-cov-14", "export", "-format=lcov", link.output,
                          f"-instr-profile={merged}"]))


def main() -> None:
    parser = options.new_parser(__doc__)
    parser.add_argument("--report", type=Path, default=REPOSITORY / "build/bin/cerebro-report",
                        help="default: that of build/")
    parser.add_argument("--seconds", type=options.positive, default=5,
                        help="for growing the corpus (default: %(default)s)")
    arguments = parser.parse_args()
    workspace: Workspace = arguments.workspace
    rows = []
    for name in arguments.libraries:
        with workspace.scratch() as directory:
            attempt([workspace.built_fuzzer(name, CEREBRO), "-run_dir=run", "-keep_going=1",
                     "-timeout=2", f"-max_total_time={arguments.seconds}", "-create_missing_dirs=1",
                     "new", workspace.seeds(name)], cwd=directory)
            start = time.monotonic()
            run([arguments.report.resolve(), "run", "--lcov", "ours", "-o", "page"], cwd=directory)
            seconds = time.monotonic() - start
            ours = read_lcov((directory / "ours").read_text())
            theirs = _llvm_cov(workspace, LIBRARIES[name], directory / "run/seeds")
        pairs = [(has_run, theirs[line]) for line, has_run in ours.items() if line in theirs]
        rows.append([name, f"{len(pairs):,}", f"{sum(b for _, b in pairs):,}",
                     f"{sum(a == b for a, b in pairs) / len(pairs):.1%}",
                     str(pairs.count((True, False))), str(pairs.count((False, True))),
                     f"{seconds:.1f} s"])
    print(markdown.table(["Library", "Lines", "Ran for llvm-cov", "Agree", "Ran only for us",
                          "Only for llvm-cov", "Report"], rows))
