"""Raw race results: one JSON file for each trial."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .command import BenchError
from .workspace import write_atomically

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Setup:
    """Trials with equal setups are repetitions of one experiment."""

    library: str
    contestant: str
    engine_version: str
    flags: str
    seconds: int
    asan: bool
    target_digest: str  # Of the scoring binary and the seeds.
    sites: bool = False  # Engines go on past crashes, and bugs are crash sites.


@dataclass(frozen=True)
class Trial:
    setup: Setup
    number: int
    random_seed: int
    machine: str
    edges: int
    curve: list[tuple[float, int]]
    runs_per_second: float
    corpus_files: int
    restarts: int
    findings: int
    bugs: dict[str, float]  # Signature to seconds until first found. Only under ASan.
    grown_edges: int = 0  # Of the corpus that it started from, if that was a grown one.


def trial_path(directory: Path, setup: Setup, number: int) -> Path:
    return directory / f"{setup.library}.{setup.contestant}.{number}.json"


def save(directory: Path, trial: Trial) -> None:
    write_atomically(trial_path(directory, trial.setup, trial.number),
                     json.dumps({"format_version": FORMAT_VERSION, **asdict(trial)}) + "\n")


def load(path: Path) -> Trial:
    try:
        fields = dict(json.loads(path.read_text()))
        version = fields.pop("format_version")
        if version != FORMAT_VERSION:
            raise BenchError(f"{path} has format version {version}; "
                             f"this tool reads version {FORMAT_VERSION}")
        fields["setup"] = Setup(**fields["setup"])
        fields["curve"] = [(float(time), int(edges)) for time, edges in fields["curve"]]
        return Trial(**fields)
    except (KeyError, TypeError, ValueError) as error:
        raise BenchError(f"{path} is not a trial's result ({error!r}); move it away") from error


def load_all(directory: Path) -> list[Trial]:
    return [load(path) for path in sorted(directory.glob("*.json"))]
