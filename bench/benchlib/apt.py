"""Asks Debian's archive for packages, leaving the system's apt configuration alone."""

import re
from pathlib import Path

from .command import BenchError, attempt, run
from .workspace import REPOSITORY

_TARGET_FORMAT = "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)"


def install_packages(packages: list[str]) -> None:
    run([REPOSITORY / "tools/install-packages", *packages])


def upstream_version(debian_version: str) -> str:
    """Without the epoch and Debian's revision."""
    return re.sub(r"^\d+:|-[^-]*$", "", debian_version.strip())


def _debian_archives(index_targets: str) -> list[tuple[str, str]]:
    """The address and release of each of Debian's own among apt's index targets."""
    rows = (line.split("|") for line in index_targets.splitlines())
    return sorted({(row[1], row[2]) for row in rows if row[0] == "Debian" and row[-1] == "main"})


def source_entries(index_targets: str) -> list[str]:
    """A deb-src line for each of Debian's own archives."""
    return [f"deb-src {address} {release} main"
            for address, release in _debian_archives(index_targets)]


def release_entries(index_targets: str, release: str) -> list[str]:
    """A deb line for another release, from each archive that serves a whole one."""
    return sorted({f"deb {address} {release} main"
                   for address, own in _debian_archives(index_targets) if "-" not in own})


def index_targets() -> str:
    return run(["apt-get", "indextargets", "--format", _TARGET_FORMAT])


def private_apt(directory: Path, entries: list[str]) -> list[str]:
    """Returns an apt-get command that knows only `entries` and writes only to `directory`."""
    if not entries:
        raise BenchError("apt knows no Debian archive; run apt-get update and try again")
    for name in ("parts", "lists/partial", "cache/archives/partial"):
        (directory / name).mkdir(parents=True)
    (directory / "sources.list").write_text("\n".join(entries) + "\n")
    (directory / "status").touch()
    apt = ["apt-get", "-qq",
           "-o", f"Dir::Etc::SourceList={directory / 'sources.list'}",
           "-o", f"Dir::Etc::SourceParts={directory / 'parts'}",
           "-o", f"Dir::State::Lists={directory / 'lists'}",
           "-o", f"Dir::State::Status={directory / 'status'}",
           "-o", f"Dir::Cache={directory / 'cache'}"]
    attempt([*apt, "update"])  # One unreachable archive fails it; the others may be enough.
    return apt
