"""Times how soon each fault of bench/bugs is found when the engine is given its diff.

Each trial has one fault on, and starts from a corpus grown on the intact library. Trials that
are already in the results directory are not run again.
"""

import argparse
import json
import re
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import markdown, options, planting, stats
from .command import BenchError, attempt, failure, pinned, run, say
from .fault_hunt import Switchboard
from .parallel import for_each_on_cores
from .replay import QUIET_SANITIZERS
from .workspace import CEREBRO, LIBFUZZER, Workspace, digest, write_atomically

FORMAT_VERSION = 1
_PLAIN, _AIMED, _FOCUSED = CONTESTANTS = ("plain", "diff", "libfuzzer")
_SHARE_SECONDS = 2
_HARD_SECONDS = 2  # Below this, starting the engine and loading the corpus is most of the time.


def _parse_arguments() -> argparse.Namespace:
    parser = options.new_parser(__doc__)
    parser.set_defaults(libraries=planting.libraries_with_faults())
    parser.add_argument("--trials", type=options.positive, default=3, help="default: %(default)s")
    parser.add_argument("--seconds", type=options.positive, default=20,
                        help="a trial ends after so many (default: %(default)s)")
    parser.add_argument("--grow", type=options.positive, default=20, metavar="SECONDS",
                        help="for growing each corpus (default: %(default)s)")
    parser.add_argument("--cores", type=options.cores, default=[options.last_core()],
                        metavar="0,1", help="one trial runs on each (default: the last core)")
    parser.add_argument("--results", type=Path, metavar="DIR",
                        help="default: results/aim in the work directory")
    return parser.parse_args()


@dataclass(frozen=True)
class _Change:
    """One fault, as a change to a library."""

    workspace: Workspace
    library: str
    fault: str
    results: Path

    @property
    def copy(self) -> str:
        return f"{self.library}.{planting.CHOSEN}"

    @property
    def stem(self) -> str:
        return f"{self.library}.{planting.file_name(self.fault)}"

    def fuzzer(self, engine: str) -> Path:
        return self.workspace.built_fuzzer(self.copy, engine, asan=True)

    def _env(self, directory: Path, on: list[str]) -> dict[str, str]:
        names = planting.planted_names(self.workspace, self.copy)
        return {**QUIET_SANITIZERS, **Switchboard(directory / "switches", names, on).env}

    def _diff_flag(self, directory: Path) -> str:
        """The fault's own diff would not fit, as this build has the check in both forms."""
        file, number, _ = self.fault.split(":")
        line = (self.workspace.source(self.copy) / file).read_bytes().split(b"\n")[int(number) - 1]
        path = directory / "change.diff"
        path.write_bytes(f"--- a/{file}\n+++ b/{file}\n@@ -{number} +{number} @@\n-\n+".encode()
                         + line + b"\n")
        return f"-diff={path}"

    def _function(self) -> str:
        """The one that has the line's code, as libFuzzer cannot focus on an inlined one."""
        place = ":".join(self.fault.split(":")[:2])
        answer = run(["gdb", "-batch", "-ex", f"info line {place}", self.fuzzer(LIBFUZZER)])
        if not (match := re.search(r"<(\w+)[+>]", answer)):
            raise BenchError(f"{place} has no code in {self.fuzzer(LIBFUZZER)}")
        return match[1]

    def grow(self, seconds: int, core: int) -> None:
        corpus = self.results / "corpora" / self.library
        if corpus.exists():
            return
        with self.workspace.scratch() as directory:
            (directory / "grown").mkdir()
            attempt(pinned(core, [self.fuzzer(CEREBRO), "-keep_going=1", "-seed=1", "-timeout=2",
                                  f"-max_total_time={seconds}", "grown",
                                  self.workspace.seeds(self.copy)]),
                    env=QUIET_SANITIZERS, cwd=directory)
            corpus.parent.mkdir(parents=True, exist_ok=True)
            (directory / "grown").rename(corpus)

    def corpus(self) -> Path:
        """Without the inputs that show the fault, which any engine would find at once."""
        corpus = self.results / "corpora" / self.stem
        if not corpus.exists():
            with self.workspace.scratch() as directory:
                (directory / "kept").mkdir()
                run([self.fuzzer(CEREBRO), "-merge=1", "-timeout=1", "-replay_findings=0", "kept",
                     corpus.with_name(self.library), self.workspace.seeds(self.copy)],
                    env=self._env(directory, [self.fault]), cwd=directory)
                (directory / "kept").rename(corpus)
        return corpus

    def seconds_to_find(self, contestant: str, seed: int, limit: int, core: int) -> float:
        """An engine that fails for another reason is started again."""
        engine = self.fuzzer(LIBFUZZER if contestant == _FOCUSED else CEREBRO)
        with self.workspace.scratch() as directory:
            (directory / "new").mkdir()
            env = self._env(directory, [self.fault])
            flags = [self._diff_flag(directory)] if contestant == _AIMED else []
            if contestant == _FOCUSED:
                flags = [f"-focus_function={self._function()}", "-entropic=0"]
                # It finds the function by symbolizing.
                env |= {"ASAN_OPTIONS": "detect_leaks=0", "UBSAN_OPTIONS": ""}
            corpus, spent = self.corpus(), 0.0
            while spent < limit - 1:
                seed += 1
                command = pinned(core, [engine, *flags, f"-seed={seed}", "-timeout=2",
                                        f"-max_total_time={round(limit - spent)}",
                                        "-exact_artifact_path=finding", "new", corpus])
                start = time.time()
                code, log = attempt(command, env=env, cwd=directory)
                if code == 0:
                    break
                if not (finding := directory / "finding").exists():
                    if contestant == _FOCUSED and "ERROR: AddressSanitizer" in log:
                        return spent + time.time() - start  # It has lost the input.
                    raise failure(command, code, log)
                spent += finding.stat().st_mtime - start
                if attempt([self.fuzzer(LIBFUZZER), "-timeout=2", finding], cwd=directory,
                           env=QUIET_SANITIZERS)[0] == 0:
                    return min(spent, limit)
                finding.unlink()
        return limit

    def share_of_runs(self, core: int) -> float:
        """Of an aimed run on the intact library: those that run the changed line."""
        with self.workspace.scratch() as directory:
            (directory / "new").mkdir()
            _, log = attempt(pinned(core, [
                self.fuzzer(CEREBRO), self._diff_flag(directory), "-keep_going=1", "-seed=1",
                f"-max_total_time={_SHARE_SECONDS}", "-print_final_stats=1", "new", self.corpus()]),
                env=QUIET_SANITIZERS, cwd=directory)
        ran, runs = re.search(r"  ran (\d+) time", log), re.search(r"executed_units: (\d+)", log)
        return int(ran[1]) / int(runs[1]) if ran and runs else 0.0


