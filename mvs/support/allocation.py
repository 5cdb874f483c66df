"""Keeping the memory of one block of events for the next, and handing it back after a long job."""

import ctypes
import platform
from functools import cache

import numpy as np


@cache
def reuse_freed_memory() -> None:
    """Once glibc has seen so large an array freed, it stops handing smaller ones back at once.

    Without this, every block asks the system for fresh pages, and the four jobs that docs/speed.md
    sets beside IDyOM take about a tenth longer. It changes no number, and does nothing elsewhere.
    """
    np.empty(30_000_000, np.uint8)


def release_freed_memory() -> None:
    """glibc keeps what each thread has freed for that thread, which can add up to gigabytes."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
