"""Starting children, and reporting mistakes to the user."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

Command = Sequence[str | Path]

_running: set[int] = set()
_lock = threading.Lock()
_stopping = threading.Event()


class BenchError(Exception):
    """A failure whose message tells the user what to do."""


def say(message: str) -> None:
    """Prints progress. Standard output is kept for results."""
    sys.stderr.write(message + "\n")


def tail(text: str, lines: int = 60) -> str:
    return "\n".join(text.splitlines()[-lines:])


def pinned(core: int, command: Command) -> Command:
    return ["taskset", "--cpu-list", str(core), *command]


def _kill_group(pid: int, how: signal.Signals = signal.SIGKILL) -> None:
    with suppress(ProcessLookupError):
        os.killpg(pid, how)


def stop_all() -> None:
    """Ends the children of every thread and refuses to start more."""
    with _lock:
        _stopping.set()
        for pid in _running:
            _kill_group(pid, signal.SIGTERM)  # AFL++ has shared memory to release.


@contextmanager
def started(command: Command, output: int, *, env: Mapping[str, str] | None = None,
            cwd: Path | None = None) -> Iterator["subprocess.Popen[str]"]:
    """Starts a child whose whole process group ends with the block.

    Both of its streams go to `output`; `env` adds to the environment.
    """
    with _lock:
        if _stopping.is_set():
            raise BenchError("stopped")
        try:
            child = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT,
                env={**os.environ, **(env or {})}, cwd=cwd, text=True, errors="replace",
                start_new_session=True)
        except OSError as error:
            raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
        _running.add(child.pid)
    with child:
        try:
            yield child
        finally:
            with _lock:
                _running.remove(child.pid)
                _kill_group(child.pid)
    if _stopping.is_set():
        raise BenchError("stopped")


@contextmanager
def marked_family() -> Iterator[dict[str, str]]:
    """Gives a setting for a child's environment. All that inherit it end with the block.

    This reaches descendants that have left the child's group, as AFL++'s fork servers do.
    """
    name, mark = "CEREBRO_BENCH_FAMILY", uuid.uuid4().hex
    try:
        yield {name: mark}
    finally:
        for environment in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                if f"{name}={mark}".encode() in environment.read_bytes().split(b"\0"):
                    os.kill(int(environment.parent.name), signal.SIGKILL)


def mebibytes_in_use(pid: int) -> float:
    """Of a process and its descendants. A page that several processes share counts once."""
    folder = Path(f"/proc/{pid}")
    kibibytes = int((folder / "smaps_rollup").read_text().partition("Pss:")[2].split()[0])
    return kibibytes / 1024 + sum(mebibytes_in_use(int(child))
                                  for listing in folder.glob("task/*/children")
                                  for child in listing.read_text().split())


def attempt(command: Command, *, env: Mapping[str, str] | None = None, cwd: Path | None = None,
            timeout: float | None = None) -> tuple[int, str]:
    """Returns the exit code and the output of a command that may fail."""
    with started(command, subprocess.PIPE, env=env, cwd=cwd) as child:
        try:
            output, _ = child.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            _kill_group(child.pid)
            output, _ = child.communicate()
        return child.returncode, output


def failure(command: Command, code: int, output: str) -> BenchError:
    return BenchError(f"exit code {code} from {shlex.join(map(str, command))}\n{tail(output)}")


def run(command: Command, *, env: Mapping[str, str] | None = None, cwd: Path | None = None,
        timeout: float | None = None) -> str:
    """Returns the output of a command that must succeed."""
    code, output = attempt(command, env=env, cwd=cwd, timeout=timeout)
    if code != 0:
        raise failure(command, code, output)
    return output


def run_main(main: Callable[[], None]) -> None:
    """Runs a tool; its failure or interruption becomes a message and an exit code."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"{Path(sys.argv[0]).name}: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        stop_all()
