"""The cache folder of the catalogue's sets, and the downloads that fill it."""

import contextlib
import hashlib
import logging
import os
import zipfile
import zlib
from pathlib import Path

import pooch

from mlosr._core.checks import InputError, check_choice
from mlosr._core.progress import report
from mlosr.data.catalogue import CATALOGUE, RemoteFile

_TIMEOUT_SECONDS = 30
_RETRIES = 2
_CHUNK_BYTES = 16384
_MOST_GROWTH_OF_A_ZIP = 4


def cache_folder() -> Path:
    """The folder that MLOSR_DATA names, or else the user's cache folder."""
    chosen = os.environ.get("MLOSR_DATA")
    return Path(chosen).expanduser().absolute() if chosen else pooch.os_cache("mlosr")


def is_downloaded(name: str) -> bool:
    """Whether every file of a catalogue set is there at its full size. `fetch` also checks the content."""
    check_choice("The data set", name, CATALOGUE)
    folder = cache_folder() / name
    try:
        return all(_is_whole(folder / file.name, file) for file in CATALOGUE[name].files)
    except OSError:
        return False


def _is_whole(path: Path, file: RemoteFile) -> bool:
    return zipfile.is_zipfile(path) if file.members else path.stat().st_size == file.n_bytes


def fetch(name: str) -> Path:
    """The folder of a catalogue set, after downloading any file that is absent or fails its checksum."""
    check_choice("The data set", name, CATALOGUE)
    folder, files = cache_folder() / name, CATALOGUE[name].files
    store = pooch.Pooch(
        folder,
        base_url="",
        registry={file.name: None if file.members else file.sha256 for file in files},
        urls={file.name: file.url for file in files},
        retry_if_failed=_RETRIES,
    )
    # The library never prints, and pooch would announce every file.
    pooch.get_logger().setLevel(logging.WARNING)
    for position, file in enumerate(files):
        try:
            if file.members:
                _fetch_zip(store, file, _Downloader(name, position))
            else:
                store.fetch(file.name, downloader=_Downloader(name, position))
        except (OSError, ValueError) as error:
            raise InputError(_advice(name, _cause(error), files[position:], folder)) from error
    return folder


def needed_members(path: Path, file: RemoteFile) -> list[bytes]:
    """The contents of a zip's `members`. A ValueError says that they fail the checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            by_name = {member.filename.partition("/")[2]: member for member in archive.infolist()}
            members = [by_name[name] for name in file.members]
            if sum(member.file_size for member in members) > _most_bytes(file):
                raise ValueError(f"{path} is too large.")
            contents = [archive.read(member) for member in members]
    except (KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged.") from error
    if hashlib.sha256(b"".join(contents)).hexdigest() != file.sha256:
        raise ValueError(f"{path} has the wrong checksum.")
    return contents


def _fetch_zip(store: pooch.Pooch, file: RemoteFile, downloader: "_Downloader") -> None:
    """Downloads a zip and verifies its members, since pooch can only check a whole file."""
    path = store.abspath / file.name
    with contextlib.suppress(OSError, ValueError):
        needed_members(path, file)
        return
    path.unlink(missing_ok=True)
    store.fetch(file.name, downloader=downloader)


def _most_bytes(file: RemoteFile) -> int:
    return _MOST_GROWTH_OF_A_ZIP * file.n_bytes if file.members else file.n_bytes


class _TooLongError(OSError):
    """The server went on sending past the file's known size."""


class _Downloader:
    """pooch's downloader for one file of a set. It is its own progress bar, and reports the set's share."""

    total = 0

    def __init__(self, name: str, position: int) -> None:
        files = CATALOGUE[name].files
        self._task, self._set_bytes = f"Downloading {name}", CATALOGUE[name].n_bytes
        self._start = sum(file.n_bytes for file in files[:position])
        self._file = files[position]
        self._end = self._start + _most_bytes(self._file)

    def __call__(self, url: str, temporary: str, store: pooch.Pooch) -> None:
        # Only its owner can read the file that pooch made, and a class may share the folder.
        Path(temporary).unlink()
        self._temporary = Path(temporary)
        report(self._task, self._start / self._set_bytes)
        with contextlib.ExitStack() as responses:
            download = pooch.HTTPDownloader(
                progressbar=self,
                chunk_size=_CHUNK_BYTES,
                timeout=_TIMEOUT_SECONDS,
                # pooch leaves the connection open when a download fails or is cancelled.
                hooks={"response": lambda response, **_: responses.enter_context(response)},
            )
            download(url, temporary, store)
        if self._file.members:
            needed_members(self._temporary, self._file)

    def update(self, _: int) -> None:
        received = self._start + self._temporary.stat().st_size
        if received > self._end:
            raise _TooLongError
        report(self._task, min(1, received / self._set_bytes))

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass


def _cause(error: OSError | ValueError) -> str:
    """Why a download failed, as a clause."""
    from requests import exceptions  # Slow to import, and pooch has done so only if it went online.

    match error:
        case exceptions.SSLError():
            return "the server's certificate could not be verified; REQUESTS_CA_BUNDLE can name ones to trust"
        case exceptions.ProxyError() | exceptions.HTTPError() if _needs_proxy_login(error):
            return "the proxy wants a user name and password (407); put them in HTTPS_PROXY"
        case exceptions.ProxyError():
            return "the proxy could not be reached, or refused; check HTTPS_PROXY"
        case exceptions.HTTPError(response=response) if response is not None:
            return f"the server answered {response.status_code}"
        case exceptions.RequestException():
            return "the connection failed"
        case _TooLongError():
            return "the server sent a different, longer file"
        case OSError() if "certificate bundle" in str(error):
            return "the certificates to trust were not found; correct REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE"
        case OSError():
            reason = error.strerror or "Permission denied"
            return f"the folder cannot be written to ({reason}); MLOSR_DATA can name another"
    return "the file that arrived has the wrong checksum"


def _needs_proxy_login(error: Exception) -> bool:
    # A refused tunnel has no response object, so its status is only in the message.
    return "Tunnel connection failed: 407" in str(error) or str(error).startswith("407 ")


def _advice(name: str, cause: str, files: tuple[RemoteFile, ...], folder: Path) -> str:
    """The message for a failed download: its cause, and which files to save where."""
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
