"""Fetches library sources from Debian."""

import shutil
from pathlib import Path

from .apt import index_targets, private_apt, source_entries
from .command import BenchError, attempt, run, say, tail
from .libraries import Library
from .workspace import Workspace


def unpack(package: str, destination: Path, scratch: Path) -> None:
    apt = private_apt(scratch / "apt", source_entries(index_targets()))
    # Only the upstream tarball is used, so failing to fetch Debian's patches is harmless.
    _, output = attempt([*apt, "source", "--download-only", package], cwd=scratch)
    tarballs = [file for file in scratch.glob("*.orig.tar.*") if file.suffix != ".asc"]
    if not tarballs:
        raise BenchError(f"cannot download the source package {package}:\n{tail(output)}")
    names = run(["tar", "--list", "--file", tarballs[0]]).splitlines()
    has_top_folder = len({name.split("/")[0] for name in names}) == 1
    run(["tar", "--extract", "--no-same-owner", f"--strip-components={int(has_top_folder)}",
         "--file", tarballs[0]], cwd=destination)
    say(f"Unpacked {tarballs[0].name}")


def fetch(workspace: Workspace, library: Library) -> None:
    """Leaves the library's source ready to compile. Does nothing the second time."""
    directory = workspace.source(library.name)
    ready = directory / ".ready"
    if ready.exists():
        return
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    if library.source_package:
        with workspace.scratch() as scratch:
            unpack(library.source_package, directory, scratch)
    if library.prepare:
        library.prepare(directory)
    ready.touch()
