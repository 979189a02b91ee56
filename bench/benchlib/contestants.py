"""Who takes part in a race."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from .options import NAME
from .workspace import Workspace


@dataclass(frozen=True)
class Contestant:
    name: str
    engine: str  # A name that bench/build linked.
    flags: tuple[str, ...]

    def flags_for(self, workspace: Workspace, library: str) -> list[str]:
        return [flag.replace("{library}", library)
                .replace("{source}", str(workspace.source(library))) for flag in self.flags]


def split_settings(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Returns the engine's flags, and the environment that the other words stand for."""
    variables = {"without": "CEREBRO_WITHOUT", "threads": "FIXED_WORK_THREADS"}
    pairs = [word.partition("=")[::2] for word in words]
    return ([word for word, (name, _) in zip(words, pairs) if name not in variables],
            {variable: ",".join(value for name, value in pairs if name == key)
             for key, variable in variables.items()})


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
