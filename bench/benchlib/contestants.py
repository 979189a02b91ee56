"""Who takes part in a race."""

import argparse
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from .options import NAME
from .workspace import AFL, AFL_FORK, LIBFUZZER, Workspace

_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]*")
_SEEDS = {f"seeds={kind}": kind for kind in ("none", "tree")}


@dataclass(frozen=True)
class Contestant:
    name: str
    engine: str  # A name that bench/build linked.
    flags: tuple[str, ...]

    @property
    def seeds(self) -> str:
        """Which it starts with: written, none, or tree for those that -seeds_from picks."""
        return next((_SEEDS[flag] for flag in self.flags if flag in _SEEDS), "written")

    def going_on(self) -> "Contestant":
        """With the flag that takes Cerebro past crashes. Its own flags come later, and win."""
        if self.engine in (LIBFUZZER, AFL, AFL_FORK):
            return self
        return replace(self, flags=("-keep_going=1", *self.flags))

    def flags_for(self, workspace: Workspace, library: str) -> list[str]:
        return [flag.replace("{library}", library)
                .replace("{source}", str(workspace.source(library)))
                for flag in self.flags if flag not in _SEEDS]


def split_settings(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Returns the engine's flags, and the environment that the other words stand for."""
    short_names = {"without": "CEREBRO_WITHOUT", "threads": "FIXED_WORK_THREADS"}
    flags = []
    values: dict[str, list[str]] = {variable: [] for variable in short_names.values()}
    for word in words:
        name, separator, value = word.partition("=")
        variable = short_names.get(name, name)
        if separator and _VARIABLE.fullmatch(variable):
            values.setdefault(variable, []).append(value)
        else:
            flags.append(word)
    return flags, {variable: ",".join(parts) for variable, parts in values.items()}


def parse_contestant(text: str) -> Contestant:
    """Reads "[NAME=]ENGINE [FLAG...]"."""
    head, *flags = shlex.split(text) or [""]
    name, separator, engine = head.partition("=")
    if not separator:
        engine = name
    if not (NAME.fullmatch(name) and NAME.fullmatch(engine)):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not of the form '[NAME=]ENGINE [FLAG...]', "
            "as in 'base=cerebro -schedule=base'")
    return Contestant(name, engine, tuple(flags))
