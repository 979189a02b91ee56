"""Measures what -detect finds, and what it costs. It needs bench/build --asan.

  kinds    the findings of -detect=all, by kind
  growth   the time of those growth inputs in a build with no instrumentation
  msan     those uninit findings beside MSan's on the same corpora
  planted  the same for zeroings that are left out, one at a time
  random   -detect=alloc beside allocations that fail at random
  cost     the share of the time that -detect=all takes after the first minute

  bench/detect kinds growth msan --libraries unpatched
  bench/detect random --libraries libxml2,wide --seconds 300

Runs already in the results directory are not made again.
"""

import argparse
import json
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

from . import detect_builds, markdown, options
from .command import attempt, pinned
from .detect_runs import Run, first_function
from .libraries import LIBRARIES
from .parallel import for_each_on_cores
from .workspace import CEREBRO, REPOSITORY, Workspace

_KINDS = ("alloc", "uninit", "growth")
_MSAN_REPORT = "MemorySanitizer: use-of-uninitialized-value"
_YOUTH_SECONDS = 60
_FILES_PER_COMMAND = 2000

Rows = list[list[str]]


class Bench:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._workspace: Workspace = arguments.workspace
        self._libraries: list[str] = arguments.libraries
        self._cores: list[int] = arguments.cores
        self._results: Path = arguments.results or self._workspace.root / "results/detect"
        self._archive: Path = arguments.archive.resolve()
        self._seconds: int = arguments.seconds

    def _run(self, library: str, name: str) -> Run:
        return Run(self._results.resolve() / library / name, self._workspace.source(library))

    def _fuzz(self, library: str, name: str, flags: list[str], core: int,
              fuzzer: Path | None = None) -> Run:
        run = self._run(library, name)
        run.make(fuzzer or self._workspace.built_fuzzer(library, CEREBRO, asan=True),
                 self._workspace.seeds(library), [f"-max_total_time={self._seconds}", *flags], core)
        return run

    def _by_library(self, work: Callable[[str, int], Rows]) -> Rows:
        rows: dict[str, Rows] = {}
        for_each_on_cores(self._libraries, lambda it, core: rows.update({it: work(it, core)}),
                          self._cores)
        return [[library, *row] for library in self._libraries for row in rows[library]]

    def _detect_all(self) -> None:
        for_each_on_cores(self._libraries,
                          lambda it, core: self._fuzz(it, "all", ["-detect=all"], core),
                          self._cores)

    def kinds(self) -> str:
        self._detect_all()
        return _with_sums(["Library", "crash", *_KINDS], [
            [it, *(str(len(self._run(it, "all").sites(kind))) for kind in ("crash", *_KINDS))]
            for it in self._libraries])

    def growth(self) -> str:
        self._detect_all()
        rows = []
        for library in self._libraries:
            for finding in self._run(library, "all").findings():
                if finding.kind != "growth":
                    continue
                fuzzer = detect_builds.plain(self._workspace, LIBRARIES[library])
                times = [self._milliseconds(fuzzer, finding.body[:size])
                         for size in (len(finding.body), 0)]
                rows.append([library, finding.function or "", f"{len(finding.body):,}",
                             str(times[0] - times[1])])
        return markdown.table(["Library", "Loop", "Bytes", "Milliseconds"], rows, text_columns=2)

    def _milliseconds(self, fuzzer: Path, content: bytes) -> int:
        with self._workspace.scratch() as scratch:
            (scratch / "input").write_bytes(content)
            start = time.monotonic()
            attempt(pinned(self._cores[-1], [fuzzer, "input"]), cwd=scratch)
            return round(1000 * (time.monotonic() - start))

    def _msan_uses(self, library: str, fuzzer: Path, files: list[Path],
                   planted: str = "") -> set[str]:
        """The function of each file's first report; with a planted fault, of the first file's."""
        uses: dict[tuple[str, ...], str] = {}
        while files and not (planted and uses):
            batch = files[:_FILES_PER_COMMAND]
            _, log = attempt([fuzzer, "-timeout=5", *batch],
                             env={"UNWRITTEN": planted, "MSAN_OPTIONS": "symbolize=0"})
            done = max(1, len(re.findall("^Running: ", log, re.MULTILINE)))
            stack = tuple(re.findall(r"\+0x[0-9a-f]+\)", log.partition(_MSAN_REPORT)[2])[:3])
            if stack and stack not in uses:
                _, log = attempt([fuzzer, files[done - 1]], env={"UNWRITTEN": planted})
                uses[stack] = first_function(log.partition(_MSAN_REPORT)[2],
                                             self._workspace.source(library)) or ""
            files = files[done:]
        return set(uses.values()) - {""}

    def _confirm(self, library: str, fuzzer: Path, run: Run,
                 planted: str = "") -> list[tuple[str | None, set[str]]]:
        """For each uninit finding: its function, and what MSan says of its input."""
        verdicts = []
        for finding in run.findings():
            if finding.kind == "uninit":
                body = run.folder / f"{finding.file.name}.body"
                body.write_bytes(finding.body)
                verdicts.append((finding.function,
                                 self._msan_uses(library, fuzzer, [body], planted)))
        return verdicts

    def msan(self) -> str:
        self._detect_all()
        fuzzers = {it: detect_builds.msan(self._workspace, LIBRARIES[it]) for it in self._libraries}

        def compare(library: str, _: int) -> Rows:
            run = self._run(library, "all")
            theirs = self._msan_uses(library, fuzzers[library], sorted(run.corpus.iterdir()))
            ours = self._confirm(library, fuzzers[library], run)
            shared = theirs & {it for function, uses in ours for it in (function, *uses)}
            return [[str(len(it)) for it in (theirs, shared, ours, [it for _, it in ours if it])]]

        return _with_sums(["Library", "MSan's functions", "Of those, ours too", "Our findings",
                           "MSan confirms"], self._by_library(compare))

    def planted(self) -> str:
        self._detect_all()
        fuzzers = {it: (detect_builds.msan(self._workspace, LIBRARIES[it]),
                        detect_builds.planted(self._workspace, LIBRARIES[it], self._archive))
                   for it in self._libraries}

        def compare(library: str, core: int) -> Rows:
            msan, ours = fuzzers[library]
            corpus = self._run(library, "all").corpus
            files = sorted(corpus.iterdir())
            _, log = attempt([ours, "-runs=0", corpus], env={"UNWRITTEN": "list"})
            counts = [0] * 5
            for place in sorted(set(re.findall(r"^zeroes: (\S+)", log, re.MULTILINE))):
                if not self._msan_uses(library, msan, files, place):
                    continue
                run = self._run(library, f"planted/{place}")
                run.make(ours, corpus, ["-detect=uninit", "-keep_going=0", "-max_total_time=5"],
                         core, {"UNWRITTEN": place})
                verdicts = self._confirm(library, msan, run, place)
                for index, count in enumerate((
                        1, bool(verdicts), not verdicts and bool(run.findings()), len(verdicts),
                        sum(bool(uses) for _, uses in verdicts))):
                    counts[index] += count
            return [list(map(str, counts))]

        return _with_sums(["Library", "MSan finds", "-detect=uninit finds", "A plain run fails",
                           "Our findings", "MSan confirms"], self._by_library(compare))

    def random(self) -> str:
        jobs = [(it, name, fuzzer, flags) for it in self._libraries for name, fuzzer, flags in (
            ("alloc", None, ["-detect=alloc", *self._dictionary(it)]),
            ("random", detect_builds.random_failures(self._workspace, LIBRARIES[it], self._archive),
             self._dictionary(it)))]
        for_each_on_cores(jobs, lambda job, core: self._fuzz(job[0], job[1], job[3], core, job[2]),
                          self._cores)
        rows = []
        for library in self._libraries:
            ours, theirs = self._run(library, "alloc"), self._run(library, "random")
            rows.append([library, *map(str, (
                sum(it.kind == "alloc" for it in ours.findings()), len(ours.sites("alloc")),
                len(theirs.sites("crash", "leak"))))])
        return markdown.table(["Library", "Findings", "Sites", "Sites at random"], rows)

    def _dictionary(self, library: str) -> list[str]:
        """libxml2 has one of its own."""
        return [f"-dict={it}" for it in self._workspace.source(library).glob("fuzz/xml.dict")]

    def cost(self) -> str:
        def measure(library: str, core: int) -> Rows:
            run = self._run(library, "cost")
            early = run.folder.with_suffix(".early")
            is_done = threading.Event()

            def keep_first_late_snapshot() -> None:
                while not is_done.wait(0.5) and not early.exists():
                    if sum((seconds := _stage_seconds(run)).values()) >= _YOUTH_SECONDS:
                        early.write_text(json.dumps(seconds))

            threading.Thread(target=keep_first_late_snapshot, daemon=True).start()
            self._fuzz(library, "cost", ["-detect=all"], core)
            is_done.set()
            before = json.loads(early.read_text())
            spent = {name: it - before.get(name, 0) for name, it in _stage_seconds(run).items()}
            total = sum(spent.values())
            return [[f"{total:.0f}", *(f"{sum(spent[it] for it in names) / total:.1%}"
                                       for names in (_KINDS, ("recovery",)))]]

        return markdown.table(["Library", "Seconds", "Trials", "Recovery from any finding"],
                              self._by_library(measure))


