"""Compiler and linker runs, skipped when their output is up to date."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .command import Command, run
from .workspace import write_atomically


@dataclass(frozen=True)
class Step:
    output: Path
    command: Command  # Without -o.
    inputs: Sequence[Path]
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def _stamp(self) -> Path:
        return self.output.with_name(f".{self.output.name}.stamp")

    def _signature(self) -> str:
        inputs = [(file.stat().st_mtime_ns, file.stat().st_size) for file in self.inputs]
        return json.dumps([list(map(str, self.command)), dict(self.env), inputs])

    def is_current(self) -> bool:
        return (self.output.exists() and self._stamp.exists()
                and self._stamp.read_text() == self._signature())

    def execute(self) -> None:
        """Replaces the output by renaming, so a running fuzzer keeps its file."""
        signature = self._signature()
        self.output.parent.mkdir(parents=True, exist_ok=True)
        partial = self.output.with_name(f".{self.output.name}.{os.getpid()}")
        run([*self.command, "-o", partial], env=self.env)
        partial.replace(self.output)
        write_atomically(self._stamp, signature)
