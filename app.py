"""The workbench. Start it with `streamlit run app.py` or `mlosr app`."""

from pathlib import Path

import streamlit as st

from mlosr.workbench.shell import frame, looking_ahead, warm_up

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(page_icon="🏷️", layout="wide", initial_sidebar_state=270)
    pages = [
        st.Page(PAGES / "overview.py", title="Overview", default=True),
        st.Page(PAGES / "learn.py", title="Learn"),
        st.Page(PAGES / "data.py", title="Data"),
        st.Page(PAGES / "slan.py", title="SLAN"),
        st.Page(PAGES / "lsmm.py", title="LSMM"),
        st.Page(PAGES / "detect.py", title="Detect"),
        st.Page(PAGES / "inspect_rows.py", title="Inspect", url_path="inspect"),
        st.Page(PAGES / "sweep.py", title="Sweep"),
        st.Page(PAGES / "compare.py", title="Compare"),
        st.Page(PAGES / "scan.py", title="Scan"),
    ]
    frame.run(pages)


# With a plain script, a direct link to a page would skip this file on a fresh server.
app = st.App(main, lifespan=warm_up.in_background, routes=[looking_ahead.ROUTE])
