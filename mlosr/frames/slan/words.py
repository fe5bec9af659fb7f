"""What the SLAN page says of its pictures."""

from mlosr.experiment.slan import SlanRun
from mlosr.frames.slan import MOST_PANELS

TITLE = "SLAN: does this row have a label that I don't know?"
ROC = "Nearer the top left is better; chance, with as many flags, lies on the diagonal."
BRUSHING = "Drag across bars, or use the arrow keys, to list their rows."


def how_to_read(run: SlanRun, view: str, label: int) -> str:
    if view == "vote":
        return (
            f"A row is flagged when {run.votes_needed} or more of the {len(run.voters)} labels vote unknown."
        )
    if view == "labels":
        which = "each label that votes"
        if len(run.voters) > MOST_PANELS:
            which = f"the {MOST_PANELS} commonest of the {len(run.voters)} labels that vote"
        return f"A panel for {which}. A good one has :blue[known] left of its ρₖ and :orange[unknown] right."
    if label not in run.voters:
        return "No training row has this label, so it has no ρₖ and does not vote."
    return (
        "A residual is the gap between two guesses at a row's labels. The training rows with the label "
        "set ρₖ. Drag the line to move it."
    )
