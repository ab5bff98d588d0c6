"""How a command ends when it gives no verdict. Python and Click would exit with 1, which is a verdict's."""

import errno
import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from exactsearch.errors import InputError, RunError, printable
from exactsearch.files import DISK_FAULTS

BAD_INPUT, FAILED, INTERRUPTED = 2, 4, 130


def prepare_streams() -> None:
    """Make any text printable, and any loss of output an error."""
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    output = sys.__stdout__
    if output is not None and output is sys.stdout and isinstance(output.buffer, io.FileIO):
        # Under `python -u`, the end of a text that the disk has no room for is dropped in silence.
        sys.stdout = open(output.fileno(), "w", encoding=output.encoding, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (*DISK_FAULTS, errno.EPIPE) and not error.filename:
        return f"cannot write the output: {error.strerror}"
    if isinstance(error, MemoryError):
        return "the command ran out of memory"
    detail = printable(f"{type(error).__name__}: {error}"[:300])
    return f"the command failed ({detail}); EXACTSEARCH_DEBUG=1 shows where"


def _end(status: int, message: str | None) -> NoReturn:
    if message is not None:
        with suppress(OSError):
            click.echo(f"error: {message}", err=True)
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, complain, and change the status.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
    raise SystemExit(status) from None


@contextmanager
def ending_plainly() -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        _end(INTERRUPTED, None)
    except RunError as error:
        _end(FAILED, str(error))
    except InputError as error:
        _end(BAD_INPUT, str(error))
    except Exception as error:
        if os.environ.get("EXACTSEARCH_DEBUG"):
            with suppress(OSError):
                traceback.print_exc()
        _end(FAILED, _cause(error))
