"""File access that fails with a clear message, and never leaves half a file."""

import contextlib
import errno
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mlosr._core.checks import InputError


@contextlib.contextmanager
def looking_at(path: Path) -> Iterator[None]:
    """Turns an `OSError` inside the block into an `InputError` that names `path`."""
    try:
        # From Python 3.14, exists() takes a name that is too long, or a barred folder, for an absent file.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, ValueError):
            path.stat()
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened ({error.strerror}). Check its name, and that you may read it."
        ) from None


@contextlib.contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Turns an `OSError` inside the block into an `InputError` that names `path` and fits the cause."""
    try:
        yield
    except OSError as error:
        match error.errno:
            case errno.ENOSPC | errno.EDQUOT:
                remedy = "Free some space, or use another disk."
            case errno.EACCES | errno.EBUSY:
                remedy = "Close it if it is open, or choose another path."
            case _:
                remedy = "Choose another path."
        raise InputError(f"{path} cannot be written ({error.strerror}). {remedy}") from error


def check_output(output: Path, suffixes: Sequence[str], inputs: Iterable[Path | None]) -> None:
    """Refuses a file that cannot be written, or is one of the `inputs`. Call it before the work."""
    if not output.name.lower().endswith(tuple(suffix.lower() for suffix in suffixes)):
        raise InputError(
            f"{output} is not named for what it will hold. End its name in {' or '.join(suffixes)}."
        )
    with looking_at(output):
        if not output.parent.is_dir():
            raise InputError(f"There is no folder {output.parent}. Make it, or choose another.")
        is_there = output.exists()
    for path in filter(None, inputs):
        with looking_at(path):
            if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
                raise InputError(
                    f"{output} is inside {path}, which must hold one table at most. Choose another folder."
                )
            if is_there and path.exists() and output.samefile(path):
                raise InputError(f"{output} is one of the files being read. Choose another name.")


def write_atomically(path: Path, content: bytes) -> None:
    """Writes a file atomically: `path` holds either all of the content or what it held before."""
    partial = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        with writing(path):
            partial.write_bytes(content)
            partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
