"""Remembers the files that an engine wrote, though it may later delete them."""

import os
import re
from contextlib import suppress
from pathlib import Path


def link_files(directory: Path, pattern: re.Pattern[str], into: Path,
               skip: frozenset[str] = frozenset()) -> list[Path]:
    """Hard-links the files whose names match, and returns the links."""
    links = []
    for name in sorted(set(os.listdir(directory)) - skip) if directory.is_dir() else []:
        if pattern.fullmatch(name):
            with suppress(FileNotFoundError):  # The engine is still at work.
                os.link(directory / name, into / name)
                links.append(into / name)
    return links


class History:
    """The files that appear in one directory, each with the time it was first written.

    Engines replace inputs by smaller ones, so the final directory alone would date
    coverage too late.
    """

    def __init__(self, directory: Path, pattern: re.Pattern[str], store: Path) -> None:
        self._directory = directory
        self._pattern = pattern
        self._store = store
        self._written: dict[str, float] = {}
        store.mkdir()

    def poll(self) -> None:
        for link in link_files(self._directory, self._pattern, self._store,
                               frozenset(self._written)):
            self._written[link.name] = link.stat().st_mtime

    def since(self, start: float) -> list[tuple[float, Path]]:
        """Every file, oldest first, with its seconds after `start` (0 if it is older)."""
        return sorted((round(max(0.0, time - start), 2), self._store / name)
                      for name, time in self._written.items())
