"""What made a missed row look known."""

import streamlit as st

from mlosr.experiment import Experiment, vote_checks
from mlosr.experiment.inspect import run
from mlosr.experiment.inspect.resemblance import lowering_parts, resemblance, share_of_known_above
from mlosr.experiment.slan import run_slan
from mlosr.workbench.shell import row_views, text

_N_NAMED = 3
_LEAST_SHARE = 0.25


def show_findings(experiment: Experiment, key: str, position: int) -> None:
    near = resemblance(experiment.problem, run.space_for(experiment, key), position)
    findings = [_parts(experiment, key, position), _compared("Training rows lie nearer", near.share_farther)]
    if shared := [f"{n} with :blue[{text.plain(name)}]" for name, n in near.shared_labels.items() if n]:
        findings.append(f"Its {len(near.distances)} nearest share known labels with it: {', '.join(shared)}.")
    if key == run.VOTE:
        findings += _lasso(experiment, position)
    if lines := [f"- {finding}" for finding in findings if finding]:
        st.markdown("\n".join(["**What made it look known**", *lines]))


def show_nearest(experiment: Experiment, key: str, position: int) -> None:
    problem, space = experiment.problem, run.space_for(experiment, key)
    near = resemblance(problem, space, position)
    distance = "LSMM's global metric" if space else "Euclidean distance"
    st.subheader(f"Its nearest training rows, by {distance}")
    row_views.show_rows(problem, near.training_rows, "resembled", figures=("Distance", near.distances))


def _parts(experiment: Experiment, key: str, position: int) -> str:
    # A photograph's features mean nothing to a reader, who has the photographs that it resembles.
    if experiment.problem.row_view == "photo":
        return ""
    found = lowering_parts(experiment, key, position)
    named = [
        f"{text.plain(part.name)} (+{rise:.2g})"
        for part, rise in zip(found.parts[:_N_NAMED], found.falls, strict=False)
    ]
    if not named:
        return ""
    change = "taken out" if all(part.word for part in found.parts[:_N_NAMED]) else "as usual"
    return f"It would score higher if one of these were {change}: {', '.join(named)}."


def _lasso(experiment: Experiment, position: int) -> list[str]:
    lasso = vote_checks.lasso_of(run_slan(experiment))
    measures = {
        f"SLAN's weights for it sum to {lasso.weight_sums[position]:.2f}, nearer to 1": lasso.gaps,
        "SLAN's reconstruction leaves less of it over": lasso.errors,
    }
    return [
        _compared(finding, share_of_known_above(experiment.problem, values, position))
        for finding, values in measures.items()
    ]


def _compared(finding: str, share: float) -> str:
    """The finding, if it puts the row among the known rows and not at their edge."""
    if share >= _LEAST_SHARE:
        return f"{finding} than for **{text.percent(share)}** of the :blue[known test rows]."
    return ""
