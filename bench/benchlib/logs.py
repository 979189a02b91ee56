"""Reads what engines and sanitizers print."""

import re

_BUG_FRAMES = 3
_FRAME = re.compile(r"^\s*#(\d+) 0x[0-9a-f]+ +(.*)", re.MULTILINE)
# Frames that say how a failure was noticed rather than where it happened.
_RUNTIME = re.compile(r"__|fuzzer::|pthread_kill|(raise|gsignal|abort|mem(cpy|move|set|cmp)"
                      r"|malloc|calloc|realloc|free)$")


def executed_runs(log: str) -> int | None:
    """The runs in a libFuzzer-style log; by its last status line if it was cut short."""
    for pattern in (r"^stat::number_of_executed_units: *(\d+)", r"^Done (\d+) runs",
                    r"^#(\d+)(?:\t|: cov: )"):
        if counts := re.findall(pattern, log, re.MULTILINE):
            return int(counts[-1])
    return None


def covered_edges(log: str) -> int:
    """By the last status line."""
    return int(re.findall(r"^#\d+\s+\w+\s+cov: (\d+)", log, re.MULTILINE)[-1])


def fixed_work_rate(log: str) -> float | None:
    match = re.search(r"fixed work: ([\d.]+) runs per second", log)
    return float(match[1]) if match else None


def afl_runs(fuzzer_stats: str) -> int | None:
    match = re.search(r"^execs_done *: *(\d+)", fuzzer_stats, re.MULTILINE)
    return int(match[1]) if match else None


def crash(log: str) -> tuple[str, list[str]] | None:
    """A crash's kind and the frames of its stack, less their addresses. None if there is none."""
    error = re.search(r"ERROR: (?:AddressSanitizer: (?:attempting )?([\w-]+)"
                      r"|libFuzzer: (deadly signal))", log)
    if error is None:
        return None
    frames = []
    for position, (number, frame) in enumerate(_FRAME.findall(log, error.end())):
        if int(number) != position or frame.startswith("in LLVMFuzzerTestOneInput "):
            break
        frames.append(frame)
    return error[1] or error[2], frames


def bug_signature(log: str) -> str | None:
    """A crash's kind and the top functions of its stack. None if the log shows no crash."""
    if (found := crash(log)) is None:
        return None
    kind, frames = found
    named = [frame.split()[1] for frame in frames if frame.startswith("in ")]
    functions = [function for function in named if not _RUNTIME.match(function)]
    return f"{kind} in {' < '.join(functions[:_BUG_FRAMES]) or 'the harness'}"


def new_edges_by_input(merge_control: str) -> dict[int, set[int]]:
    """Maps each input that a libFuzzer merge finished to the edges new to its process."""
    return {int(index): set(map(int, edges.split()))
            for index, edges in re.findall(r"^COV (\d+)([ \d]*)\n", merge_control, re.MULTILINE)}


def last_started_input(merge_control: str) -> int:
    """-1 if the merge has started none."""
    return max(map(int, re.findall(r"^STARTED (\d+) ", merge_control, re.MULTILINE)), default=-1)
