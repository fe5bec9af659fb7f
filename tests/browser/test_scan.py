import pandas as pd
from playwright.sync_api import expect

from mlosr.data.samples import tickets_file
from tests.browser import driver
from tests.browser.driver import choose, download, go_to, press, problems, table
from tests.scan.tickets import with_batteries

LIVE = "**b** <i>i</i> [a](http://example.invalid)"


def test_a_new_user_scans_two_files(visit):
    page = visit("scan")
    assert "battery" in str(table(page, "topics"))
    press(page, "Scan your own files")
    driver.upload(page, "labelled", "old.csv", tickets_file("labelled").read_bytes())
    driver.upload(page, "new", "new.csv", tickets_file("new").read_bytes())
    assert "Left out 'status'" in page.get_by_test_id("stAlertContentWarning").inner_text()
    press(page, "Keep status")
    assert "status" in page.get_by_test_id("stAlertContentWarning").inner_text()
    press(page, "Leave it out")
    assert page.get_by_test_id("stAlertContentWarning").count() == 0
    found = table(page, "topics")
    assert "battery" in str(found)

    press(page, "Take it away")
    result = pd.read_csv(download(page, "Batch (CSV)"))
    assert result["id"].tolist() == pd.read_csv(tickets_file("new"))["id"].tolist()
    assert result["candidate"].value_counts().sort_index().tolist() == [int(row[0]) for row in found.values()]
    sheets = pd.read_excel(download(page, "Batch (Excel)"), engine="openpyxl", sheet_name=None)
    assert any(result["flagged"].equals(sheet.get("flagged")) for sheet in sheets.values())
    page.keyboard.press("Escape")
    driver.settle(page)

    press(page, "Check")
    assert {row[1] for row in table(page, "check").values()} == {"yes"}
    go_to(page, "SLAN")
    press(page, "Data choices")
    choose(page, "data.name", "Your own file")
    page.keyboard.press("Escape")
    assert "SLAN" in driver.widget(page, "answer").inner_text()
    go_to(page, "Scan")
    assert table(page, "topics") == found


def test_the_map_follows_the_slider_and_leads_to_the_rows(visit):
    page = visit("scan")
    drawing, cards = page.locator(".st-key-map .drawing"), page.locator(".st-key-scan_cards .card b")
    plot = drawing.locator(".plot").bounding_box()
    assert plot["height"] >= 340
    assert plot["y"] + plot["height"] <= 768
    press(page, "Take it away")
    found = pd.read_csv(download(page, "Batch (CSV)"))
    page.keyboard.press("Escape")
    driver.settle(page)

    # An input event without a change event is a drag that has not been let go.
    drag = """async (slider, rate) => {
        slider.value = rate;
        slider.dispatchEvent(new Event("input"));
        await new Promise(requestAnimationFrame);
    }"""
    for rate in (0.01, 0.07, 0.5):
        page.get_by_role("slider").evaluate(drag, rate)
        n_flagged = (found["p_value"] <= rate).sum()
        assert driver.widget(page, "flag_counts").inner_text() == (
            f"A flag only asks for a look. This rate flags {n_flagged}, "
            f"and would flag about {300 * rate:.0f} by chance."
        )
        assert drawing.locator("svg > .points").last.get_attribute("d").count("M") == n_flagged
    assert "false_alarms" not in page.url

    def titles(number):
        return {f"New row {row + 1}" for row in found.index[found["candidate"] == number]}

    drawing.locator(".name", has_text="2: ").click()
    driver.settle(page)
    assert set(cards.all_inner_texts()) == titles(2)
    page.mouse.click(*driver.place_of(drawing, int(found["unknown_score"][found["candidate"] == 1].idxmax())))
    driver.settle(page)
    assert set(cards.all_inner_texts()) == titles(1)
    uncovered = drawing.evaluate(
        """({points}) => points.find(one => one.row >= 300
            && points.every(other => other === one || Math.hypot(other.x - one.x, other.y - one.y) > 5)
        ).row"""
    )
    page.mouse.click(*driver.place_of(drawing, uncovered))
    driver.settle(page)
    assert (
        cards.first.inner_text()
        == drawing.locator(".tip b").inner_text()
        == f"Labelled row {uncovered - 299}"
    )


def test_the_cut_follows_the_mouse_the_keys_and_a_finger(visit):
    page, rows = visit("scan"), with_batteries()
    press(page, "Scan your own files")
    driver.upload(page, "labelled", "all.csv", rows.to_csv(index=False).encode())
    chart, days = driver.widget(page, "cut"), pd.date_range("2024-08-04", "2025-03-06")
    bars = chart.locator(".bars").bounding_box()

    def place(day):
        return bars["x"] + bars["width"] * days.get_loc(day) / (len(days) - 1), bars["y"] + bars["height"] / 2

    def wait_for_cut(day):
        expect(chart).to_contain_text(f"{(rows['date'] >= day).sum()} rows from {day} on")
        typed = driver.widget(page, "scan_since").get_by_role("spinbutton")
        expect(typed).to_have_text(day.split("-"), timeout=120_000)
        driver.settle(page)

    held = "2025-02-01"
    if not driver.FIREFOX:
        with driver.finger(page) as swipe:
            swipe(*place(held), across=place("2024-11-01")[0] - place(held)[0])
        wait_for_cut(held := "2024-11-01")
    page.mouse.move(*place(held))
    page.mouse.down()
    page.mouse.move(*place("2024-12-30"), steps=3)
    page.mouse.up()
    wait_for_cut("2024-12-30")
    for _ in range(2):
        chart.get_by_role("slider").press("ArrowRight")
    wait_for_cut("2025-01-01")
    press(page, "Scan from this date")
    assert "85 new rows" in driver.widget(page, "summary").inner_text()

    page.get_by_label("The label's name").press_sequentially("power")
    press(page, "Accept")
    press(page, "older row")
    driver.widget(page, "scan_cards").get_by_role("checkbox").first.check()
    driver.settle(page)
    press(page, "Take it away")
    assert pd.read_csv(download(page, "and 1 older row"))["tags"][150:153].str.contains("power").sum() == 1


def test_text_in_a_file_stays_text_on_every_page(visit):
    tickets = pd.read_csv(tickets_file("labelled"))
    tickets["text"] += f" {LIVE} <img src=x> ![x](x.png)"
    tickets["tags"] = (
        tickets["tags"].str.replace("billing", "<b>**x**</b>").str.replace("slow", "<a href=x>y</a>")
    )
    page = visit("data?data.name=upload&lsmm.max_iter=2&view.inspect=votes&view.detect=candidates")
    driver.upload(page, "labelled", "__mine__.csv", tickets.to_csv(index=False).encode())
    assert LIVE in page.inner_text('[data-testid="stMain"]').replace("\u2060", "")
    assert "<b>**x**</b>" in driver.widget(page, "frequencies").inner_text()
    for title in ("Overview", "SLAN", "LSMM", "Detect", "Inspect", "Scan", "Data"):
        go_to(page, title)
        main = page.get_by_test_id("stMain")
        assert not problems(page)
        assert (
            main.locator('img, a:not([href^="#"], [data-testid="stPageLink-NavLink"]), :is(td, p) i').count()
            == 0
        )
        assert not {"b", "x", "mine"} & set(main.locator("strong").all_inner_texts())