def _report(changes: list[_Change], trials: dict[_Change, list[dict[str, float]]]) -> str:
    times = {change: {name: median(trial[name] for trial in trials[change]) for name in CONTESTANTS}
             for change in changes}
    shares = {change: trials[change][0]["share"] for change in changes}

    def summary(label: str, part: list[_Change]) -> list[str]:
        means = {name: stats.geometric_mean([times[it][name] for it in part])
                 for name in CONTESTANTS}
        return [label, str(len(part)), *(f"{means[name]:.2f}" for name in CONTESTANTS),
                f"{means[_PLAIN] / means[_AIMED]:.1f}", f"{means[_FOCUSED] / means[_AIMED]:.1f}"]

    # By the peer's time, so that the luck of the two that are compared does not choose.
    hard = [it for it in changes if times[it][_FOCUSED] >= _HARD_SECONDS]
    return "\n\n".join([
        markdown.table(["Library", "Fault", *CONTESTANTS, "Runs at the line"],
                       [[it.library, it.fault, *(f"{times[it][name]:.2f}" for name in CONTESTANTS),
                         f"{shares[it]:.0%}"] for it in changes], text_columns=2),
        "Median seconds to each fault; a miss counts as the limit. Their geometric means:",
        markdown.table(["Faults", "Count", *CONTESTANTS, "plain / diff", "libfuzzer / diff"],
                       [summary(label, part) for label, part in
                        (("all", changes), (f"libFuzzer needs {_HARD_SECONDS} s", hard)) if part]),
        f"The changed line is in a median of {median(shares.values()):.0%} of the runs, and in "
        f"40% or more for {sum(share >= 0.4 for share in shares.values())} of the faults.",
    ]) + "\n"


def main() -> None:
    arguments = _parse_arguments()
    workspace: Workspace = arguments.workspace
    results: Path = (arguments.results or workspace.root / "results/aim").resolve()
    changes = [_Change(workspace, library, fault, results) for library in arguments.libraries
               for fault in planting.planted_names(workspace, f"{library}.{planting.CHOSEN}")]
    firsts = {change.library: change for change in changes}
    for_each_on_cores(list(firsts.values()), lambda it, core: it.grow(arguments.grow, core),
                      arguments.cores)
    builds = {library: f"{digest(it.fuzzer(CEREBRO))} {arguments.seconds}"
              for library, it in firsts.items()}
    jobs = {results / f"{change.stem}.{number}.json": (change, number)
            for number in range(arguments.trials) for change in changes}

    def run_one(path: Path, core: int) -> None:
        change, number = jobs[path]
        figures = {name: change.seconds_to_find(name, 1000 * number, arguments.seconds, core)
                   for name in CONTESTANTS}
        figures["share"] = change.share_of_runs(core) if number == 0 else 0
        write_atomically(path, json.dumps({"format_version": FORMAT_VERSION, "figures": figures,
                                           "setup": builds[change.library]}))
        say(f"{change.stem}: " + ", ".join(f"{key} {it:.2f}" for key, it in figures.items()))

    for_each_on_cores([path for path in jobs if not path.exists()], run_one, arguments.cores)
    trials: dict[_Change, list[dict[str, float]]] = {change: [] for change in changes}
    for path, (change, _) in jobs.items():
        saved = json.loads(path.read_text())
        if (saved["format_version"], saved["setup"]) != (FORMAT_VERSION, builds[change.library]):
            raise BenchError(f"{path} had another build or limit; pass other --results")
        trials[change].append(saved["figures"])
    text = _report(changes, trials)
    write_atomically(results / "report.md", text)
    print(text, end="")
