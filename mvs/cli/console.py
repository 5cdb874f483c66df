"""The command's manners: CSV alone on stdout, everything else on stderr, errors in one line."""

import gc
import io
import os
import sys
import warnings
from contextlib import suppress
from typing import Any

import click
import pandas as pd

from ..errors import InputError
from ..readers import write_csv
from ..support.compiled import announcing
from ..writers import write

COMPILING = "Compiling the model, which takes a few seconds. Later runs will reuse it."


class Commands(click.Group):
    """A group whose commands fail without a traceback."""

    def invoke(self, context: click.Context) -> Any:
        try:
            with warnings.catch_warnings(), announcing(_before_compiling):
                warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
                return super().invoke(context)
        except click.UsageError as error:
            problem, status = f"{error.format_message()} See --help.", 2
        except (InputError, OSError) as error:
            problem, status = str(error), 1
        except UnicodeEncodeError as error:
            problem, status = f"A file's name is not valid {error.encoding}. Rename it.", 1
        except MemoryError:
            problem, status = "Out of memory. Use fewer pieces, or link fewer attributes.", 1
        except KeyboardInterrupt:
            problem, status = "Interrupted.", 130
        say(f"Error: {' '.join(problem.splitlines())}")
        context.exit(status)


def _before_compiling() -> None:
    say(COMPILING)
    gc.set_threshold(100_000)  # numba makes many objects, and searching them for litter is slow


def say(text: str) -> None:
    """Write to stderr. Where ⊗ cannot be shown, its keyboard spelling is."""
    if "utf" not in (sys.stderr.encoding or "").lower():
        text = text.replace("⊗", ":").replace("⊖", "")
    print(text, file=sys.stderr)


def emit(table: pd.DataFrame, output: str | None) -> None:
    """Write a table to a file or, as UTF-8 whatever the console, to stdout."""
    if output:
        write(table, output)
        return
    if sys.stdout is None:
        raise InputError("Cannot write the output (stdout is closed).")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        write_csv(table, sys.stdout)
        sys.stdout.flush()
    except OSError as error:
        with suppress(OSError):  # or Python would complain of the unwritten rest as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            raise InputError(f"Cannot write the output ({error.strerror}).") from error
