"""Boilerplate makes no topic, and hides none."""

import numpy as np
import pandas as pd
import pytest

from mlosr import scan_files
from mlosr.scan.boilerplate import clean_texts
from tests.scan.tickets import BATTERY, tickets, written

OLD = tickets(150, "2024-01-01", 0)
NEW = pd.concat([tickets(100, "2025-03-01", 1), tickets(20, "2025-04-01", 2, BATTERY)], ignore_index=True)
OTHERS = [f"row {letter}" for letter in "abcdefghijkl"]


def quoted(row, is_new):
    reply = f"\n\nOn {row.date:%a, %d %b %Y at %H:%M}, Help desk wrote:\n> We will answer soon."
    return row.text + reply * (row.Index % 3 == 0)


def template(row, is_new):
    return (
        f"### What happened?\n{row.text}\n\n### Version\n{2 + is_new}.{row.Index % 2}\n\nSent from my phone"
    )


def html(row, is_new):
    marked_up = (
        f'<div><style>p {{color: red}}</style><p style="font-family:Calibri">{row.text}&nbsp;</p></div>'
    )
    return marked_up if is_new and row.Index % 4 == 0 else row.text


def tagged(row, is_new):
    return row.text if is_new else [f"[{row.tags}] {row.text}", f"{row.text} #{row.tags}"][row.Index % 2]


def resent(row, is_new):
    is_resent = is_new and row.Index < 18
    return f"my card shows the wrong amount (ref A{7919 * (row.Index + 1)})" if is_resent else row.text


@pytest.mark.parametrize("change", [quoted, template, html, tagged, resent])
def test_only_the_real_topic_is_found_and_the_users_text_stays(tmp_path, change):
    old, new = (
        table.assign(text=[change(row, is_new) for row in table.itertuples()])
        for table, is_new in ((OLD, False), (NEW, True))
    )
    review = scan_files(written(tmp_path, "old", old), written(tmp_path, "new", new.drop(columns="tags")))
    (topic,) = review.scan.candidates
    assert len(set(topic.rows) ^ set(range(100, 120))) <= 2
    assert review.to_dict()["set_aside"]
    assert review.to_frame()["text"].tolist() == new["text"].tolist()


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Seen on March 3rd, 2025 at 10:15 pm UTC again", "Seen on at again"),
        ("the best of 2022", "the best of"),
        ("since 2025-03-01T10:00:00Z or 01/02/2025", "since or"),
        ("app v2.4 on 14.2.1 and version 7", "app on and version"),
        ("error 2003 with ES2015, GPT-3.5 and code 5.7.1", "error 2003 with ES2015, GPT-3.5 and code 5.7.1"),
        ("Billing: [login, billing] [urgent] a <canvas> #refund", "[urgent] a <canvas> #refund"),
    ],
)
def test_what_is_taken_out(text, left):
    texts, _ = clean_texts([*OTHERS, text], len(OTHERS), ["billing", "login"])
    assert texts[-1].split() == left.split()


def test_an_error_code_in_a_template_is_still_a_topic(tmp_path):
    new = tickets(120, "2025-03-01", 1)
    codes = np.random.default_rng(0).choice([401, 404, 500], 270)
    codes[-25:] = 5031
    both = pd.concat([OLD, new]).assign(
        text=lambda table: table["text"] + [f"\nError code: {one}" for one in codes]
    )
    (topic,) = scan_files(written(tmp_path, "all", both), since="2025-01-01").scan.candidates
    assert topic.top_features[0] == "5031"
