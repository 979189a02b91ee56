"""Who takes part in a race."""

import argparse
import shlex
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
