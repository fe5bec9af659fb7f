"""What made a missed row look known."""

import math

import streamlit as st

from mlosr.experiment import Experiment, vote_checks
from mlosr.experiment.inspect import run
from mlosr.experiment.inspect.resemblance import lowering_parts, resemblance, share_of_known_above
from mlosr.experiment.slan import run_slan
from mlosr.workbench.shell import row_views, text

_N_NAMED = 3


def show_findings(experiment: Experiment, key: str, position: int) -> None:
    near = resemblance(experiment.problem, run.space_for(experiment, key), position)
    findings = [_parts(experiment, key, position)]
    if not math.isnan(near.share_farther):
        findings.append(
            f"It lies nearer to training rows than **{text.percent(near.share_farther)}** of the "
            ":blue[known test rows] do."
        )
    if near.shared_labels:
        counts = (f"{count} with :blue[{text.plain(name)}]" for name, count in near.shared_labels.items())
        findings.append(
            f"It has known labels too. Among its {len(near.distances)} nearest: {', '.join(counts)}."
        )
    if key == run.VOTE:
        findings.append(_weights(experiment, position))
    if lines := [f"- {finding}" for finding in findings if finding]:
        st.markdown("\n".join(["**What made it look known**", *lines]))


def show_nearest(experiment: Experiment, key: str, position: int) -> None:
    problem, space = experiment.problem, run.space_for(experiment, key)
    near = resemblance(problem, space, position)
    distance = "LSMM's global metric" if space else "Euclidean distance"
    st.subheader(f"The training rows that it resembles, by {distance}")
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


def _weights(experiment: Experiment, position: int) -> str:
    lasso = vote_checks.lasso_of(run_slan(experiment))
    gap, error = (
        share_of_known_above(experiment.problem, values, position) for values in (lasso.gaps, lasso.errors)
    )
    if math.isnan(gap):
        return ""
    return (
        f"SLAN's weights for it sum to {lasso.weight_sums[position]:.2f}, which is nearer to 1 than for "
        f"**{text.percent(gap)}** of the known test rows. They leave less of it over than for "
        f"**{text.percent(error)}**."
    )
