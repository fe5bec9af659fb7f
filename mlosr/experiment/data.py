"""What a split does to the known labels' shares."""

import pandas as pd

from mlosr.data.splits import OpenSetSplit


def label_shares(split: OpenSetSplit) -> pd.DataFrame:
    """Each known label's share of the `training` rows, and of the known-only `test` rows.

    Rows with an unknown label do not count, as they would move the shares without any drift.
    """
    shares = {"training": split.Y_train.mean(axis=0), "test": split.Y_test[~split.is_unknown].mean(axis=0)}
    return pd.DataFrame(shares, index=list(split.known_labels))
