import streamlit as st

from mlosr._core.digest import digest
from mlosr.benchmark import live, tables
from mlosr.benchmark.methods import METHODS
from mlosr.benchmark.published import stored
from mlosr.experiments.sources import describe_source, load_data
from mlosr.ui import comparison, controls, display, state, text

settings = state.current()
st.title("Compare: do the papers' tables hold up?")
protocol = settings["compare.paper"]
splits, origin = stored(protocol)
full = tables.compare(protocol, splits)
metrics = [name for name in tables.COLUMNS if name in splits]
metric = settings["compare.metric"] if settings["compare.metric"] in metrics else metrics[0]
is_detection = metric in ("f_measure", "auroc")
batch = "all" if is_detection else settings["compare.batch"]

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.control("compare.paper")
    controls.menu_of(
        "compare.metric",
        metrics,
        metric,
        format_func=lambda name: display.heading(tables.COLUMNS[name]),
        width=230,
    )
    if protocol == "slan" and not is_detection:
        controls.control("compare.batch")

part = comparison.shown_part(full, metric, batch)
display.answer(comparison.verdict(protocol, part, metric))
st.caption(
    f"Our mean ± standard deviation over ten splits, and *in grey italics the published one*. {tables.LEGEND}"
)
comparison.show(protocol, part, "stored")
comparison.download_buttons(protocol, full, f"{protocol}-comparison")
with st.expander(f"These results are stored, from mlosr {', '.join(origin['versions'])}. The commands:"):
    st.code("\n".join(origin["commands"]), language="bash", wrap_lines=True)

st.header(f"Try it on {text.plain(describe_source(settings['data.name']).title)}")
with st.container(horizontal=True, vertical_alignment="bottom"):
    methods = st.multiselect(
        "Methods", METHODS[protocol], live.QUICK_METHODS[protocol], key=f"methods_{protocol}"
    )
    request = digest((protocol, methods, settings.only("data", "seed")))
    label = f"Run {live.N_SPLITS} splits of up to {live.N_ROWS} rows"
    st.button(label, on_click=state.assign, args=({"_compared": request},), disabled=not methods, key="run")
if st.session_state.get("_compared") == request:
    data = load_data(settings | {"split.protocol": False})
    small = live.run_small(protocol, data, methods, settings["seed"])
    failed = small.dropna(subset="error").drop_duplicates("method")
    display.cautions([f"{line.method} failed. {line.error}" for line in failed.itertuples()])
    result = tables.compare(protocol, small)
    comparison.show(protocol, comparison.shown_part(result, metric, batch), "live")
    st.caption(
        f"{tables.COLUMNS[metric].title}, for the methods that have one. So few splits seldom earn a mark."
    )
    comparison.download_buttons(protocol, result, f"{protocol}-small")
