"""Compiling loops with numba, and keeping the machine code on disk where that is allowed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core import codegen, compiler, event

Function = Callable[..., Any]

# Without these two, passing arrays and counting references to them outweighs the work on them.
_OPTIONS: dict[str, Any] = {"_nrt": False, "forceinline": True}
_OPTIONS |= {"error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function, **options: Any) -> Function:
    """Compile a function that allocates nothing, and let other threads run beside it."""
    # numba's cache misses a change in a function called from another file, so each cache entry
    # is named after all the source in its folder.
    function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename).parent)}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # no folder can be written to
        return numba.njit(nogil=True, **_OPTIONS, **options)(function)


def vectorised(function: Function) -> Function:
    """Like `compiled`, but free to add up a row in any order, several numbers at a time."""
    return compiled(function, fastmath={"reassoc"})


def inlined(function: Function, **options: Any) -> Function:
    """A function that only compiled code calls. It compiles faster for having no way in."""
    options |= {"no_cpython_wrapper": True, "pipeline_class": _OptimisedByCaller}
    return numba.njit(**(_OPTIONS | options))(function)


@contextmanager
def announcing(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once, if anything has to be compiled inside this block."""
    once = cache(announce)

    class Listener(event.Listener):
        def on_start(self, _: Any) -> None:
            once()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


class _OptimisedByCaller(compiler.Compiler):
    """numba optimises a function, and then again in each caller up the chain. The last will do."""

    class Library(codegen.JITCodeLibrary):
        def _optimize_final_module(self) -> None:
            pass

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = self.Library(self.state.targetctx.codegen(), "inlined")


@cache
def _digest(folder: Path) -> str:
    source = b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))
    return sha256(source).hexdigest()[:12]
