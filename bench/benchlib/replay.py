"""Runs saved inputs through a libFuzzer binary, the one judge of all engines."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import logs
from .command import Command, attempt, failure, pinned
from .programs import Build, confined

# Stack traces are slow to symbolize, and only triage reads them.
QUIET_SANITIZERS = {"ASAN_OPTIONS": "symbolize=0:detect_leaks=0", "UBSAN_OPTIONS": "symbolize=0"}
_TIMEOUT_FLAG = "-timeout=5"


@dataclass(frozen=True)
class Replayer:
    fuzzer: Path
    scratch: Path
    core: int

    def cumulative_edges(self, inputs: Sequence[Path]) -> list[int]:
        """For each input, the edges covered by it and those before it.

        An input that crashes, hangs or runs out of memory adds nothing.
        """
        new_edges = self.merge(inputs)
        covered: set[int] = set()
        totals = []
        for index in range(len(inputs)):
            covered |= new_edges.get(index, set())
            totals.append(len(covered))
        return totals

    def merge(self, inputs: Sequence[Path]) -> dict[int, set[int]]:
        """Maps the index of each input that ran to its end to the edges it added."""
        # The inner step of libFuzzer's merge runs files in the order given, notes each one's
        # edges in the control file, and when started again skips the file that killed it.
        control = self.scratch / "merge-control"
        control.write_text("".join(f"{line}\n" for line in (len(inputs), 0, *inputs)))
        command = pinned(self.core, [self.fuzzer, "-merge_inner=1", _TIMEOUT_FLAG,
                                     f"-merge_control_file={control}"])
        done = -1
        while done < len(inputs) - 1:
            code, output = attempt(command, env=QUIET_SANITIZERS, cwd=self.scratch)
            before, done = done, logs.last_started_input(control.read_text())
            if done == before:
                raise failure(command, code, output)
        return logs.new_edges_by_input(control.read_text())

    def report(self, crash: Path, symbolize: bool = True) -> str:
        """What a run of that input alone prints."""
        return attempt(pinned(self.core, [self.fuzzer, _TIMEOUT_FLAG, crash]), cwd=self.scratch,
                       env={"ASAN_OPTIONS": f"symbolize={symbolize:d}:detect_leaks=0"})[1]

    def bug(self, crash: Path) -> str | None:
        """The signature of the bug that the input shows, if it shows one."""
        return logs.bug_signature(self.report(crash))


@dataclass(frozen=True)
class ProgramReplayer(Replayer):
    """For a program. Its `fuzzer` is cerebro-run, which here only counts edges, in forks."""

    build: Build

    def _run(self, command: Command, env: Mapping[str, str]) -> str:
        readable = [self.fuzzer.parent.parent, self.build.source]
        return attempt(pinned(self.core, confined(command, readable, self.scratch)), env=env)[1]

    def cumulative_edges(self, inputs: Sequence[Path]) -> list[int]:
        """Only the last total is known."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            for number, file in enumerate(inputs):
                shutil.copy(file, Path(folder, str(number)))
            log = self._run([self.fuzzer, "-runs=0", "-keep_going=1", "-in_process=0",
                             "-replay_findings=0", folder, "--", *self.build.command],
                            QUIET_SANITIZERS)
        return [0] * (len(inputs) - 1) + [logs.covered_edges(log)]

    def report(self, crash: Path, symbolize: bool = True) -> str:
        """Of the program by itself; but dcraw breaks its symbolizer, so names are a fork's."""
        if symbolize:
            return self._run([self.fuzzer, crash, "--", *self.build.command], {})
        words = [crash if word == "@@" else word for word in self.build.command]
        source = Path("/dev/null") if crash in words else crash
        options = "symbolize=0:detect_leaks=0:handle_abort=1:handle_sigill=1"
        return self._run(["timeout", "-s", "KILL", "5", "sh", "-c", 'exec "$@" <"$0" >/dev/null',
                          source, *words], {"ASAN_OPTIONS": options})
