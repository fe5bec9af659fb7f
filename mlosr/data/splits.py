"""Open-set splits: some labels are hidden, and no row that has one of them trains."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mlosr._core.arrays import Array, sample_rows
from mlosr._core.checks import InputError, check_labels, check_number
from mlosr._core.messages import Message, Remedy
from mlosr._core.wording import counted, listed
from mlosr.data.dataset import Dataset
from mlosr.data.drift import drifted_sample

MIN_TRAINING_ROWS = 10

_DRAWS_PER_GOAL = 20


@dataclass(frozen=True, eq=False, repr=False)
class OpenSetSplit:
    """Training rows that have known labels only, and test rows that may have unknown ones.

    Attributes
    ----------
    X_train, X_test : ndarray, CSR array or DataFrame
        Rows of the data set's X, unchanged.
    Y_train, Y_test : ndarray of shape (n_rows, n_known_labels)
        0 or 1, in the order of `known_labels`.
    is_unknown : ndarray of bool, of shape (n_test_rows,)
        True where the test row has an unknown label.
    train_rows, test_rows : ndarray of int
        The rows' positions in the data set, ascending.
    known_labels : tuple of str
        The labels to learn, in the data set's order.
    unknown_labels : tuple of str
        The hidden labels, in the order in which they were given or drawn.
    Y_unknown : ndarray of shape (n_test_rows, n_unknown_labels)
        0 or 1, in the order of `unknown_labels`. It is for scoring and colouring, never for fitting.
    """

    X_train: Any
    Y_train: Array
    X_test: Any
    Y_test: Array
    is_unknown: Array
    train_rows: Array
    test_rows: Array
    known_labels: tuple[str, ...]
    unknown_labels: tuple[str, ...]
    Y_unknown: Array

    def __repr__(self) -> str:
        return (
            f"<OpenSetSplit: {len(self.train_rows)} training rows, {len(self.test_rows)} test rows "
            f"({self.is_unknown.sum()} unknown), {len(self.known_labels)} known and "
            f"{len(self.unknown_labels)} unknown labels>"
        )


def open_set_split(
    data: Dataset,
    *,
    unknown_labels: Iterable[str],
    train_size: float = 0.6,
    new_share: float = 1.0,
    drift: float = 0.0,
    random_state: Any = 0,
) -> OpenSetSplit:
    """Hides some labels, trains on a share of the rows that have none of them, and tests on the others.

    `new_share` and `drift` leave out some of the test rows. Neither changes the training rows.

    Parameters
    ----------
    data : Dataset
        The rows to split. Its Y may hold 0 and 1, -1 and +1, or booleans.
    unknown_labels : str or iterable of str
        The labels to hide, as names from `data.label_names`. If it is empty, this is a plain random split.
    train_size : float, default=0.6
        The share that trains, of the rows with no unknown label: above 0 and below 1. One of those rows
        always stays for testing.
    new_share : float, default=1.0
        The largest share of the test rows that may have an unknown label, from 0 to 1. Such rows are left out
        at random until it holds. No other row is, so the share is lower where there are too few of them.
        Under one seed, a larger `new_share` only adds test rows.
    drift : float, default=0.0
        How far the known labels' shares move: the standard deviation of a normal weight for each. Above 0,
        half of the test rows with no unknown label are kept, each drawn in proportion to
        exp(sum of its labels' weights / sqrt(their number)).
    random_state : int, RandomState or None, default=0
        Decides which rows train, and which are left out. Under one seed, a larger `train_size` only adds
        training rows.

    Returns
    -------
    OpenSetSplit
        A frozen object with the attributes `X_train`, `Y_train`, `X_test`, `Y_test`, `is_unknown`,
        `Y_unknown`, `train_rows`, `test_rows`, `known_labels` and `unknown_labels`.

    Raises
    ------
    InputError
        If a name is not a label, no label stays known, fewer than 10 rows would train, or an argument is out
        of range.

    See Also
    --------
    slan_paper_split : Draws the unknown labels as the SLAN paper does.

    Examples
    --------
    >>> from mlosr import load_dataset
    >>> split = open_set_split(load_dataset("yeast"), unknown_labels=["Class1"])
    >>> split.Y_train.shape, split.Y_unknown.shape
    ((993, 13), (1424, 1))
    >>> open_set_split(load_dataset("yeast"), unknown_labels=["Class1"], new_share=0.05, drift=0.7)
    <OpenSetSplit: 993 training rows, 348 test rows (17 unknown), 13 known and 1 unknown labels>
    """
    check_number("new_share", new_share, low=0, high=1)
    check_number("drift", drift, low=0)
    Y = check_labels(data.Y, data.X.shape[0])
    unknown = _label_columns(data, unknown_labels)
    known = [column for column in range(Y.shape[1]) if column not in unknown]
    unknown_names = tuple(data.label_names[column] for column in unknown)
    if not known:
        raise InputError(
            "Every label is unknown, which leaves none to learn. "
            f"Make at least one known, such as {costliest_label(data, unknown_names)[0]!r}."
        )
    has_unknown = Y[:, unknown].sum(axis=1) > 0
    n_train = count_training_rows(int(np.sum(~has_unknown)), train_size)
    if n_train < MIN_TRAINING_ROWS:
        raise InputError(_why_too_few(data, unknown_names, train_size, has_unknown))

    # All rows are shuffled, not only those that may train, so that hiding one more label moves few rows.
    random = random_generator(random_state)
    shuffled = random.permutation(len(Y))
    free_rows, new_rows = shuffled[~has_unknown[shuffled]], shuffled[has_unknown[shuffled]]
    train_rows, known_rows = np.sort(free_rows[:n_train]), free_rows[n_train:]
    if drift:
        known_rows = known_rows[drifted_sample(Y[known_rows][:, known], len(known_rows), drift, random)]
    test_rows = np.union1d(known_rows, _within_share(new_rows, len(known_rows), new_share))
    return OpenSetSplit(
        X_train=take_rows(data.X, train_rows),
        Y_train=Y[train_rows].take(known, axis=1),
        X_test=take_rows(data.X, test_rows),
        Y_test=Y[test_rows].take(known, axis=1),
        is_unknown=has_unknown[test_rows],
        train_rows=train_rows,
        test_rows=test_rows,
        known_labels=tuple(data.label_names[column] for column in known),
        unknown_labels=unknown_names,
        Y_unknown=Y[:, unknown][test_rows],
    )


def draw_unknown_labels(data: Dataset, count: int, random_state: Any = 0) -> tuple[str, ...]:
    """`count` labels at random, in the data set's order, each of which is on at least one row.

    The draw tries to keep a quarter of the labelled rows free of them, then a tenth, then 20 rows.
    """
    rows_by_label = np.ascontiguousarray(check_labels(data.Y).T, dtype=bool)
    in_use = np.flatnonzero(rows_by_label.any(axis=1))
    check_number("The number of unknown labels", count, low=0, high=max(len(in_use) - 1, 0), whole=True)
    if count == 0:
        return ()
    random = random_generator(random_state)
    labelled = rows_by_label.any(axis=0)
    fewest = 2 * MIN_TRAINING_ROWS
    rarest_first = in_use[np.argsort(rows_by_label[in_use].sum(axis=1), kind="stable")]
    for goal in (labelled.sum() // 4, labelled.sum() // 10, fewest):
        for order in [*(random.permutation(in_use) for _ in range(_DRAWS_PER_GOAL)), rarest_first]:
            free, drawn = labelled, []
            for label in order:
                still_free = free & ~rows_by_label[label]
                if np.count_nonzero(still_free) >= max(goal, fewest):
                    free = still_free
                    drawn.append(label)
                if len(drawn) == count:
                    return tuple(data.label_names[column] for column in sorted(drawn))
    raise InputError(
        f"No draw of {counted(count, 'unknown label')} left {fewest} labelled rows of "
        f"{data.name} to train and test on. Draw fewer labels, or use more rows."
    )


def costliest_label(data: Dataset, unknown_labels: Iterable[str]) -> tuple[str, int]:
    """The unknown label that removes the most training rows, and the number that it alone removes.

    Those rows have no other unknown label, so making it known frees them. A tie goes to the commoner label.
    """
    unknown = _label_columns(data, unknown_labels)
    if not unknown:
        raise InputError("No label is unknown, so none keeps rows out of training. Name at least one.")
    hidden = check_labels(data.Y)[:, unknown]
    alone = hidden[hidden.sum(axis=1) == 1].sum(axis=0)
    worst = np.lexsort((-hidden.sum(axis=0), -alone))[0]
    return data.label_names[unknown[worst]], int(alone[worst])


def is_limited_by_share(train_size: float, has_unknown: Array) -> bool:
    """Whether the training share keeps a smaller part of the rows than the unknown labels do."""
    return bool(train_size < np.mean(~has_unknown))


def count_training_rows(n_free_rows: int, train_size: float) -> int:
    """How many rows train, when `n_free_rows` have no unknown label."""
    if not (isinstance(train_size, Real) and 0 < train_size < 1):
        raise InputError(f"train_size is {train_size!r}. Use a share above 0 and below 1, such as 0.6.")
    return max(0, min(round(train_size * n_free_rows), n_free_rows - 1))


def subsample(data: Dataset, n_rows: int | None) -> Dataset:
    """A fixed random sample of the rows, or all of them if `n_rows` is None, 0 or too many."""
    if not n_rows or n_rows >= len(data.Y):
        return data
    return with_rows(data, sample_rows(len(data.Y), n_rows))


def with_rows(data: Dataset, rows: Array) -> Dataset:
    """The data set of the rows at these positions."""
    pictures = None if data.pictures is None else tuple(data.pictures[row] for row in rows)
    patches = None if data.patches is None else tuple(data.patches[row] for row in rows)
    return replace(data, X=take_rows(data.X, rows), Y=data.Y[rows], pictures=pictures, patches=patches)


def take_rows(X: Any, rows: Array) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def random_generator(random_state: Any) -> np.random.RandomState:
    """The generator for a `random_state` argument, or an `InputError` for an invalid one."""
    from sklearn.utils import check_random_state

    try:
        return check_random_state(random_state)
    except ValueError as error:
        raise InputError(
            f"random_state is {random_state!r}. Use a whole number from 0 to {2**32 - 1}, or None."
        ) from error


def _within_share(new_rows: Array, n_known_rows: int, share: float) -> Array:
    """As many of the first new rows as make up at most this share, beside that many known rows."""
    counts = np.arange(1, len(new_rows) + 1)
    return new_rows[counts / (counts + n_known_rows) <= share]


def _label_columns(data: Dataset, names: Iterable[str]) -> list[int]:
    columns = {name: column for column, name in enumerate(data.label_names)}
    wanted = list(dict.fromkeys([names] if isinstance(names, str) else names))
    for name in wanted:
        if name not in columns:
            raise InputError(f"{data.name} has no label {name!r}. {_suggestion(name, data.label_names)}")
    return [columns[name] for name in wanted]


def _suggestion(mistyped: object, label_names: tuple[str, ...]) -> str:
    by_folded_name = {name.casefold(): name for name in label_names}
    near = difflib.get_close_matches(str(mistyped).casefold(), by_folded_name)
    if near:
        return f"Did you mean {' or '.join(repr(by_folded_name[name]) for name in near)}?"
    return f"Choose among {listed(label_names, 10)}."


def _why_too_few(
    data: Dataset, unknown_labels: tuple[str, ...], train_size: float, has_unknown: Array
) -> Message:
    n_rows, n_free = len(has_unknown), int(np.sum(~has_unknown))
    problem = (
        f"Only {count_training_rows(n_free, train_size)} of the {n_rows} rows would train, "
        f"and {MIN_TRAINING_ROWS} are needed."
    )
    larger_share = [Remedy("raise {}", train_size=None)] if n_free > MIN_TRAINING_ROWS else []
    if count_training_rows(n_rows, train_size) < MIN_TRAINING_ROWS:
        return Message(problem, larger_share[0] if larger_share else "use a data set with more rows")
    if larger_share and is_limited_by_share(train_size, has_unknown):
        return Message(problem, *larger_share)
    name, alone = costliest_label(data, unknown_labels)
    on_rows = check_labels(data.Y)[:, data.label_names.index(name)].sum()
    enough = count_training_rows(n_free + alone, train_size) >= MIN_TRAINING_ROWS
    return Message(
        f"{problem} The unknown label {name!r} is most to blame: it is on {on_rows} rows, {alone} of which "
        "have no other unknown label.",
        Remedy(
            "take it out of {}" + ("" if enough else " along with other common labels"), unknown_labels=None
        ),
        *larger_share,
    )
