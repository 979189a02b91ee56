"""Runs jobs on several threads."""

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
