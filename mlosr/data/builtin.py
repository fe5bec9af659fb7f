"""The data sets that need no network."""

from collections.abc import Callable
from dataclasses import dataclass

from mlosr.data import synthetic
from mlosr.data.dataset import Dataset
from mlosr.data.samples import load_tickets, load_yeast


@dataclass(frozen=True)
class BuiltIn:
    """A data set that comes with the package: its description, and the function that makes it."""

    title: str
    about: str
    credit: str
    row_view: str
    unknown_labels: tuple[str, ...]
    """The labels that are hidden when the set is first opened."""
    make: Callable[..., Dataset]
    n_rows: int
    noise: float | None = None
    """The standard deviation added to the features by default; None for a set that is not generated."""

    @property
    def generated(self) -> bool:
        return self.noise is not None

    def load(self, n_rows: int | None = None, noise: float | None = None) -> Dataset:
        if not self.generated:
            return self.make()
        return self.make(self.n_rows if n_rows is None else n_rows, self.noise if noise is None else noise)


BUILT_IN = {
    "spectra": BuiltIn(
        title="Spectra",
        about="Mixtures of one to three invented compounds, each with two peaks of its own, plus noise.",
        credit="",
        row_view="curve",
        unknown_labels=("Galdine", "Hexorin"),
        make=synthetic.make_spectra,
        n_rows=1200,
        noise=0.02,
    ),
    "digits": BuiltIn(
        title="Digit collages",
        about="Canvases holding one to three real handwritten digits, labelled with the digits present. "
        "The same handwritten image can recur across rows, in training and in test.",
        credit="Digits by Alpaydin and Kaynak (UCI, 1998), as bundled with scikit-learn",
        row_view="picture",
        unknown_labels=("3", "7"),
        make=synthetic.make_digit_collages,
        n_rows=2000,
        noise=0.0,
    ),
    "stripes": BuiltIn(
        title="Stripes",
        about="Four labels that run across a plane in different directions, one small spot, "
        "and four features of pure noise.",
        credit="",
        row_view="values",
        unknown_labels=("Spot",),
        make=synthetic.make_stripes,
        n_rows=1000,
        noise=0.01,
    ),
    "discs": BuiltIn(
        title="Discs",
        about="Points in a ring of six overlapping discs. A point has the label of each disc it lies in.",
        credit="",
        row_view="values",
        unknown_labels=("North-east",),
        make=synthetic.make_discs,
        n_rows=900,
        noise=0.02,
    ),
    "yeast": BuiltIn(
        title="Yeast",
        about="Real genes, described by their expression and ancestry, and labelled with their functions.",
        credit="Elisseeff and Weston, NIPS 2001",
        row_view="values",
        unknown_labels=("Class1",),
        make=load_yeast,
        n_rows=2417,
    ),
    "tickets": BuiltIn(
        title="Support tickets",
        about="Synthetic support tickets, drawn from sentence patterns and tagged with their topics. "
        "Real text is harder.",
        credit="",
        row_view="text",
        unknown_labels=("battery", "phishing"),
        make=load_tickets,
        n_rows=900,
    ),
}
