"""Runs and scores the trials of one contestant on one library."""

import os
import shlex
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import machine, programs
from .afl import Afl
from .campaign import Campaign
from .command import attempt
from .contestants import Contestant
from .launchers import (AflLauncher, AflProgramLauncher, Launcher, LibFuzzerLauncher,
                        ProgramLauncher)
from .replay import ProgramReplayer, Replayer
from .results import Setup, Trial
from .sites import SiteFinder
from .workspace import (AFL, AFL_CMPLOG, AFL_FORK, CEREBRO, CEREBRO_RUN, LIBFUZZER, Workspace,
                        digest)

SEEDS_PER_TRIAL = 100_000  # Each restart takes the next random seed.


def make_launcher(workspace: Workspace, library: str, fuzzer: Path, cmplog: Path | None,
                  flags: list[str], seeds: Path, directory: Path) -> Launcher:
    """Only AFL++ has a `cmplog` binary, which the flags `-c -` leave out.

    AFL++ 5.02c runs that binary in place of `fuzzer` too, so it needs the same sanitizer.
    """
    if not cmplog:
        return LibFuzzerLauncher(fuzzer, flags, seeds, directory)
    arguments = [*flags] if "-c" in flags else ["-c", str(cmplog), *flags]
    dictionary = workspace.afl_dictionary(library)
    if dictionary.exists() and dictionary.stat().st_size > 0:
        arguments += ["-x", str(dictionary)]
    return AflLauncher(Afl.of(workspace).fuzz, fuzzer, arguments, seeds, directory)


def _seeds(workspace: Workspace, library: str, kind: str, store: Path) -> Path:
    if kind == "written":
        return workspace.seeds(library)
    folder = workspace.seeds(f"{library}.{kind}")
    if not folder.exists():
        unfinished = store / folder.name
        unfinished.mkdir()
        # AFL++ needs a file; the others start so by themselves.
        (unfinished / "line").write_text("\n")
        if kind == "tree":
            attempt([workspace.built_fuzzer(library, CEREBRO), "-runs=0", "-keep_going=1",
                     "-timeout=2", f"-seeds_from={workspace.source(library)}", unfinished],
                    cwd=store)
        unfinished.rename(folder)
    return folder


class Entry:
    """A contestant on a library.

    Its binaries are linked into `store`, so a rebuild during the race does not change them.
    A `grown` corpus takes the place of the library's seeds. With `sites`, bugs are crash sites.
    The judge is libFuzzer's binary, or with `by_program` the real program.
    """

    def __init__(self, workspace: Workspace, contestant: Contestant, library: str, seconds: int,
                 asan: bool, store: Path, grown: Path | None = None, sites: bool = False,
                 by_program: bool = False) -> None:
        def keep(role: str, engine: str, with_asan: bool) -> Path:
            link = store / f"{library}.{contestant.name}.{role}"
            os.link(workspace.built_fuzzer(library, engine, asan=with_asan), link)
            return link

        self._workspace = workspace
        self._grown = grown
        self._seeds = seeds = grown or (programs.seeds(workspace, library) if by_program
                                        else _seeds(workspace, library, contestant.seeds, store))
        flags = contestant.flags_for(workspace, library)
        engine = contestant.engine
        self._launcher: Callable[[Path], Launcher]
        if engine == AFL_FORK:
            afl = Afl.of(workspace)
            self._launcher = partial(AflProgramLauncher, afl,
                                     programs.build(workspace, library, engine), flags, seeds)
            version = f"AFL++ {afl.version}"
        elif engine == CEREBRO_RUN and library in programs.PROGRAMS:
            tools = programs.copy_tools(store)
            self._launcher = partial(ProgramLauncher, tools,
                                     programs.build(workspace, library, engine), flags, seeds)
        else:
            engine = CEREBRO if engine == CEREBRO_RUN else engine  # A library has no main().
            self._launcher = partial(
                make_launcher, workspace, library, keep("fuzzer", engine, asan),
                keep("cmplog", AFL_CMPLOG, asan) if engine == AFL else None, flags, seeds)
            version = workspace.version(workspace.fuzzer(library, engine, asan=asan))
        if contestant.engine == CEREBRO_RUN:
            version = f"Cerebro {digest(programs.TOOLS / 'libcerebro_run.so')}"

        self._scorer: Callable[[Path, int], Replayer]
        self._triager: Callable[[Path, int], Replayer] | None
        if by_program:
            build = programs.build(workspace, library, CEREBRO_RUN)
            judge, self._source = Path(build.command[0]), build.source
            self._scorer = self._triager = partial(
                ProgramReplayer, programs.copy_tools(store) / "bin/cerebro-run", build=build)
        else:
            judge, self._source = keep("scorer", LIBFUZZER, False), workspace.source(library)
            self._scorer = partial(Replayer, judge)
            self._triager = partial(Replayer, keep("triager", LIBFUZZER, True)) if asan else None
        self._has_curve = not by_program
        self.setup = Setup(library, contestant.name, version, shlex.join(contestant.flags),
                           seconds, asan, digest(judge, *sorted(seeds.iterdir())), sites)

    def run_trial(self, number: int, core: int, keep_in: Path | None) -> Trial:
        """`keep_in` receives the corpus, the findings and the last log."""
        random_seed = number * SEEDS_PER_TRIAL
        with self._workspace.scratch() as directory:
            campaign = Campaign(self._launcher(directory), directory, core)
            outcome = campaign.run(self.setup.seconds, random_seed)

            scorer = self._scorer(directory, core)
            edges = max(scorer.cumulative_edges(outcome.final_corpus), default=0)
            grown = scorer.cumulative_edges(sorted(self._grown.iterdir()))[-1] if self._grown else 0
            curve = [(float(self.setup.seconds), edges)]
            if self._has_curve:
                curve = _steps([time for time, _ in outcome.inputs],
                               scorer.cumulative_edges([file for _, file in outcome.inputs]))

            bugs = self._triage(outcome.findings, directory, core)
            if keep_in:
                _keep_files(directory, keep_in)
        return Trial(self.setup, number, random_seed, machine.describe(), edges, curve,
                     round(outcome.runs_per_second, 1), len(outcome.final_corpus),
                     outcome.restarts, len(outcome.findings), bugs, grown)

    def _triage(self, findings: list[tuple[float, Path]], directory: Path,
                core: int) -> dict[str, float]:
        """The time of each bug's first finding."""
        if not self._triager:
            return {}
        triager = self._triager(directory, core)
        name_of = SiteFinder(triager, self._source).site if self.setup.sites else triager.bug
        bugs: dict[str, float] = {}
        for time, file in findings:
            if not file.name.startswith(("timeout-", "oom-")) and (name := name_of(file)):
                bugs.setdefault(name, time)
        return bugs


def _steps(times: list[float], totals: list[int]) -> list[tuple[float, int]]:
    """Keeps one point for each time at which the total rose."""
    rises = {time: total for time, total, before in zip(times, totals, [0, *totals])
             if total > before}
    return list(rises.items())


def _keep_files(directory: Path, destination: Path) -> None:
    shutil.rmtree(destination, ignore_errors=True)
    shutil.copytree(directory / "final-corpus", destination / "corpus")
    shutil.copytree(directory / "all-findings", destination / "findings")
    shutil.copy(directory / "engine.log", destination)
