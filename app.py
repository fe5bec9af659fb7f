"""The workbench. Start it with `streamlit run app.py` or `mlosr app`."""

from pathlib import Path

import streamlit as st

from mlosr.workbench.shell import frame, looking_ahead, warm_up

PAGES = Path(__file__).resolve().parent / "pages"


def main() -> None:
    # A Material icon here would be fetched from the internet.
    st.set_page_config(page_icon="🏷️", layout="wide", initial_sidebar_state=270)
    sections = {
        "": [
            st.Page(PAGES / "overview.py", title="Overview", default=True),
            st.Page(PAGES / "learn.py", title="Learn"),
        ],
        "Experiment": [
            st.Page(PAGES / "data.py", title="Data: hide labels"),
            st.Page(PAGES / "slan.py", title="SLAN: recognise unknown rows"),
            st.Page(PAGES / "lsmm.py", title="LSMM: learn distances"),
            st.Page(PAGES / "detect.py", title="Detect: rank all detectors"),
            st.Page(PAGES / "inspect_rows.py", title="Inspect: explain one row", url_path="inspect"),
        ],
        "Study": [
            st.Page(PAGES / "sweep.py", title="Sweep: vary a parameter"),
            st.Page(PAGES / "compare.py", title="Compare: check the papers"),
        ],
        "Your own data": [st.Page(PAGES / "scan.py", title="Scan: check a new batch")],
    }
    frame.run(sections)


# With a plain script, a direct link to a page would skip this file on a fresh server.
app = st.App(main, lifespan=warm_up.in_background, routes=[looking_ahead.ROUTE])
