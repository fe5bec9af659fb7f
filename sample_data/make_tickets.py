"""Writes the synthetic support tickets beside this file. No sentence here comes from a real ticket."""

import csv
import random
import re
from datetime import date, timedelta
from pathlib import Path

# A sentence is drawn by picking one option from each [a|b|c].
KNOWN = {
    "login": [
        "I [cannot|can't|am unable to] [log in|sign in] [to my account|any more|since the reset]",
        "[my|the] password [is rejected|reset link never arrives|has expired again]",
        "[my account is locked|I am locked out] after [three|a few|several] [attempts|tries]",
    ],
    "billing": [
        "I was charged [twice|too much|the wrong amount] [this month|on my card|for my plan]",
        "[please send|I need|where can I find] [the|last month's|a corrected] invoice",
        "my [card|payment] [was declined|did not go through|keeps failing]",
    ],
    "refund": [
        "[I would like|I want|can I get] [a refund|my money back] [for my order|for last month|in full]",
        "[the|my] refund [has not arrived|is still pending|was less than I paid]",
    ],
    "delivery": [
        "[my|the] [parcel|package|order] [has not arrived|is late|went to the wrong address]",
        "the [tracking number|courier's page] [shows nothing|has not changed for days|says delivered]",
    ],
    "crash": [
        "the [app|program] [crashes|freezes|closes] [on start|when I open a project|every few minutes]",
        "I [get|see] [a blank screen|an error message] and [have to restart|lose my work]",
    ],
    "slow": [
        "[the site|the dashboard|search] is [very slow|sluggish|taking minutes to load]",
        "[pages|reports|uploads] [time out|take forever|load slowly] [in the morning|on my laptop|lately]",
    ],
    "cancellation": [
        "[please|I want to|how do I] [cancel|end] my [subscription|plan|contract]",
        "[stop|turn off] the [automatic|yearly] renewal [of my plan|before it is due]",
    ],
    "export": [
        "[how do I|I need to|is there a way to] [export|download] my [data|contacts|reports] [as CSV|to "
        "Excel]",
        "the [exported|downloaded] [file|spreadsheet] is [empty|missing columns|unreadable]",
    ],
}
NEW = {
    "battery": [
        "[the app|the update|background sync] drains my [battery|phone's battery] [in hours|overnight]",
        "my [phone|tablet] gets hot and the battery [runs flat|drops fast|lasts half a day]",
    ],
    "phishing": [
        "I [got|received] a suspicious [email|text] [asking for my password|with your logo], "
        "is it [a scam|phishing]",
        "[someone sent|there is] a [fake|scam|phishing] [email|link] [pretending to be you|in your name]",
    ],
}
OPENINGS = "[|||Hello, |Hi, |Good morning, |Dear support, |Sorry to bother you, but ]"
JOINS = "[. Also, |. On top of that, |, and |. Besides that, ]"
CLOSINGS = "[.|.|. Thanks.|. Please help.|. This is urgent.|. Can you look into it?|. Thank you in advance.]"

chance = random.Random(0)


def draw(pattern: str) -> str:
    return re.sub(r"\[(.*?)\]", lambda found: chance.choice(found[1].split("|")), pattern)


def ticket(new_share: float) -> tuple[str, str]:
    tags = chance.sample(sorted(KNOWN), chance.choice([1, 1, 2]))
    if chance.random() < new_share:
        tags = [*tags[1:], chance.choice(sorted(NEW))]
        chance.shuffle(tags)
    sentences = [draw(chance.choice((KNOWN | NEW)[tag])) for tag in tags]
    text = draw(OPENINGS) + draw(JOINS).join(sentences) + draw(CLOSINGS)
    return text[0].upper() + text[1:], "; ".join(sorted(tags))


def write(name: str, header: str, rows: list[list[str]]) -> None:
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])


def line(number: int, status: str, new_share: float) -> list[str]:
    day = date(2025, 1, 6) + timedelta(days=number // 5)
    return [f"T-{1000 + number}", day.isoformat(), draw(status), *ticket(new_share)]


if __name__ == "__main__":
    labelled = [line(number, "[closed|closed|resolved]", 0) for number in range(600)]
    new = [line(number, "[open|open|pending]", 0.3) for number in range(600, 900)]
    write("synthetic_tickets_labelled.csv", "id,date,status,text,tags", labelled)
    write("synthetic_tickets_new.csv", "id,date,status,text", [row[:-1] for row in new])
    write("synthetic_tickets_answers.csv", "id,tags", [[row[0], row[-1]] for row in new])
