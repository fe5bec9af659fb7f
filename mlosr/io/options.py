"""What a user can say about how a file is read."""

from dataclasses import dataclass
from numbers import Integral

from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy

PICTURE_ENCODERS = ("dinov2", "colours")

_NAMED_CHARACTERS = {"tab": "\t", "\\t": "\t", "space": " ", "newline": "\n", "\\n": "\n"}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options for reading a file, as `load_dataset` describes them. The reader works out any None."""

    labels: tuple[str, ...] | None = None
    n_labels: int | None = None
    text: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    sheet: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    tag_separator: str | None = None
    encoder: str | None = None
    keep_missing_rows: bool | None = None
    """Whether a row of nothing but marks such as N/A stays, as it must in a batch. No user sets this."""

    def __post_init__(self) -> None:
        for name in ("delimiter", "tag_separator"):
            character = getattr(self, name)
            if character is not None and not (isinstance(character, str) and character):
                raise _refusal(name, character, "a character, such as ';'")
            object.__setattr__(self, name, _NAMED_CHARACTERS.get(character or "", character))
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise _refusal("delimiter", self.delimiter, "one character, or 'tab'")
        if self.decimal not in (None, ".", ","):
            raise _refusal("decimal", self.decimal, "'.' or ','")
        # To pandas, header=0 says that the first row holds the names: the opposite of False.
        if not isinstance(self.header, bool | None):
            raise InputError(f"header is {self.header!r}. Use True or False; skip_rows passes over a title.")
        if not isinstance(self.encoding, str | None):
            raise InputError(f"encoding is {self.encoding!r}. Give its name, such as 'cp1252'.")
        if self.encoder not in (None, *PICTURE_ENCODERS):
            raise _refusal("encoder", self.encoder, "'dinov2' or 'colours', which are for pictures")
        if self.skip_rows is not None and not (is_whole(self.skip_rows) and self.skip_rows >= 0):
            raise _refusal("skip_rows", self.skip_rows, "a whole number from 0")
        if self.labels is not None and self.n_labels is not None:
            raise InputError(
                "The label columns are both named and counted.",
                Remedy("leave out {}", labels=None),
                Remedy("{}", n_labels=None),
            )


def is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)


def _refusal(option: str, value: object, allowed: str) -> InputError:
    return InputError(f"{value!r} is not a valid value.", Remedy("set {} to " + allowed, **{option: None}))
