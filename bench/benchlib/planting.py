"""Makes copies of a library in which faults can be switched on."""

import difflib
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from . import toolchain
from .command import BenchError, run
from .libraries import Library
from .weakening import Fault, find_faults
from .workspace import BENCH, Workspace, write_atomically

CHOSEN = "faults"  # A copy with the faults that bench/faults lists.
CANDIDATES = "candidates"  # A copy with a fault at every check.
_ENCODING = "latin-1"  # Any bytes survive it.


def list_path(library: str) -> Path:
    return BENCH / "faults" / f"{library}.txt"


def libraries_with_faults() -> list[str]:
    return sorted(path.stem for path in (BENCH / "faults").glob("*.txt"))


def file_name(fault: str) -> str:
    return re.sub(r"[/: ]", "_", fault)


def planted_names(workspace: Workspace, copy: str) -> list[str]:
    """In the order of their switches."""
    path = workspace.source(copy) / ".faults"
    if not path.exists():
        raise BenchError(f"{path} is missing; run bench/build --{copy.rpartition('.')[2]}")
    return path.read_text().splitlines()


def _used_files(workspace: Workspace, library: Library) -> list[str]:
    """The library's sources and the headers that they include, relative to its directory."""
    directory = workspace.source(library.name)
    rules = run([toolchain.CLANG, "-MM", "-w", *toolchain.compile_flags(workspace, library),
                 *library.source_files(directory)])
    paths = {Path(word).resolve() for word in shlex.split(rules.replace("\\\n", " "))}
    return sorted(str(path.relative_to(directory)) for path in paths
                  if path.is_relative_to(directory) and path.is_file())


def with_switches(text: str, faults: Sequence[tuple[int, Fault]]) -> str:
    """`faults` are the file's, in order, each with its switch. Lines keep their numbers."""
    parts, done = [], 0
    for switch, fault in faults:
        parts += [text[done:fault.start],
                  f"CEREBRO_FAULT({switch}, {int(fault.guards_when)}, "
                  f"({text[fault.start:fault.end]}), ({fault.weakened}))"]
        done = fault.end
    return "".join([*parts, text[done:]])


def as_diff(text: str, fault: Fault) -> str:
    weakened = text[:fault.start] + fault.weakened + text[fault.end:]
    return "".join(difflib.unified_diff(re.findall(r".*\n", text), re.findall(r".*\n", weakened),
                                        f"a/{fault.file}", f"b/{fault.file}"))


def _keep_listed(library: str, faults: list[Fault]) -> list[Fault]:
    path = list_path(library)
    advice = f"run bench/build --candidates and bench/bugs --choose, with --libraries {library}"
    if not path.exists():
        raise BenchError(f"no faults have been chosen for {library}; {advice}")
    listed = {line.strip() for line in path.read_text("utf-8-sig").splitlines()} - {""}
    if unknown := listed - {fault.name for fault in faults}:
        raise BenchError(f"{path}: the source has no fault {min(unknown)!r}; {advice}")
    return [fault for fault in faults if fault.name in listed]


def plant(workspace: Workspace, library: Library, which: str) -> Library:
    """Writes the copy LIBRARY.WHICH unless it is up to date, and returns its row."""
    copy = replace(library, name=f"{library.name}.{which}", has_faults=True,
                   variant_of=library.variant_of or library.name)
    source, directory = workspace.source(library.name), workspace.source(copy.name)
    texts = {file: (source / file).read_bytes().decode(_ENCODING)
             for file in _used_files(workspace, library)}
    faults = [fault for file, text in texts.items() for fault in find_faults(file, text)]
    if which == CHOSEN:
        faults = _keep_listed(library.name, faults)
    names = [fault.name for fault in faults]
    planted = {directory / file: with_switches(
        text, [(switch, fault) for switch, fault in enumerate(faults) if fault.file == file]
    ).encode(_ENCODING) for file, text in texts.items()}
    if (directory / ".faults").exists() and all(
            path.exists() and path.read_bytes() == content for path, content in planted.items()):
        return copy

    # All are written anew, so that a changed header has its users compiled again.
    shutil.rmtree(directory, ignore_errors=True)
    for path, content in planted.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    (directory / "diffs").mkdir()
    for fault in faults if which == CHOSEN else []:
        (directory / "diffs" / f"{file_name(fault.name)}.diff").write_bytes(
            as_diff(texts[fault.file], fault).encode(_ENCODING))
    write_atomically(directory / ".faults", "".join(f"{name}\n" for name in names))
    return copy
