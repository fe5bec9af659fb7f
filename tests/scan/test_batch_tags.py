"""A batch whose rows already have tags."""

import pandas as pd
import pytest

from mlosr import load_dataset, scan_files
from mlosr.data.samples import tickets_file
from mlosr.scan.row_map import cards

pytestmark = pytest.mark.usefixtures("shared_fits")

OLD = pd.read_csv(tickets_file("labelled")).drop(columns="status")
NEW = pd.read_csv(tickets_file("new")).drop(columns="status").merge(pd.read_csv(tickets_file("answers")))


def scan(folder, old, new, **options):
    old.to_csv(folder / "old.csv", index=False)
    new.to_csv(folder / "new.csv", index=False)
    return scan_files(folder / "old.csv", folder / "new.csv", **options)


def tags_of(data, row):
    return {name for name, has in zip(data.label_names, data.Y[row], strict=True) if has}


@pytest.mark.parametrize("separator", ["; ", "|"])
def test_a_kept_row_keeps_its_tags_and_gains_no_predicted_one(tmp_path, separator):
    new = NEW.assign(tags=NEW["tags"].str.replace("; ", separator))
    new.loc[::2, "tags"] = separator.join(["b2b", "Login"])
    review = scan(tmp_path, OLD, new)
    review.tick(range(300), "seen")
    review.save_labelled(tmp_path / "kept.csv")
    kept = load_dataset(tmp_path / "kept.csv")
    for row, tags in enumerate(new["tags"]):
        assert tags_of(kept, 600 + row) == {*tags.lower().split(separator), "seen"}
    assert cards(review.state.pair, [0])[0]["labels"] == [["b2b", "unknown"], ["login", "known"]]


def test_label_columns_are_kept_too_where_some_are_blank(tmp_path):
    old, new = (table.drop(columns="tags").join(table["tags"].str.get_dummies("; ")) for table in (OLD, NEW))
    labels = list(old.columns[3:])
    new = new[list(old)].astype(dict.fromkeys(labels, "Int64"))
    new.loc[0, labels] = [1, *[None] * 6, 1]
    review = scan(tmp_path, old, new, labels=labels)
    review.tick(0, "seen")
    review.save_labelled(tmp_path / "kept.csv")
    assert tags_of(load_dataset(tmp_path / "kept.csv", labels=labels), 600) == {"billing", "slow", "seen"}


def test_shares_are_counted_and_the_tags_that_the_labelled_file_lacks_are_listed(tmp_path):
    new = NEW.assign(tags=NEW["tags"].where(NEW.index % 4 > 0, "export"))
    values = scan(tmp_path, OLD, new).to_dict()
    (shift,) = (shift for shift in values["shifts"] if shift["label"] == "export")
    assert shift["training_share"] == OLD["tags"].str.contains("export").mean()
    assert shift["batch_share"] == new["tags"].str.contains("export").mean()
    assert values["batch_tags"]["not_in_labelled"] == ["phishing", "battery"]
    assert values["batch_tags"]["counts"]["battery"] == new["tags"].str.contains("battery").sum()
