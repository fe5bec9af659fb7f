"""The SLAN or LSMM page of an experiment, as one HTML file."""

from dataclasses import replace

from mlosr._core.wording import counted, listed
from mlosr.drawing.markup import tag
from mlosr.experiment import Experiment
from mlosr.experiment.settings.file import to_json
from mlosr.offline import document
from mlosr.offline.experiment.lsmm import lsmm_page
from mlosr.offline.experiment.slan import slan_page

PAGES = {"slan": slan_page, "lsmm": lsmm_page}

_MOST_NAMES = 12


def experiment_html(experiment: Experiment, part: str) -> bytes:
    source, split = experiment.source, experiment.problem.split
    page = PAGES[part](experiment)
    hidden = f" Hidden from training: {listed(split.unknown_labels, _MOST_NAMES)}."
    about = (
        f"{source.title}: {counted(len(split.train_rows), 'training row')} and "
        f"{counted(len(split.test_rows), 'test row')}.{hidden if split.unknown_labels else ''}"
    )
    footer = [
        None if experiment.upload else tag("p", f"{source.about} {source.credit}"),
        tag("details", tag("summary", "The saved settings"), tag("pre", to_json(experiment.settings))),
    ]
    start = document.FOLDER / "experiment" / "start.js"
    pages = {part: replace(page, note=f"{page.note} {about}")}
    return document.as_html(f"{source.title} · {page.title}", pages, start, footer)
