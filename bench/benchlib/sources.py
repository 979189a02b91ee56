"""Fetches library sources from Debian, leaving the system's apt configuration alone."""

import shutil
from pathlib import Path

from .command import BenchError, attempt, run, say, tail
from .libraries import Library
from .workspace import REPOSITORY, Workspace

_TARGET_FORMAT = "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)"


def install_packages(packages: list[str]) -> None:
    run([REPOSITORY / "tools/install-packages", *packages])


def source_entries(index_targets: str) -> list[str]:
    """Turns apt's index targets into a deb-src line for each of Debian's own."""
    rows = (line.split("|") for line in index_targets.splitlines())
    return sorted({f"deb-src {row[1]} {row[2]} main"
                   for row in rows if row[0] == "Debian" and row[-1] == "main"})


def _system_source_entries() -> list[str]:
    listing = ["apt-get", "indextargets", "--format", _TARGET_FORMAT]
    entries = source_entries(run(listing))
    if not entries:
        raise BenchError("apt knows no Debian archive; run apt-get update and try again")
    return entries


def _private_apt(directory: Path) -> list[str]:
    """Returns an apt-get command that knows source packages and writes only to `directory`."""
    for name in ("parts", "lists/partial", "cache/archives/partial"):
        (directory / name).mkdir(parents=True)
    (directory / "sources.list").write_text("\n".join(_system_source_entries()) + "\n")
    apt = ["apt-get", "-qq",
           "-o", f"Dir::Etc::SourceList={directory / 'sources.list'}",
           "-o", f"Dir::Etc::SourceParts={directory / 'parts'}",
           "-o", f"Dir::State::Lists={directory / 'lists'}",
           "-o", f"Dir::Cache={directory / 'cache'}"]
    attempt([*apt, "update"])  # One unreachable archive fails it; the others may be enough.
    return apt


def _unpack(package: str, destination: Path, scratch: Path) -> None:
    apt = _private_apt(scratch / "apt")
    # Only the upstream tarball is used, so failing to fetch Debian's patches is harmless.
    _, output = attempt([*apt, "source", "--download-only", package], cwd=scratch)
    tarballs = [file for file in scratch.glob("*.orig.tar.*") if file.suffix != ".asc"]
    if not tarballs:
        raise BenchError(f"cannot download the source package {package}:\n{tail(output)}")
    run(["tar", "--extract", "--no-same-owner", "--strip-components=1", "--file", tarballs[0]],
        cwd=destination)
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
            _unpack(library.source_package, directory, scratch)
    if library.prepare:
        library.prepare(directory)
    ready.touch()
