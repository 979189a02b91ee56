"""How to start each kind of engine, and where it leaves its files."""

import hashlib
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path

from . import logs
from .afl import Afl
from .command import Command
from .contestants import split_settings
from .programs import Build, confined
from .replay import QUIET_SANITIZERS

# Without a limit one hang would cost the whole trial. AFL++ works out its own, a shorter one.
_TIMEOUT_FLAG = "-timeout=2"


class Launcher(ABC):
    """One engine on one target, working in a directory of its own."""

    env: Mapping[str, str]
    corpus: Path
    input_name: re.Pattern[str]
    findings: Path
    finding_name: re.Pattern[str]
    stops_on_finding: bool
    runs_left: int | None = None  # A flag -runs=N holds for all commands together.

    def spend(self, log: str) -> bool:
        """Counts a command's runs. Returns whether they were the last."""
        if self.runs_left is not None:
            self.runs_left = max(0, self.runs_left - (self.runs(log) or 0))
        return self.runs_left == 0

    @abstractmethod
    def command(self, seconds: int, random_seed: int) -> Command:
        """Fuzzes for that long."""

    @abstractmethod
    def runs(self, log: str) -> int | None:
        """How many inputs the command ran, given its output."""


class LibFuzzerLauncher(Launcher):
    """For libFuzzer and Cerebro. A second command continues with the corpus of the first."""

    input_name = re.compile(r"[0-9a-f]{40}")
    finding_name = re.compile(r"(crash|leak|oom|timeout)-[0-9a-f]{40}")
    stops_on_finding = True

    def __init__(self, fuzzer: Path, flags: Sequence[str], seeds: Path, directory: Path) -> None:
        self._fuzzer = fuzzer
        self._flags, settings = split_settings(flags)
        for flag in self._flags:
            if flag.startswith("-runs="):
                self.runs_left = int(flag.partition("=")[2])
        # libFuzzer's -fork leaves a temporary folder when it is ended.
        self.env = {**QUIET_SANITIZERS, "TMPDIR": str(directory), **settings}
        self.corpus = directory / "corpus"
        self.findings = directory / "findings"
        self.corpus.mkdir()
        self.findings.mkdir()
        for seed in seeds.iterdir():
            shutil.copy(seed, self.corpus / hashlib.sha1(seed.read_bytes()).hexdigest())

    def command(self, seconds: int, random_seed: int) -> Command:
        return [self._fuzzer, f"-seed={random_seed}", f"-max_total_time={seconds}", _TIMEOUT_FLAG,
                "-print_final_stats=1", f"-artifact_prefix={self.findings}/", *self._flags,
                *([] if self.runs_left is None else [f"-runs={self.runs_left}"]), self.corpus]

    def runs(self, log: str) -> int | None:
        return logs.executed_runs(log)


class AflLauncher(Launcher):
    input_name = finding_name = re.compile(r"id:.*")
    stops_on_finding = False

    def __init__(self, afl_fuzz: Path, fuzzer: Path, flags: Sequence[str], seeds: Path,
                 directory: Path) -> None:
        flags, settings = split_settings(flags)
        self.env = {"AFL_SKIP_CPUFREQ": "1", "AFL_NO_AFFINITY": "1", "AFL_NO_UI": "1",
                    "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES": "1", **settings}
        self._afl_fuzz = afl_fuzz
        self._arguments: Command = ["-i", seeds, "-o", directory / "afl", *flags, "--", fuzzer]
        self._stats = directory / "afl/default/fuzzer_stats"
        self.corpus = directory / "afl/default/queue"
        self.findings = directory / "afl/default/crashes"

    def command(self, seconds: int, random_seed: int) -> Command:
        # With -s it would stop timing its inputs, and cover far less.
        return [self._afl_fuzz, "-V", str(seconds), *self._arguments]

    def runs(self, log: str) -> int | None:
        return logs.afl_runs(self._stats.read_text()) if self._stats.exists() else None


class ProgramLauncher(LibFuzzerLauncher):
    """For cerebro-run, which is `tools`/bin/cerebro-run."""

    def __init__(self, tools: Path, build: Build, flags: Sequence[str], seeds: Path,
                 directory: Path) -> None:
        super().__init__(tools / "bin/cerebro-run", flags, seeds, directory)
        self.env = {**self.env, "TMPDIR": "/tmp"}
        self._build = build
        self._readable = [tools, build.source]
        self._directory = directory

    def command(self, seconds: int, random_seed: int) -> Command:
        return confined([*super().command(seconds, random_seed), "--", *self._build.command],
                        self._readable, self._directory)


class AflProgramLauncher(AflLauncher):
    """With its fork server, its compiler's dictionary, and the input's file in memory."""

    def __init__(self, afl: Afl, build: Build, flags: Sequence[str], seeds: Path,
                 directory: Path) -> None:
        if build.dictionary.exists() and build.dictionary.stat().st_size > 0:
            flags = [*flags, "-x", str(build.dictionary)]
        super().__init__(afl.fuzz, Path(build.command[0]), flags, seeds, directory)
        self.env = {**self.env, "AFL_TMPDIR": "/tmp"}
        self._build = build
        self._readable = [afl.root, build.source, seeds]
        self._directory = directory

    def command(self, seconds: int, random_seed: int) -> Command:
        return confined([*super().command(seconds, random_seed), *self._build.command[1:]],
                        self._readable, self._directory)
