"""Finds the bounds checks in C source, and weakens each in one way."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

OFF_BY_ONE = "off-by-one"
DROPPED = "dropped"

_NOT_CODE = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE)
_OPERATOR = re.compile(r"[][(){}]|->|<<=?|>>=?|&&|\|\||[<>=!]=|[<>=?,;&|^]")
_RELATIONS = ("<", "<=", ">", ">=")
_SIDE_EFFECT = re.compile(r"\+\+|--|(?<![<>=!])=(?!=)")
_LEAVES = re.compile(r"\b(return|goto|break|continue)\b|err|fail", re.IGNORECASE)
_LONGEST_REFUSAL = 400  # A longer branch is ordinary work, though it may return.

# By operator: the check that holds for one value fewer, and for one value more.
_NARROWER = {">": "{} > ({}) + 1", ">=": "{} > {}", "<": "({}) + 1 < {}", "<=": "{} < {}"}
_WIDER = {"<": "{} <= {}", "<=": "{} <= ({}) + 1"}


@dataclass(frozen=True)
class Fault:
    name: str  # "FILE:LINE:COLUMN KIND"
    file: str
    start: int  # The check's place in the file's text.
    end: int
    weakened: str
    guards_when: bool  # The outcome of the intact check that the fault makes rarer.


def _mask(match: re.Match[str]) -> str:
    """Keeps the length. A literal becomes a word; a directive spoils any check around it."""
    text = match.group()
    filler = "_" if text[0] in "\"'" else " " if text[0] == "/" else "#"
    return filler * len(text)


def _outer_operators(code: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """Those outside brackets. A closing bracket with no opening one counts as such."""
    depth = 0
    for match in _OPERATOR.finditer(code, start, end):
        depth -= match.group() in ")]}"
        if depth <= 0 and match.group() not in "([{":
            yield match
        depth += match.group() in "([{"


def _closing(code: str, opening: int) -> int:
    return next((match.start() for match in _outer_operators(code, opening, len(code))), opening)


def _relations(code: str, start: int, end: int) -> Iterator[tuple[int, re.Match[str], int]]:
    """The comparisons that && and || join into a condition."""
    while start < end and code[start].isspace():
        start += 1
    while start < end and code[end - 1].isspace():
        end -= 1
    if code[start] == "(" and _closing(code, start) == end - 1:
        yield from _relations(code, start + 1, end - 1)
        return
    operators = [match for match in _outer_operators(code, start, end)
                 if match.group() not in ("->", "<<", ">>", ")", "]")]
    joints = [match for match in operators if match.group() in ("&&", "||")]
    if any(match.group() in "?,=" for match in operators):
        return
    if joints:
        for first, last in zip([start, *(joint.end() for joint in joints)],
                               [*(joint.start() for joint in joints), end]):
            yield from _relations(code, first, last)
    elif len(operators) == 1 and operators[0].group() in _RELATIONS:
        yield start, operators[0], end


def _refuses(code: str, at: int) -> bool:
    """Whether the statement at `at` is short and gives up."""
    branch = code[at:at + _LONGEST_REFUSAL].lstrip()
    end = _closing(branch, 0) if branch.startswith("{") else branch.find(";")
    return _LEAVES.search(branch[:max(end, 0)]) is not None


def find_faults(file: str, text: str) -> list[Fault]:
    """One for each comparison in the condition of an `if`. Its place picks its kind."""
    code = _NOT_CODE.sub(_mask, text)
    faults: list[Fault] = []
    line, counted = 1, 0
    for keyword in re.finditer(r"\bif\s*\(", code):
        close = _closing(code, keyword.end() - 1)
        if "#" in code[keyword.end():close] or close < keyword.end():
            continue
        refuses = _refuses(code, close + 1)
        for start, operator, end in _relations(code, keyword.end(), close):
            if start < counted or re.search(r"/[*/]|\\\n", text[start:end]):
                continue
            line, counted = line + text.count("\n", counted, start), end
            place = f"{file}:{line}:{start - text.rfind(chr(10), 0, start)}"
            line += text.count("\n", start, end)
            # `if (i < size) use(i)` guards by failing; other checks, by holding.
            guards_when = refuses or operator.group() not in _WIDER
            if zlib.crc32(place.encode()) % 3 == 0 and not _SIDE_EFFECT.search(code[start:end]):
                kind, weakened = DROPPED, str(int(not guards_when))
            else:
                kind, weakened = OFF_BY_ONE, (_NARROWER if guards_when else _WIDER)[
                    operator.group()].format(text[start:operator.start()].strip(),
                                             text[operator.end():end].strip())
            faults.append(Fault(f"{place} {kind}", file, start, end,
                                re.sub(r"\s*\n\s*", " ", weakened), guards_when))
    return faults
