"""Keeps one engine fuzzing for a fixed time."""

import math
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .command import failure, marked_family, pinned, started
from .history import History, link_files
from .launchers import Launcher

_POLL_SECONDS = 0.5
_GRACE_SECONDS = 10  # After the deadline, for the engine to print its statistics.


@dataclass(frozen=True)
class Outcome:
    """What existed at the deadline. Engines overrun their limit; that part is not scored."""

    final_corpus: list[Path]
    inputs: list[tuple[float, Path]]  # All that were ever in the corpus, with their seconds.
    findings: list[tuple[float, Path]]
    runs_per_second: float
    restarts: int


class Campaign:
    def __init__(self, launcher: Launcher, directory: Path, core: int) -> None:
        self._launcher = launcher
        self._directory = directory
        self._core = core
        self._inputs = History(launcher.corpus, launcher.input_name, directory / "all-inputs")
        self._findings = History(launcher.findings, launcher.finding_name,
                                 directory / "all-findings")
        self._final_corpus: list[Path] | None = None

    def run(self, seconds: int, random_seed: int) -> Outcome:
        """Starts the engine again, with the next random seed, whenever a finding stops it."""
        start_date, start = time.time(), time.monotonic()
        deadline = start + seconds
        runs = launches = 0
        while launches == 0 or (time.monotonic() < deadline and self._launcher.runs_left != 0):
            runs += self._launch(deadline, random_seed + launches)
            launches += 1
        if self._final_corpus is None:  # The end fell between two launches.
            self._final_corpus = self._snapshot_corpus()
        return Outcome(self._final_corpus, self._inputs.since(start_date),
                       self._findings.since(start_date), runs / (time.monotonic() - start),
                       launches - 1)

    def _launch(self, deadline: float, random_seed: int) -> int:
        """Returns the runs made until the engine stopped."""
        seconds = max(1, math.ceil(deadline - time.monotonic()))
        command = pinned(self._core, self._launcher.command(seconds, random_seed))
        log_path = self._directory / "engine.log"
        with log_path.open("w") as log_file, marked_family() as mark, \
                started(command, log_file.fileno(), env={**self._launcher.env, **mark}) as child:
            while child.poll() is None and (left := deadline - time.monotonic()) > 0:
                _wait(child, min(left, _POLL_SECONDS))
                self._inputs.poll()
                self._findings.poll()
            if time.monotonic() >= deadline:
                self._final_corpus = self._snapshot_corpus()
            _wait(child, _GRACE_SECONDS)

        log = log_path.read_text(errors="replace")
        runs = self._launcher.runs(log)
        # A memory error may wreck the process before the engine can save the input.
        found = self._launcher.stops_on_finding and (
            "Test unit written to" in log or "ERROR: AddressSanitizer" in log)
        is_over = self._launcher.spend(log) or time.monotonic() >= deadline - 1
        if runs is None or not (is_over or found):
            raise failure(command, child.returncode, log)
        return runs

    def _snapshot_corpus(self) -> list[Path]:
        snapshot = self._directory / "final-corpus"
        snapshot.mkdir()
        return link_files(self._launcher.corpus, self._launcher.input_name, snapshot)


def _wait(child: "subprocess.Popen[str]", seconds: float) -> None:
    with suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
