"""Makes the corpus that the fixed-work benchmark runs."""

import re
import shutil
from pathlib import Path

from . import logs
from .command import attempt, failure, pinned, run, say
from .launchers import LibFuzzerLauncher
from .replay import QUIET_SANITIZERS, Replayer
from .workspace import LIBFUZZER, Workspace

_RUNS = 100_000
_FILES = 128  # Few enough for every engine to have seen them all within the warm-up.
# Compare operands can be addresses, and reloading goes by the clock: neither would repeat.
_REPEATABLE_FLAGS = ("-use_cmp=0", "-reload=0")
_SLOW_MILLISECONDS = 5  # Under ASan. A few such files would outweigh all the others.
_TIMINGS = 3


def _generate(workspace: Workspace, library: str, scratch: Path, core: int) -> Path:
    launcher = LibFuzzerLauncher(workspace.built_fuzzer(library, LIBFUZZER),
                                 [*_REPEATABLE_FLAGS, "-timeout=30"], workspace.seeds(library),
                                 scratch)
    runs, random_seed = 0, 1
    while runs < _RUNS:
        command = pinned(core, [*launcher.command(0, random_seed), f"-runs={_RUNS - runs}"])
        code, log = attempt(command, env=launcher.env, cwd=scratch)
        made = logs.executed_runs(log)
        if not made or "INITED" not in log:
            raise failure(command, code, log)
        runs += made
        random_seed += 1
    return launcher.corpus


def _slow_files(fuzzer: Path, files: list[Path], core: int) -> list[Path]:
    """Those that are slow every time, so that a busy machine does not change the choice."""
    for _ in range(_TIMINGS):
        if files:
            log = run(pinned(core, [fuzzer, *(file.name for file in files)]),
                      env=QUIET_SANITIZERS, cwd=files[0].parent)
            times = dict(re.findall(r"^Executed (\S+) in (\d+) ms", log, re.MULTILINE))
            files = [file for file in files if int(times[file.name]) >= _SLOW_MILLISECONDS]
    return files


def ensure(workspace: Workspace, library: str, core: int) -> Path:
    """Returns the library's fixed corpus, generating it the first time."""
    destination = workspace.root / "fixed-corpus" / library
    if destination.exists():
        return destination
    checker = workspace.built_fuzzer(library, LIBFUZZER, asan=True)
    say(f"Generating the fixed corpus of {library}")
    with workspace.scratch() as scratch:
        files = sorted(_generate(workspace, library, scratch, core).iterdir())
        survivors = [files[index] for index in Replayer(checker, scratch, core).merge(files)]
        chosen = scratch / "chosen"
        chosen.mkdir()
        # The names are hashes, so the first few are a fair sample.
        for file in sorted(set(survivors) - set(_slow_files(checker, survivors, core)))[:_FILES]:
            shutil.copy(file, chosen)
        destination.parent.mkdir(exist_ok=True)
        chosen.rename(destination)
    return destination
