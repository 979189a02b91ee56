"""Command-line options that the tools share."""

import argparse
import os
import re
from pathlib import Path

from .libraries import LIBRARIES, LIBRARY_SETS
from .programs import PROGRAMS
from .workspace import REPOSITORY, Workspace

NAME = re.compile(r"[A-Za-z0-9][\w-]*")  # Of an engine or a contestant; used in file names.


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def core(text: str) -> int:
    allowed = sorted(os.sched_getaffinity(0))
    if not text.isdecimal() or int(text) not in allowed:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of the cores {allowed}")
    return int(text)


def cores(text: str) -> list[int]:
    return sorted({core(part) for part in text.split(",")})


def last_core() -> int:
    return max(os.sched_getaffinity(0))


def _libraries(text: str) -> list[str]:
    names = list(dict.fromkeys(name for part in text.split(",")
                               for name in LIBRARY_SETS.get(part, [part])))
    for name in names:
        if name not in LIBRARIES and name not in PROGRAMS:
            raise argparse.ArgumentTypeError(
                f"{name!r} is not one of {', '.join([*LIBRARY_SETS, *LIBRARIES | PROGRAMS])}")
    return names


def new_parser(description: str | None, takes_libraries: bool = True,
               default_libraries: str = "%(default)s") -> argparse.ArgumentParser:
    """A parser that yields `workspace`, and perhaps `libraries`, with that help on its default."""
    parser = argparse.ArgumentParser(description=description,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work-dir", dest="workspace", metavar="DIR",
                        type=lambda text: Workspace(Path(text).resolve()),
                        default=Workspace(REPOSITORY / "build-bench"),
                        help="where builds and results go (default: build-bench)")
    if not takes_libraries:
        return parser
    sets = "; ".join(f"{name} is {', '.join(members)}" for name, members in LIBRARY_SETS.items())
    parser.add_argument("--libraries", type=_libraries, default="main", metavar="A,B",
                        help=f"libraries or sets of them: {sets} (default: {default_libraries})")
    return parser
