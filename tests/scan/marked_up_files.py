"""Sample tickets in which every kind of the user's text tries to be something else."""

import pandas as pd

from mlosr import scan_files
from mlosr.data.samples import tickets_file

MARKUP = "</script><img src=x onerror=alert(1)><!--"
LABEL = "é <u>x</script>"


def marked_up_review(folder):
    old, new = (pd.read_csv(tickets_file(name)).drop(columns="status") for name in ("labelled", "new"))
    for table in (old, new):
        table["text"] += f" {MARKUP} \x1b[31m"
        table["id"] = "=<i>" + table["id"]
    old["tags"] = old["tags"].str.replace("export", "<u>export")
    old.to_csv(folder / "<s>old.csv", index=False)
    new.to_csv(folder / "=<s>new.csv", index=False)
    review = scan_files(folder / "<s>old.csv", folder / "=<s>new.csv", labels="tags", ignore="id")
    review.accept(1, LABEL)
    return review
