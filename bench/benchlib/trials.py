"""Runs and scores the trials of one contestant on one library."""

import os
import shlex
import shutil
from pathlib import Path

from . import machine
from .afl import Afl
from .campaign import Campaign
from .command import attempt
from .contestants import Contestant
from .launchers import AflLauncher, Launcher, LibFuzzerLauncher
from .replay import Replayer
from .results import Setup, Trial
from .sites import SiteFinder
from .workspace import AFL, AFL_CMPLOG, CEREBRO, LIBFUZZER, Workspace, digest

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
        partial = store / folder.name
        partial.mkdir()
        # AFL++ needs a file; the others start so by themselves.
        (partial / "line").write_text("\n")
        if kind == "tree":
            attempt([workspace.built_fuzzer(library, CEREBRO), "-runs=0", "-keep_going=1",
                     "-timeout=2", f"-seeds_from={workspace.source(library)}", partial], cwd=store)
        partial.rename(folder)
    return folder


class Entry:
    """A contestant on a library.

    Its binaries are linked into `store`, so a rebuild during the race does not change them.
    A `grown` corpus takes the place of the library's seeds. With `sites`, bugs are crash sites.
    """

    def __init__(self, workspace: Workspace, contestant: Contestant, library: str, seconds: int,
                 asan: bool, store: Path, grown: Path | None = None, sites: bool = False) -> None:
        def keep(role: str, engine: str, with_asan: bool) -> Path:
            link = store / f"{library}.{contestant.name}.{role}"
            os.link(workspace.built_fuzzer(library, engine, asan=with_asan), link)
            return link

        self._workspace = workspace
        self._grown = grown
        self._seeds = grown or _seeds(workspace, library, contestant.seeds, store)
        self._flags = contestant.flags_for(workspace, library)
        self._fuzzer = keep("fuzzer", contestant.engine, asan)
        self._cmplog = keep("cmplog", AFL_CMPLOG, asan) if contestant.engine == AFL else None
        self._scorer = keep("scorer", LIBFUZZER, False)
        self._triager = keep("triager", LIBFUZZER, True) if asan else None
        self.setup = Setup(
            library, contestant.name,
            workspace.version(workspace.fuzzer(library, contestant.engine, asan=asan)),
            shlex.join(contestant.flags), seconds, asan,
            digest(self._scorer, *sorted(self._seeds.iterdir())), sites)

    def run_trial(self, number: int, core: int, keep_in: Path | None) -> Trial:
        """`keep_in` receives the corpus, the findings and the last log."""
        random_seed = number * SEEDS_PER_TRIAL
        with self._workspace.scratch() as directory:
            campaign = Campaign(make_launcher(self._workspace, self.setup.library, self._fuzzer,
                                              self._cmplog, self._flags, self._seeds, directory),
                                directory, core)
            outcome = campaign.run(self.setup.seconds, random_seed)

            scorer = Replayer(self._scorer, directory, core)
            edges = max(scorer.cumulative_edges(outcome.final_corpus), default=0)
            grown = scorer.cumulative_edges(sorted(self._grown.iterdir()))[-1] if self._grown else 0
            totals = scorer.cumulative_edges([file for _, file in outcome.inputs])
            curve = _steps([time for time, _ in outcome.inputs], totals)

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
        triager = Replayer(self._triager, directory, core)
        name_of = (SiteFinder(triager, self._workspace.source(self.setup.library)).site
                   if self.setup.sites else triager.bug)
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
