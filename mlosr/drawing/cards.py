"""Rows as cards, each with its number, its labels, and its photograph, picture, curve or text."""

import base64
import io
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from mlosr._core.arrays import Array, dense
from mlosr.data.dataset import Dataset
from mlosr.data.row_text import describe_row, label_names
from mlosr.data.synthetic import COLLAGE_SHAPE
from mlosr.detection.unfamiliar_patches import FamiliarPatches

Card = dict[str, Any]
"""As cards.js draws it. A page may add a `note`, such as the row's score."""

SHADING = "Pink marks what is unlike the labelled pictures, which need not be a new label."

# Few things in a photograph have this colour.
_PINK = (255, 0, 200)
_FULLEST_SHADE = 0.45


@dataclass(frozen=True, eq=False)
class Deck:
    """The cards of a data set's rows."""

    data: Dataset
    view: str
    row_numbers: Array
    unknown_labels: Collection[str] = ()
    telling_columns: Sequence[str] = ()
    familiar: FamiliarPatches | None = None
    """With it, the photographs are shaded where they are unfamiliar."""
    training_rows: Collection[int] = ()
    """These are not shaded."""

    def cards(self, rows: Iterable[int]) -> list[Card]:
        """The cards of these positions in the data set."""
        return [self._heading(int(row)) | self._content(int(row)) for row in rows]

    def _heading(self, row: int) -> Card:
        names = label_names(self.data.Y[row], self.data.label_names)
        return {
            "row": row,
            "title": f"Row {self.row_numbers[row]}",
            "labels": [[name, "unknown" if name in self.unknown_labels else "known"] for name in names],
        }

    def _content(self, row: int) -> Card:
        if self.data.pictures:
            photo = base64.b64encode(self.data.pictures[row]).decode()
            if not (self.data.patches and self.familiar) or row in self.training_rows:
                return {"photo": photo}
            shaded = _shaded(self.data.pictures[row], self.familiar.shading(self.data.patches[row]))
            return {"photo": photo, "shaded": base64.b64encode(shaded).decode(), "shading": SHADING}
        if self.view not in ("curve", "picture"):
            return {"text": describe_row(self.data, row, self.view, 8, self.telling_columns)}
        values = dense(self.data.X[[row]])[0]
        percents = np.round(100 * values / (np.abs(values).max() or 1)).astype(int).tolist()
        return (
            {"curve": percents} if self.view == "curve" else {"pixels": percents, "width": COLLAGE_SHAPE[1]}
        )


def _shaded(thumbnail: bytes, shading: Array) -> bytes:
    picture, shaded = Image.open(io.BytesIO(thumbnail)), io.BytesIO()
    mask = Image.fromarray((255 * _FULLEST_SHADE * shading).astype(np.uint8))
    picture.paste(_PINK, mask=mask.resize(picture.size, Image.Resampling.BILINEAR))
    picture.save(shaded, "JPEG", quality=80)
    return shaded.getvalue()
