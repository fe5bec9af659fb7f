"""File access that fails with a clear message, and never leaves half a file."""

import contextlib
import uuid
from collections.abc import Iterator
from pathlib import Path

from mlosr._core.checks import InputError


@contextlib.contextmanager
def looking_at(path: Path) -> Iterator[None]:
    """Turns an `OSError` inside the block into an `InputError` that names `path`.

    Even asking whether a file exists fails for a name that is too long, or in a folder that is barred.
    """
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} cannot be opened ({error.strerror}). Check its name, and that you may read it."
        ) from None


def write_whole(path: Path, content: bytes) -> None:
    """Writes a file atomically: `path` holds either all of the content or what it held before."""
    partial = path.with_name(f"{uuid.uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Close it if it is open, or choose another path."
        ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
