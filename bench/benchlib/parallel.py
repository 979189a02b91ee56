"""Runs jobs on several threads."""

import queue
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from .command import stop_all

Job = TypeVar("Job")


def for_each(jobs: Iterable[Job], work: Callable[[Job], None], threads: int) -> None:
    """Starts the jobs in order. The first failure or an interrupt ends them all."""
    with ThreadPoolExecutor(threads) as pool:
        try:
            for future in as_completed([pool.submit(work, job) for job in jobs]):
                future.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            stop_all()
            raise


def for_each_on_cores(jobs: Iterable[Job], work: Callable[[Job, int], object],
                      cores: list[int]) -> None:
    """As for_each. Each job is given a core that no other has at the time."""
    idle: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in cores:
        idle.put(core)

    def run_one(job: Job) -> None:
        core = idle.get()
        try:
            work(job, core)
        finally:
            idle.put(core)

    for_each(jobs, run_one, len(cores))
