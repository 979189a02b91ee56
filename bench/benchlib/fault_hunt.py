"""One engine fuzzing a library whose faults are switched off as it finds them."""

import math
import shlex
import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from .command import attempt, failure, marked_family, pinned, say, started
from .history import History
from .launchers import Launcher
from .replay import QUIET_SANITIZERS

_POLL_SECONDS = 0.25
_GRACE_SECONDS = 10
_MAX_SUSPECTS = 24
_IS_ON, _HAS_RUN, _HAS_GUARDED, _SWITCH_SIZE = range(4)  # As in harness/fault_switch.c.


class Switchboard:
    """The file that a fuzzer reads its faults from. A change takes effect at once."""

    def __init__(self, path: Path, names: Sequence[str], on: Collection[str]) -> None:
        self._path = path
        self._names = names
        self.on = set(on)
        self.env = {"CEREBRO_FAULTS": str(path)}
        path.write_bytes(b"".join(bytes([name in self.on, 0, 0]) for name in names))

    def turn_off(self, name: str) -> None:
        self.on.discard(name)
        with self._path.open("r+b") as file:
            file.seek(_SWITCH_SIZE * self._names.index(name) + _IS_ON)
            file.write(b"\0")

    def _marked(self, offset: int) -> list[str]:
        marks = self._path.read_bytes()[offset::_SWITCH_SIZE]
        return [name for name, mark in zip(self._names, marks) if mark]

    def reached(self) -> list[str]:
        return self._marked(_HAS_RUN)

    def guarded(self) -> list[str]:
        """The faults, among those off, that could have changed a run."""
        return self._marked(_HAS_GUARDED)


@dataclass(frozen=True)
class Judge:
    """Replays inputs through libFuzzer's binary, for all engines alike."""

    fuzzer: Path
    names: Sequence[str]
    directory: Path

    def replay(self, inputs: Sequence[Path], on: Collection[str]) -> tuple[str, Switchboard]:
        """The log is empty unless the run failed."""
        board = Switchboard(self.directory / "replay-switches", self.names, on)
        code, log = attempt([self.fuzzer, "-timeout=1", *inputs], cwd=self.directory,
                            env={**QUIET_SANITIZERS, **board.env})
        return log if code != 0 else "", board

    def suspects(self, finding: Path, on: Collection[str]) -> list[str]:
        """None if the intact library fails too."""
        log, board = self.replay([finding], ())
        return [] if log else [name for name in board.guarded() if name in on][:_MAX_SUSPECTS]


@dataclass
class Catch:
    """In seconds of fuzzing, by fault."""

    found: dict[str, float] = field(default_factory=dict)
    reached: dict[str, float] = field(default_factory=dict)
    # The found ones that showed as a memory error, not as a hang or a large allocation.
    memory_errors: list[str] = field(default_factory=list)


class Hunt:
    """A finding counts for each fault that causes it alone.

    The clock stands still from the end of an engine until its restart.
    """

    def __init__(self, launcher: Launcher, board: Switchboard, judge: Judge, core: int,
                 clears_combinations: bool) -> None:
        """With `clears_combinations`, faults that fail only together are switched off too."""
        self._launcher = launcher
        self._board = board
        self._judge = judge
        self._core = core
        self._clears_combinations = clears_combinations
        self._findings = History(launcher.findings, launcher.finding_name,
                                 judge.directory / "all-findings")
        self._judged: set[Path] = set()
        self._catch = Catch()
        self._clock = 0.0

    def run(self, seconds: int, random_seed: int) -> Catch:
        while self._clock < seconds and self._board.on and self._launcher.runs_left != 0:
            self._launch(seconds, random_seed)
            random_seed += 1
        return self._catch

    def _launch(self, seconds: int, random_seed: int) -> None:
        command = pinned(self._core,
                         self._launcher.command(math.ceil(seconds - self._clock), random_seed))
        log_path = self._judge.directory / "engine.log"
        origin = time.monotonic() - self._clock
        with log_path.open("w") as log_file, marked_family() as mark, started(
                command, log_file.fileno(),
                env={**self._launcher.env, **self._board.env, **mark}) as child:
            while child.poll() is None and self._clock < seconds + _GRACE_SECONDS:
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                self._clock = time.monotonic() - origin
                if self._clock <= seconds:
                    self._look()
        log = log_path.read_text(errors="replace")
        if self._launcher.spend(log) or self._clock >= seconds - 1 or "Test unit written to" in log:
            return
        # A fault may wreck the process before the engine can save the input.
        if "\tINITED" not in log:
            raise failure(command, child.returncode, log)
        say(f"{shlex.join(map(str, command))} has ended with no saved input")

    def _look(self) -> None:
        for name in self._board.reached():
            self._catch.reached.setdefault(name, round(self._clock, 2))
        self._findings.poll()
        for _, finding in self._findings.since(0):
            if finding not in self._judged:
                self._judged.add(finding)
                self._blame(finding)

    def _blame(self, finding: Path) -> None:
        suspects = self._judge.suspects(finding, self._board.on)
        for name in suspects:
            if log := self._judge.replay([finding], [name])[0]:
                self._board.turn_off(name)
                self._catch.found[name] = round(self._clock, 2)
                if "ERROR: AddressSanitizer" in log and "allocat" not in log.split("ERROR")[1][:80]:
                    self._catch.memory_errors.append(name)
        if self._clears_combinations and self._board.on.issuperset(suspects):
            for name in suspects:
                self._board.turn_off(name)
