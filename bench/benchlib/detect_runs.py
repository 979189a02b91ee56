"""Runs of -detect, and what they have found."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .command import attempt, failure, pinned
from .sites import STACK_OVERFLOW

_FRAME = re.compile(r"^ +#\d+ 0x[0-9a-f]+ +in (\S+) (\S+)", re.MULTILINE)
_ALLOCATOR = re.compile("alloc|dup", re.IGNORECASE)


def first_function(report: str, source: Path) -> str | None:
    """Of the library, on the first stack. A leak's allocators do not count."""
    if f"Sanitizer: {STACK_OVERFLOW}" in report:
        return STACK_OVERFLOW
    is_leak = "Direct leak of" in report
    stack = re.search(r"(^ +#\d+ .*\n)+", report, re.MULTILINE)
    return next((str(function) for function, place in _FRAME.findall(stack[0] if stack else "")
                 if place.startswith(f"{source}/")
                 and not (is_leak and _ALLOCATOR.search(function))), None)


@dataclass(frozen=True)
class Finding:
    kind: str  # How its file's name begins.
    is_leak: bool
    function: str | None  # None if no code of the library is on its stack.
    body: bytes  # Without the trailer.
    file: Path


@dataclass(frozen=True)
class Run:
    """One run in a folder of its own, which is not made again once it is done."""

    folder: Path
    source: Path

    @property
    def corpus(self) -> Path:
        return self.folder / "corpus"

    def make(self, fuzzer: Path, seeds: Path, flags: Sequence[str], core: int,
             env: Mapping[str, str] | None = None) -> None:
        if (self.folder / "log").exists():
            return
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(seeds, self.corpus)
        command = pinned(core, [fuzzer, "-keep_going=1", "-timeout=5", "-run_dir=run", *flags,
                                "corpus"])
        code, log = attempt(command, cwd=self.folder, env=env)
        if not (self.folder / "run/run.json").exists():
            raise failure(command, code, log)
        (self.folder / "log").write_text(log)

    def findings(self) -> list[Finding]:
        """Those that have failed again by themselves."""
        index = self.folder / "run/findings.jsonl"
        records = map(json.loads, index.read_text().splitlines() if index.exists() else [])
        findings = []
        for record in records:
            if record["replay"] == "alone":
                file = self.folder / "run/findings" / record["file"]
                findings.append(Finding(
                    record["artifact_kind"], record["kind"] == "memory leak",
                    first_function(record["report"], self.source),
                    file.read_bytes().rsplit(b"\n#cerebro-trailer ", 1)[0], file))
        return findings

    def sites(self, *kinds: str) -> set[tuple[bool, str]]:
        """Findings in one function count once, and its leaks once more."""
        return {(it.is_leak, it.function) for it in self.findings()
                if it.kind in kinds and it.function}
