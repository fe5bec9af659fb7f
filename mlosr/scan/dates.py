"""The date of each row that a scan compares."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mlosr._core.arrays import Array
from mlosr._core.cache import stage
from mlosr._core.checks import InputError
from mlosr._core.messages import Remedy
from mlosr._core.wording import counted, excerpt, listed
from mlosr.data.feature_text import reporting
from mlosr.data.reading import Reading
from mlosr.data.splits import MIN_TRAINING_ROWS
from mlosr.io.cells import as_text
from mlosr.io.dates import to_date
from mlosr.io.inference.roles import CHOSEN

_DAY_AND_MONTH = re.compile(r"[^\W\d]*\W*(\d\d?)([-/.]) ?(\d\d?)\2")
_LARGEST_SHARE_UNDATED = 0.5
_FARTHEST_YEARS = 50
_SUGGESTED_SHARE, _MOST_SUGGESTED_ROWS = 0.2, 800


@dataclass(frozen=True, eq=False)
class Dates:
    """A column of dates in one file or two."""

    column: str
    of_files: tuple[Array, ...]
    """For each file, its rows' datetime64 values, with NaT where there is none."""
    unread: tuple[str, ...]
    """The cells that are not blank, and yet name no day."""


@dataclass(frozen=True, eq=False)
class RowDates:
    """The dates of the labelled rows and then the batch's, if there are any."""

    column: str | None = None
    values: Array | None = None
    refusal: str = ""
    """Why a file's dates could not be used."""
    unread: tuple[str, ...] = ()

    def caution(self, *, is_cut: bool) -> str:
        if not self.unread:
            return self.refusal
        fate = "counts as earlier if it has a tag" if is_cut else "is left out of the timelines"
        return (
            f"{excerpt(self.column or '')} names no likely day in {counted(len(self.unread), 'row')}, as in "
            f"{excerpt(self.unread[0])}. A row without a date {fate}."
        )


@dataclass(frozen=True, eq=False)
class Cuts:
    """The days of one file that have rows, and where it can be cut. Days are datetime64."""

    days: Array
    n_rows: Array
    earliest: np.datetime64
    """The first day with enough labelled rows before it."""
    suggested: np.datetime64


def date_columns(file: Reading) -> list[str]:
    """The column that the user gave as the date, or else all that look like dates."""
    dated = [column for column in file.columns if column.role == "date"]
    return [column.name for column in dated if column.why == CHOSEN] or [column.name for column in dated]


def read_dates(files: Sequence[Reading], day_first: bool | None) -> Dates:
    """The dates of the labelled file and of any batch file. Where they are unclear, the error says why."""
    names, file_name = date_columns(files[0]), files[0].table.file_name
    if len(names) != 1:
        found = f"several columns of dates: {listed(names)}" if names else "no column that looks like dates"
        raise InputError(f"{file_name} has {found}.", Remedy("name one with {}", date=names[:1] or None))
    columns = [_texts(file, names[0]) for file in files]
    distinct = list(dict.fromkeys(text for column in columns for text in column))
    day_first = _is_day_first(distinct, f"{excerpt(names[0])} in {file_name}", day_first)
    read = dict(zip(distinct, _moments(distinct, day_first), strict=True))
    dates = tuple(np.array([read[text] for text in column], dtype="datetime64[s]") for column in columns)
    if np.isnat(dates[0]).mean() > _LARGEST_SHARE_UNDATED:
        example = columns[0][int(np.isnat(dates[0]).argmax())]
        raise InputError(
            f"Most of {excerpt(names[0])} in {file_name} names no day, such as {excerpt(example)}.",
            "write the dates like 2025-03-31",
            Remedy("name another column with {}", date=None),
        )
    unread = (text for column in columns for text in column if text.strip() and np.isnat(read[text]))
    return Dates(names[0], dates, tuple(unread))


def is_later(file: Reading, since: object, day_first: bool | None) -> Array:
    """Which rows are from `since` on. One without a date is later if it has no label."""
    (dates,), cut = read_dates([file], day_first).of_files, read_cut(since, day_first)
    later = np.where(np.isnat(dates), ~file.data.Y.any(axis=1), dates >= cut)
    n_labelled = int(file.data.Y[~later].any(axis=1).sum())
    if not later.any() or n_labelled < MIN_TRAINING_ROWS:
        first, last, day = (one.astype("datetime64[D]") for one in (np.nanmin(dates), np.nanmax(dates), cut))
        found = f"only {counted(n_labelled, 'labelled row')} before" if later.any() else "no row from"
        raise InputError(
            f"{file.table.file_name} runs from {first} to {last}, and has {found} {day}.",
            Remedy(f"set {{}} to {'a later' if later.any() else 'an earlier'} date", since=None),
        )
    return later


