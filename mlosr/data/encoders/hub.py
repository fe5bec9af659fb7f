"""A model's files on the Hugging Face hub: pinned, downloaded once, and checked."""

import hashlib
import logging
import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from mlosr._core.checks import InputError
from mlosr._core.progress import report

_DOWNLOADING = "Downloading the encoder"


class HubFile(NamedTuple):
    path: str
    n_bytes: int
    sha256: str


@dataclass(frozen=True)
class HubModel:
    """The files of one revision of a repository, which are kept in a folder called `name`."""

    name: str
    repository: str
    revision: str
    files: tuple[HubFile, ...]

    @property
    def folder(self) -> Path:
        # Imported here, as reading a table needs no pooch, which is slow to load.
        from mlosr.data.download import cache_folder

        return cache_folder() / self.name

    @property
    def n_bytes(self) -> int:
        return sum(file.n_bytes for file in self.files)

    def is_downloaded(self) -> bool:
        """Whether the files are there at their full size. `fetch` also checks the content."""
        try:
            return all((self.folder / file.path).stat().st_size == file.n_bytes for file in self.files)
        except OSError:
            return False

    def fetch(self) -> Path:
        """The folder, after downloading any file that is absent or fails its checksum."""
        for file in self.files:
            if not self._is_intact(file):
                self._download(file)
        return self.folder

    def _is_intact(self, file: HubFile) -> bool:
        try:
            with (self.folder / file.path).open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest() == file.sha256
        except OSError:
            return False

    def _download(self, file: HubFile) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        # Xet reports progress from threads of its own, where it could be neither shown nor cancelled.
        os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        report(_DOWNLOADING, 0.0)
        try:
            hf_hub_download(
                self.repository,
                file.path,
                revision=self.revision,
                local_dir=self.folder,
                force_download=(self.folder / file.path).exists(),
                token=False,
                tqdm_class=_Progress,
            )
        except _CancelledError as cancelled:
            raise cancelled.args[0] from None
        # The hub's client raises its own errors, those of its HTTP library, OSError and ValueError.
        except Exception as error:
            raise self._failure(_cause(error)) from error
        if not self._is_intact(file):
            raise self._failure(f"{file.path} fails its checksum")

    def _failure(self, cause: str) -> InputError:
        return InputError(
            f"The encoder {self.name} could not be downloaded: {cause}.",
            f"run `mlosr fetch {self.name}` when online",
            f"run it on another machine and copy the folder that it names to {self.folder}",
        )


def _cause(error: BaseException) -> str:
    """Why a download failed, as a clause. The hub's client wraps the first error in several of its own."""
    if (trusted := os.environ.get("SSL_CERT_FILE")) and not Path(trusted).is_file():
        return f"the certificates to trust were not found at {trusted}; correct SSL_CERT_FILE"
    link: BaseException | None = error
    while link is not None:
        if isinstance(link, ssl.SSLCertVerificationError) or "NO_CERTIFICATE" in str(link):
            return (
                "the server's certificate could not be verified; SSL_CERT_FILE can name ones to trust "
                "(this download ignores REQUESTS_CA_BUNDLE)"
            )
        if type(link).__name__ == "ProxyError":
            return f"the proxy refused ({link}); check HTTPS_PROXY, which can hold a user name and password"
        link = link.__cause__ or link.__context__
    return getattr(error, "strerror", None) or "the Hugging Face hub could not be reached, or refused"


class _CancelledError(Exception):
    """Carries what a listener raised past the handling of failed downloads."""


class _Progress:
    """As much of tqdm as the hub's client uses, sent to `report`."""

    def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
        self.total, self.n = total, initial

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def update(self, n_bytes: int) -> None:
        self.n += n_bytes
        try:
            report(_DOWNLOADING, min(self.n / self.total, 1) if self.total else None)
        except Exception as error:
            raise _CancelledError(error) from error
