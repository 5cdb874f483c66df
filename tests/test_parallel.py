import multiprocessing
import os
import time
from threading import Event

import pytest

from mvs.support.parallel import in_parallel, in_threads, stop_if_abandoned, threads


def test_a_running_job_stops_when_its_caller_gives_up():
    started, given_up, stopped = Event(), Event(), Event()

    def long_job():
        started.set()
        given_up.wait(30)
        with pytest.raises(KeyboardInterrupt):
            stop_if_abandoned()
        stopped.set()

    results = in_parallel([lambda: started.wait(30), long_job], n_jobs=2)
    assert next(results)
    with pytest.raises(KeyboardInterrupt):
        results.throw(KeyboardInterrupt)
    given_up.set()
    assert stopped.wait(30)
    assert list(in_parallel([stop_if_abandoned], n_jobs=1)) == [None]


@pytest.mark.skipif(threads() < 2, reason="one core takes the jobs in turn")
def test_a_failure_stops_the_other_jobs_and_waits_for_them():
    started, stopped = Event(), Event()

    def failing():
        started.wait(30)
        raise ValueError("no good")

    def long_job():
        started.set()
        with pytest.raises(KeyboardInterrupt):
            for _ in range(3000):
                time.sleep(0.01)
                stop_if_abandoned()
        stopped.set()

    with pytest.raises(ValueError, match="no good"):
        in_threads([failing, long_job])
    assert stopped.is_set()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_has_threads_of_its_own():
    jobs = [os.getpid] * 20
    assert {*in_threads(jobs)} == {os.getpid()}
    with multiprocessing.get_context("fork").Pool(1) as child:
        [process] = {*child.apply_async(in_threads, [jobs]).get(30)}
    assert process != os.getpid()
