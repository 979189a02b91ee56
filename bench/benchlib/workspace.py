"""Where things are in the repository and in the work directory."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .command import BenchError

BENCH = Path(__file__).resolve().parent.parent
REPOSITORY = BENCH.parent

LIBFUZZER = "libfuzzer"
AFL = "aflplusplus"
AFL_CMPLOG = "aflplusplus-cmplog"
CEREBRO = "cerebro"
# These run a program as it is.
AFL_FORK = "aflplusplus-fork"
CEREBRO_RUN = "cerebro-run"
# These have only plain fixed-work builds, and show how fast one could be.
LIBFUZZER_NO_CMP = "libfuzzer-no-cmp"
CEREBRO_COUNTERS = "cerebro-counters"
BARE = "bare"
LIMITS = (LIBFUZZER_NO_CMP, CEREBRO_COUNTERS, BARE)


def digest(*files: Path) -> str:
    """A short fingerprint of the files' contents."""
    state = hashlib.sha256()
    for file in files:
        state.update(hashlib.sha256(file.read_bytes()).digest())
    return state.hexdigest()[:12]


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    partial.write_text(text)
    partial.replace(path)


@dataclass(frozen=True)
class Workspace:
    root: Path

    def source(self, library: str) -> Path:
        return self.root / "src" / library

    def seeds(self, library: str) -> Path:
        return self.root / "seeds" / library

    def afl_dictionary(self, library: str) -> Path:
        return self.root / "obj" / library / "aflplusplus.dict"

    def fuzzer(self, library: str, engine: str, *, asan: bool = False,
               fixed: bool = False) -> Path:
        name = engine + (".asan" if asan else "") + (".fixed" if fixed else "")
        return self.root / "bin" / library / name

    def built_fuzzer(self, library: str, engine: str, *, asan: bool = False,
                     fixed: bool = False) -> Path:
        """Like `fuzzer`, but says how to build one that is missing."""
        path = self.fuzzer(library, engine, asan=asan, fixed=fixed)
        if path.exists():
            return path
        options = " --asan" if asan else ""
        if engine in (AFL, AFL_CMPLOG):
            options += " --afl"
        elif engine in LIMITS:
            options += " --limits"
        elif engine not in (LIBFUZZER, CEREBRO):
            options += f" --engine {engine}=ARCHIVE"
        raise BenchError(f"{path} is missing; run bench/build{options}")

    def record_version(self, fuzzer: Path, version: str) -> None:
        write_atomically(fuzzer.with_name(fuzzer.name + ".version"), version)

    def version(self, fuzzer: Path) -> str:
        """Which engine the fuzzer was linked with."""
        return fuzzer.with_name(fuzzer.name + ".version").read_text()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary directory on the work directory's file system."""
        parent = self.root / "scratch"
        parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent) as directory:
            yield Path(directory)
