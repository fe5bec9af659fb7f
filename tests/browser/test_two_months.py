import pandas as pd
from click.testing import CliRunner

from mlosr import load_dataset
from mlosr.cli import main
from tests.browser import driver
from tests.browser.driver import choose, download, press, problems, table

KNOWN = ["card_arrival", "exchange_rate", "change_pin", "terminate_account", "age_limit", "atm_support"]
NEW = ["verify_source_of_funds", "why_verify_identity"]
NAME = "identity *checks*"


def months():
    """Labelled messages, and two batches in which two more intents turn up."""
    data = load_dataset("banking77")
    intents = [data.label_names[label] for label in data.Y.argmax(axis=1)]
    rows = pd.DataFrame({"text": data.X.iloc[:, 0].str.strip(), "tags": intents}).iloc[:10_003]
    rows = rows.sample(frac=1, random_state=0)
    rows.insert(0, "id", [f"M-{row}" for row in rows.index])
    turn, is_known, is_new = rows.groupby("tags").cumcount(), rows["tags"].isin(KNOWN), rows["tags"].isin(NEW)
    return (
        rows[is_known & (turn < 40)],
        rows[is_known & turn.between(40, 59) | is_new & (turn < 40)],
        rows[is_known & turn.between(60, 79) | is_new & turn.between(40, 79)],
    )


def csv(rows):
    return rows.to_csv(index=False).encode()


def asks_before_leaving(page):
    return page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")


def test_a_label_that_is_named_in_one_month_is_known_in_the_next(catalogue_at_hand, visit, tmp_path):
    labelled, first, second = months()
    old, new, out = (tmp_path / name for name in ("old.csv", "may.csv", "out.csv"))
    old.write_bytes(csv(labelled))
    new.write_bytes(csv(first.drop(columns="tags")))
    page = visit("scan")
    press(page, "Scan your own files")
    driver.upload(page, "labelled", old.name, old.read_bytes())
    driver.upload(page, "new", new.name, new.read_bytes())
    page.keyboard.press("Escape")
    assert list(table(page, "topics")) == ["1", "2"]
    assert not asks_before_leaving(page)

    page.get_by_label("The label's name").press_sequentially(NAME)
    press(page, "Accept")
    press(page, "Topic 2")
    choose(page, "scan_existing_label", "Merge with identity")
    assert [line[-1] for line in table(page, "topics").values()] == [NAME, NAME]
    assert f"2: ✓ {NAME}" in driver.widget(page, "map").text_content()

    # Several clicks before the server can answer one, a change of mind among them, and then the keyboard.
    boxes = driver.widget(page, "scan_cards").get_by_role("checkbox")
    rows = boxes.evaluate_all("boxes => boxes.map(box => Number(box.value))")
    boxes.evaluate_all("boxes => [0, 1, 2, 1].forEach(place => boxes[place].click())")
    boxes.nth(3).press("Space")
    driver.settle(page)
    assert boxes.nth(3).evaluate("box => box === document.activeElement && !box.checked")
    assert asks_before_leaving(page)

    press(page, "Take it away")
    batch = pd.read_csv(download(page, "Batch (CSV)"))
    kept, review = download(page, "Labelled file").read_bytes(), download(page, "Review file (JSON)")
    accepted = batch["candidate"].notna() & ~batch.index.isin([rows[0], rows[2], rows[3]])
    assert kept.startswith(b"id,text,tags")
    arguments = [old, new, "--review", review, "--save-labelled", out]
    result = CliRunner().invoke(main, ["scan", *map(str, arguments)])
    assert result.exit_code == 0, result.output
    assert out.read_bytes() == kept
    added = pd.read_csv(out).iloc[len(labelled) :]
    assert added["id"].tolist() == batch["id"][accepted].tolist()
    assert added["tags"].str.contains(NAME, regex=False).all()
    page.keyboard.press("Escape")
    driver.settle(page)
    assert not asks_before_leaving(page)

    press(page, "Files")
    driver.upload(page, "new", "june.csv", csv(second.drop(columns="tags")))
    assert table(page, "topics")
    driver.upload(page, "labelled", "kept.csv", kept)
    page.keyboard.press("Escape")
    assert not table(page, "topics")
    press(page, "Take it away")
    predicted = pd.read_csv(download(page, "Batch (CSV)"))["predicted_labels"].fillna("")
    is_predicted = predicted.str.contains(NAME, regex=False).to_numpy()
    is_new = second["tags"].isin(NEW).to_numpy()
    assert is_predicted[is_new].mean() >= 0.75
    assert is_predicted[~is_new].mean() <= 0.1
    assert not problems(page)