def cuts_of(file: Reading, day_first: bool | None) -> Cuts:
    (dates,) = read_dates([file], day_first).of_files
    days, is_dated = dates.astype("datetime64[D]"), ~np.isnat(dates)
    days, labelled = days[is_dated], np.sort(days[is_dated & file.data.Y.any(axis=1)])
    if len(labelled) < MIN_TRAINING_ROWS or labelled[MIN_TRAINING_ROWS - 1] == days.max():
        raise InputError(
            f"{file.table.file_name} cannot be cut at a date, as it has under {MIN_TRAINING_ROWS} labelled "
            f"rows before its last day, {days.max()}."
        )
    earliest = labelled[MIN_TRAINING_ROWS - 1] + 1
    return Cuts(*np.unique(days, return_counts=True), earliest, max(_first_cut(days, labelled[-1]), earliest))


def _first_cut(days: Array, last_labelled: np.datetime64) -> np.datetime64:
    """Where the tags end, if enough rows follow. Otherwise a round date before about the last fifth."""
    wanted = max(1, min(int(_SUGGESTED_SHARE * len(days)), _MOST_SUGGESTED_ROWS))
    if len(unlabelled := days[days > last_labelled]) >= wanted / 4:
        return unlabelled.min()
    exact = np.sort(days)[-wanted]
    for unit in "YM":
        starts = (exact.astype(f"datetime64[{unit}]") + np.arange(2)).astype("datetime64[D]")
        for start in starts:
            if wanted / 1.5 <= np.sum(days >= start) <= 1.5 * wanted:
                return start
    return exact


def read_cut(since: object, day_first: bool | None) -> np.datetime64:
    text = as_text(since)
    moment = _moment(text, _is_day_first([text], "The cut", day_first))
    if moment is None:
        raise InputError(f"{excerpt(text)} is no date.", Remedy("write it like {}", since="2025-03-31"))
    return np.datetime64(moment, "s")


def _texts(file: Reading, name: str) -> list[str]:
    if (column := file.table.position(name)) is None:
        return [""] * len(file.rows)
    return file.table.as_field(column).texts_at(file.rows).tolist()


def _is_day_first(texts: Iterable[str], place: str, given: bool | None) -> bool:
    pairs = {
        match.string: (int(match[1]), int(match[3])) for match in map(_DAY_AND_MONTH.match, texts) if match
    }
    first, second = ([text for text, pair in pairs.items() if pair[at] > 12] for at in (0, 1))
    if first and second:
        raise InputError(
            f"{place} has both {excerpt(first[0])} and {excerpt(second[0])}.",
            "write all the dates in one order",
        )
    if given is not None:
        if against := second if given else first:
            raise InputError(
                f"{place} has the {'month' if given else 'day'} first, as in {excerpt(against[0])}.",
                Remedy("use {}", day_first=not given),
            )
        return given
    unclear = [text for text, (one, other) in pairs.items() if one != other]
    if unclear and not (first or second):
        raise InputError(
            f"{place} does not show whether the day or the month comes first, as in {excerpt(unclear[0])}.",
            Remedy("use {}", day_first=True),
            Remedy("{}", day_first=False),
        )
    return bool(first)


@stage
def _moments(texts: list[str], day_first: bool) -> Array:
    moments = (_moment(text, day_first) for text in reporting(texts))
    # Databases write the first or the last year that there is for "never".
    real = [one if one and datetime.MINYEAR < one.year < datetime.MAXYEAR else None for one in moments]
    return _without_stray_years(np.array(real, dtype="datetime64[s]"))


def _without_stray_years(dates: Array) -> Array:
    """The dates, with NaT for any so far from the rest that it is a slip, as 0225 is, or a placeholder."""
    is_dated, years = ~np.isnat(dates), dates.astype("datetime64[Y]").astype(float)
    if not is_dated.any():
        return dates
    low, middle, high = np.quantile(years[is_dated], [0.1, 0.5, 0.9], method="nearest")
    is_stray = np.abs(years - middle) > max(_FARTHEST_YEARS, 5 * (high - low))
    return np.where(is_stray, np.datetime64("NaT", "s"), dates)


def _moment(text: str, day_first: bool) -> datetime.datetime | None:
    """A date on the writer's clock. A month or a year alone stands for its first day."""
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return datetime.datetime(1899, 12, 30) + datetime.timedelta(days=float(text))  # a spreadsheet's day
    if match := re.fullmatch(r"(\d{9,10})(\d{3})?(\.\d+)?", text):
        return datetime.datetime(1970, 1, 1) + datetime.timedelta(seconds=int(match[1]))
    for start in ("", "-01", "-01-01"):
        try:
            return datetime.datetime.fromisoformat(text + start).replace(tzinfo=None)
        except ValueError:
            continue
    return to_date(text, day_first=day_first) or to_date(f"1 {text}", day_first=True)
