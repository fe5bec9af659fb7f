"""Writing files that are whole or absent."""

import contextlib
import uuid
from pathlib import Path

from mlosr._core.checks import InputError


def write_whole(path: Path, content: bytes) -> None:
    """Whatever happens, `path` holds either all of the content or what it held before."""
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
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
