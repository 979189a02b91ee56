"""Names the site of a crash: the first function of the library on its stack."""

from pathlib import Path

from . import logs
from .replay import Replayer

# One site for all, as the function in which the stack ends is a matter of chance.
STACK_OVERFLOW = "stack-overflow"


def crash_site(log: str, source: Path) -> str | None:
    """None if there is no crash, or if its stack has no function from a file under `source`."""
    kind, frames = logs.crash(log) or ("", [])
    if kind == STACK_OVERFLOW:
        return kind
    return next((frame.split()[1] for frame in frames if f" {source}/" in frame), None)


class SiteFinder:
    """Replays crashes. Symbolizing is most of the cost, so each stack pays it once."""

    def __init__(self, replayer: Replayer, source: Path) -> None:
        self._replayer = replayer
        self._source = source
        self._sites: dict[tuple[str, ...], str] = {}

    def site(self, crash: Path) -> str | None:
        found = logs.crash(self._replayer.report(crash, symbolize=False))
        if found is None:
            return None
        if found[0] == STACK_OVERFLOW:
            return STACK_OVERFLOW
        stack = tuple(found[1])
        if stack not in self._sites and (
                site := crash_site(self._replayer.report(crash), self._source)):
            self._sites[stack] = site
        return self._sites.get(stack)
