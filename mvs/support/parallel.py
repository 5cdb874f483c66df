"""Running jobs side by side, in such a way that Ctrl-C stops them and damages nothing.

A job that is itself one of several starts no threads, so `n_jobs` is the number at work.
"""

import os
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakSet

Result = TypeVar("Result")
Block = TypeVar("Block")
Job = Callable[[], Result]

MOST_THREADS = 8


class _State(threading.local):
    flags: tuple[list[bool], ...] = ()  # any that is not empty tells this thread's job to stop
    alone = False  # whether it must do without further threads


_state = _State()
_blas_lock, _blas_limits = threading.Lock(), list[Any]()


def threads(n_jobs: int = -1) -> int:
    """How many threads the present job may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    usual = max(1, min(MOST_THREADS, (cores or 1) + 1 + n_jobs))
    return 1 if _state.alone else n_jobs if n_jobs > 0 else usual


def is_one_of_several() -> bool:
    """Whether this is a job that another thread is waiting for, and showing the progress of."""
    return _state.alone and threading.current_thread() is not threading.main_thread()


def in_parallel(jobs: Sequence[Job[Result]], n_jobs: int = -1) -> Iterator[Result]:
    """The results of long jobs, in order: from threads, or whichever joblib backend is active."""
    from joblib import Parallel, delayed

    abandoned: list[bool] = []  # a flag that, unlike an Event, can be pickled
    # A job carries its own data. Arguments would be scattered by Dask, and lost with a worker.
    tasks = (delayed(partial(_run, job, (*_state.flags, abandoned)))() for job in jobs)
    try:
        parallel = Parallel(1 if _state.alone else n_jobs, prefer="threads", return_as="generator")
        yield from parallel(tasks)
    finally:
        abandoned.append(True)


def in_threads(jobs: Sequence[Job[Result]], worthwhile: bool = True) -> list[Result]:
    """The results of jobs too short for joblib, which looks for them only every 10 ms."""
    if not worthwhile or min(len(jobs), threads()) < 2:
        return [job() for job in jobs]
    with _pool() as start:
        return [each.result() for each in list(map(start, jobs))]


def for_each_block(
    steps: Sequence[Callable[[Block], Result]], blocks: Sequence[Block], worthwhile: bool = True
) -> Generator[tuple[Block, list[Result]], None, None]:
    """Each block, with what every step makes of it. The steps work one block ahead, in threads."""
    if not worthwhile or threads() < 2:
        for block in blocks:
            stop_if_abandoned()
            yield block, [step(block) for step in steps]
        return
    with _pool() as start:
        coming = [start(partial(step, blocks[0])) for step in steps]
        for number, block in enumerate(blocks, 1):
            results = [each.result() for each in coming]
            stop_if_abandoned()
            if number < len(blocks):
                coming = [start(partial(step, blocks[number])) for step in steps]
            yield block, results


def on_one_thread(job: Job[Result]) -> Result:
    """The result of a job that may start no thread."""
    return _run(job, _state.flags)


def shielded(job: Job[Result]) -> Result:
    """The result of a job that must always get to tidy up.

    Ctrl-C can break into the main thread between any two steps, and never into another. So the
    job gets a thread of its own, where it hears of Ctrl-C only through `stop_if_abandoned`.
    """
    if threading.current_thread() is not threading.main_thread():
        return job()
    flags, pool = (*_state.flags, abandoned := list[bool]()), ThreadPoolExecutor(1)
    try:
        return pool.submit(_run, job, flags, _state.alone).result()
    finally:
        abandoned.append(True)
        pool.shutdown(wait=False)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep matrix products on their own thread: ours are too small to gain from more."""
    from threadpoolctl import threadpool_limits

    with _blas_lock:  # the limit is the whole process's, so the last to leave lifts it
        _blas_limits.append(threadpool_limits(1, "blas") if not _blas_limits else _blas_limits[0])
    try:
        yield
    finally:
        with _blas_lock:
            if (limit := _blas_limits.pop()) and not _blas_limits:
                limit.restore_original_limits()


def stop_if_abandoned() -> None:
    """Only the main thread hears Ctrl-C, so long jobs call this between their steps."""
    if any(_state.flags):
        raise KeyboardInterrupt


@contextmanager
def _pool() -> Iterator[Callable[[Job[Any]], Future[Any]]]:
    """A way to start jobs in threads. On leaving, it tells them to stop, and waits for that."""
    flags, started = (*_state.flags, abandoned := list[bool]()), WeakSet[Future[Any]]()
    workers = _workers(threads(), os.getpid())

    def start(job: Job[Any]) -> Future[Any]:
        started.add(future := workers.submit(_run, job, flags))
        return future

    try:
        yield start
    finally:
        abandoned.append(True)
        wait([each for each in started if not each.cancel()])


@cache
def _workers(count: int, process: int) -> ThreadPoolExecutor:
    """Threads that stay for the next call. A forked process has lost them, and needs its own."""
    return ThreadPoolExecutor(count)


def _run(job: Job[Any], flags: tuple[list[bool], ...], alone: bool = True) -> Any:
    outer = _state.flags, _state.alone
    try:
        _state.flags, _state.alone = flags, alone
        return job()
    finally:
        _state.flags, _state.alone = outer
