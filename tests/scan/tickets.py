"""Invented tickets on six topics, with dates."""

import numpy as np
import pandas as pd

TOPICS = {
    "billing": "invoice charge amount card receipt price fee statement",
    "login": "password locked reset username session access verify token",
    "delivery": "parcel courier tracking late depot package driver shipment",
    "crash": "crash freezes closes restart hangs startup window stuck",
    "export": "export spreadsheet download columns report format archive print",
    "refund": "refund return money credit reimburse exchange voucher owed",
}
BATTERY = "battery drains charger overnight hot power cable swollen"
_FILLER = "my the it is was has not again today please help why since still you we this that with need"


def tickets(n_rows, start, seed, words=None):
    """A ticket a day from `start`. With `words`, all are about those, and have no tag."""
    random = np.random.default_rng(seed)
    tags = [""] * n_rows if words else random.choice(list(TOPICS), n_rows)
    texts = [
        " ".join(
            [
                *random.choice((words or TOPICS[tag]).split(), 3, replace=False),
                *random.choice(_FILLER.split(), 6),
            ]
        )
        for tag in tags
    ]
    return pd.DataFrame({"date": pd.date_range(start, periods=n_rows), "text": texts, "tags": tags})


def with_batteries():
    """150 tickets of 2024 and three early ones on batteries, then 60 of 2025 and 25 on batteries."""
    older, later = tickets(3, "2024-10-01", 3, BATTERY), tickets(25, "2025-02-10", 2, BATTERY)
    parts = [tickets(150, "2024-08-04", 0), older.assign(tags="crash"), tickets(60, "2025-01-01", 1), later]
    return pd.concat(parts, ignore_index=True)


def written(folder, name, table):
    table.to_csv(folder / f"{name}.csv", index=False)
    return folder / f"{name}.csv"
