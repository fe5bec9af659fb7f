import streamlit as st

from mlosr._core.arrays import sample_rows
from mlosr.data.statistics import describe
from mlosr.experiments.parameters import UPLOAD
from mlosr.experiments.problem import prepare, protocol_unknown_count
from mlosr.experiments.sources import describe_source, load_data
from mlosr.plots import labels
from mlosr.ui import controls, display, own_data, row_views, state, text


def adopt_the_papers_choices() -> None:
    if st.session_state["split.protocol"]:
        state.assign({"features.kind": "none", "split.train_share": 0.6})
    elif st.session_state["features.kind"] == "none":
        state.assign({"features.kind": "auto"})


settings = state.current()
source = describe_source(settings["data.name"])
st.title(f"Data: {text.plain(source.title)}" + " :gray-badge[generated]" * source.generated)
st.markdown(text.plain(source.about) + f" :gray[({text.plain(source.credit)})]" * bool(source.credit))

summary, protocol = st.columns([2.4, 1], gap="medium")
if settings["data.name"] == UPLOAD:
    own_data.show_reading()
with protocol.container(border=True, gap="xsmall"):
    controls.control("split.protocol", on_change=adopt_the_papers_choices)
    if settings["split.protocol"]:
        controls.slider_up_to("split.batch_labels", protocol_unknown_count(load_data(settings)))
    else:
        st.caption("Drops rare labels, hides a random half of the rest, and takes the features as they are.")

problem = prepare(settings)
data, split, counts = problem.data, problem.split, problem.row_counts()
with summary.container(gap="xsmall"):
    display.answer(
        f"**{counts['training']:,}** rows train. Of the {len(split.test_rows):,} test rows, "
        f"**{split.is_unknown.sum():,}** have :orange[an unknown label]."
    )
    display.cautions(problem.cautions())
    display.chart(
        labels.row_counts(counts),
        "No row with an unknown label trains. A mixed row has both known and unknown labels.",
        key="split",
    )

figures = describe(data)
table = {
    "Rows": f"{figures.n_rows:,}",
    "Features": f"{figures.n_features:,}",
    "Labels": f"{figures.n_labels:,}",
    "Labels a row (LCard)": text.figure(figures.cardinality),
    "Label density (LDen)": text.figure(figures.density),
    "Distinct label sets (DL)": f"{figures.n_label_sets:,}",
    "Label sets a row (PDL)": text.figure(figures.label_set_share),
}
display.table([table], key="statistics")

cut = f" {labels.MAX_LABELS} of the {figures.n_labels} labels are shown." * (
    figures.n_labels > labels.MAX_LABELS
)
left, right = st.columns(2, gap="medium")
with left:
    display.chart(
        labels.frequencies(data, split.unknown_labels), f"How common each label is.{cut}", key="frequencies"
    )
with right:
    how_to_read = "A strong cell means that the row's label often comes with the column's."
    display.chart(labels.cooccurrences(data, split.unknown_labels), how_to_read, key="cooccurrence")

st.header("Sample rows")
row_views.show_rows(problem, sample_rows(figures.n_rows, 6), source.row_view, key="sample")
st.header("Features")
st.markdown(
    f"{text.plain(problem.features.description_)} The methods see {problem.X_train.shape[1]:,} columns."
)