def _stage_seconds(run: Run) -> dict[str, float]:
    file = run.folder / "run/stages.jsonl"
    records = map(json.loads, file.read_text().splitlines() if file.exists() else [])
    return {it["name"]: it["seconds"] for it in records}


def _with_sums(header: list[str], rows: Rows) -> str:
    sums = [str(sum(int(row[i]) for row in rows)) for i in range(1, len(header))]
    return markdown.table(header, [*rows, ["All", *sums]])


def main() -> None:
    parser = options.new_parser(__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE",
                        choices=("kinds", "growth", "msan", "planted", "random", "cost"))
    parser.add_argument("--seconds", type=options.positive, default=60,
                        help="of each run; cost needs 100 or more (default: %(default)s)")
    parser.add_argument("--cores", type=options.cores, default=[options.last_core()], metavar="0,1")
    parser.add_argument("--results", type=Path, metavar="DIR",
                        help="default: results/detect in the work directory")
    parser.add_argument("--archive", type=Path, default=REPOSITORY / "build/libcerebro_engine.a",
                        help="for random and planted (default: build/libcerebro_engine.a)")
    arguments = parser.parse_intermixed_args()
    if "cost" in arguments.tables and arguments.seconds < 100:
        parser.error("cost needs --seconds 100 or more")
    bench = Bench(arguments)
    for table in arguments.tables:
        print(getattr(bench, table)(), end="\n\n", flush=True)
