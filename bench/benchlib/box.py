"""Puts a target's objects into the box of bench/harness/box."""

import re
from pathlib import Path

from .command import BenchError, run
from .steps import Step
from .workspace import BENCH

_FOLDER = BENCH / "harness/box"
HELPERS = tuple(f"box/{file.stem}" for file in sorted(_FOLDER.glob("*.c")))
HEADERS = tuple(sorted(_FOLDER.glob("*.h")))
LINKER_SCRIPT = _FOLDER / "variables.ld"

# What a target may use directly. None of it opens a file, starts a process or keeps memory.
_HARMLESS = re.compile("|".join((
    r"(__wrap|__asan|__sanitizer|__sancov|__afl|__cmplog|__start_|__stop_)_\w+",
    r"Box(Run|Spend)|_GLOBAL_OFFSET_TABLE_|__tls_get_addr",
    r"abort|__assert_fail|__errno_location|_setjmp|longjmp|sem_(init|post|wait)|sigemptyset",
    r"bcmp|mem(chr|cmp|cpy|mem|move|set)|qsort|stpcpy|swab|__ctype_\w+_loc|to(lower|upper)",
    r"str(n?(cat|cmp|casecmp|cpy|len)|r?chr|(case)?str|cspn|error|pbrk|tok|to(d|f|ld|u?ll?))",
    r"is(alnum|alpha|ascii|cntrl|x?digit|graph|lower|print|punct|space|upper)|div|bsearch",
    r"ato[fil]|v?sn?printf|__isoc99_[fs]scanf|(hton|ntoh)[ls]|difftime",
    r"feof|ferror|ftello?|rewind|ungetc|getopt(_long)?|opt(arg|ind)",
    r"(a?(cos|sin|tan)h?|atan2|ceil|exp2?|floor|fmod|hypot|ldexp|log(10)?|"
    r"l?round|modf|pow|sqrt)f?")))


def replaced_names() -> list[str]:
    """The functions and variables that the box has its own version of."""
    text = "".join(file.read_text() for file in _FOLDER.glob("*.c"))
    return sorted(set(re.findall(r"(?:\b__wrap_|^RETURNS\(-?\d, )(\w+)", text, re.MULTILINE)))


def merge_step(objects: list[Path], directory: Path) -> Step:
    """Makes one object that calls the box. The engine, linked later, keeps the real functions."""
    return Step(directory / "boxed.o",
                ["ld.lld-14", "-r", *(f"--wrap={name}" for name in replaced_names()), *objects],
                objects)


def check(merged: Path) -> None:
    """Refuses an object that could reach outside the box."""
    names = run(["llvm-nm-14", "--undefined-only", "--just-symbol-name", merged]).split()
    if unknown := [name for name in names if not _HARMLESS.fullmatch(name)]:
        raise BenchError(f"{merged} uses {', '.join(unknown)}; replace each in bench/harness/box, "
                         "or list it as harmless in bench/benchlib/box.py")
