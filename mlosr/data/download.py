"""The cache folder of the catalogue's sets, and the downloads that fill it."""

import contextlib
import hashlib
import io
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pooch

from mlosr._core.checks import InputError, check_choice
from mlosr._core.progress import report
from mlosr.data.catalogue import CATALOGUE, RemoteFile

_TIMEOUT_SECONDS = 30


def cache_folder() -> Path:
    chosen = os.environ.get("MLOSR_DATA")
    return Path(chosen).expanduser().absolute() if chosen else pooch.os_cache("mlosr")


def is_at_hand(name: str) -> bool:
    """Whether every file of a catalogue set is there at its full size. `fetch` also checks the content."""
    check_choice("The data set", name, CATALOGUE)
    folder = cache_folder() / name
    try:
        return all((folder / file.name).stat().st_size == file.n_bytes for file in CATALOGUE[name].files)
    except OSError:
        return False


def fetch(name: str) -> Path:
    """The folder of a catalogue set, after downloading any file that is absent or fails its checksum."""
    check_choice("The data set", name, CATALOGUE)
    folder = cache_folder() / name
    needed = [file for file in CATALOGUE[name].files if not _is_intact(folder / file.name, file)]
    total, received = sum(file.n_bytes for file in needed), 0

    def advance(n_bytes: int) -> None:
        nonlocal received
        received += n_bytes
        report(f"Downloading {name}", min(received / total, 1))

    for position, file in enumerate(needed):
        advance(0)
        try:
            _download(file, folder / file.name, advance)
        except _DownloadError as error:
            raise InputError(_advice(name, str(error), needed[position:], folder)) from error
    return folder


class _DownloadError(Exception):
    """Its message is the cause."""


class _Receiver(io.BytesIO):
    """Holds a download in memory, so that only a checked file reaches the disk."""

    def __init__(self, limit: int, advance: Callable[[int], None]) -> None:
        super().__init__()
        self._limit = limit
        self._advance = advance

    def write(self, chunk: Any, /) -> int:
        if self.tell() + len(chunk) > self._limit:
            raise _DownloadError("the server sent a different, longer file")
        self._advance(len(chunk))
        return super().write(chunk)


def _is_intact(path: Path, file: RemoteFile) -> bool:
    try:
        return _matches(path.read_bytes(), file)
    except OSError:
        return False


def _matches(content: bytes, file: RemoteFile) -> bool:
    return hashlib.sha256(content).hexdigest() == file.sha256


def _download(file: RemoteFile, path: Path, advance: Callable[[int], None]) -> None:
    # Each caller has a name of its own, as two browser tabs may fetch one set at once.
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
        partial.write_bytes(_receive(file, advance))
        partial.replace(path)
    except OSError as error:
        # Windows refuses to replace a file that another caller has just fetched and is reading.
        if not _is_intact(path, file):
            raise _DownloadError(
                f"the folder cannot be written to ({error.strerror}); MLOSR_DATA can name another"
            ) from error
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def _receive(file: RemoteFile, advance: Callable[[int], None]) -> bytes:
    receiver = _Receiver(file.n_bytes, advance)
    # pooch's downloader alone: its `retrieve` logs, and leaves files that only their owner can read.
    with contextlib.ExitStack() as responses:
        downloader = pooch.HTTPDownloader(
            chunk_size=16384,
            timeout=_TIMEOUT_SECONDS,
            hooks={"response": lambda response, **_: responses.enter_context(response)},
        )
        try:
            downloader(file.url, receiver, None)
        except OSError as error:
            response = getattr(error, "response", None)
            if response is not None:
                raise _DownloadError(f"the server answered {response.status_code}") from error
            raise _DownloadError("the connection failed") from error
    if not _matches(receiver.getvalue(), file):
        raise _DownloadError("the file that arrived has the wrong checksum")
    return receiver.getvalue()


def _advice(name: str, cause: str, files: list[RemoteFile], folder: Path) -> str:
    first, *others = files
    path = folder / first.name
    message = f"{name} could not be downloaded: {cause}. "
    with contextlib.suppress(OSError):
        if path.exists():
            message += f"The copy of {first.name} at hand is unreadable or fails its checksum. "
    message += f"Try again, or save {first.url} as {path}"
    if others:
        message += f" (and from the same web folder: {', '.join(file.name for file in others)})"
    return message
