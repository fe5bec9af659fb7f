"""The switch that compares texts by meaning as well as by words."""

import streamlit as st

from mlosr._core.checks import InputError
from mlosr.data.encoders import minilm
from mlosr.workbench.shell import controls, text


def encoder_switch() -> str | None:
    """Draws the switch, and returns the `encoder` for `Features`: None while it is off or unavailable."""
    controls.control("features.encoder")
    if not st.session_state["features.encoder"]:
        return None
    try:
        minilm.check_installed()
        return minilm.NAME if minilm.FILES.is_downloaded() or _download_on_request() else None
    except InputError as error:
        st.warning(f"Comparing by words alone. {text.plain(str(error))}")
        return None


def _download_on_request() -> bool:
    """Offers to download the model, and returns whether it is there. A link alone never starts that."""
    offer = st.empty()
    with offer.container(gap="xsmall"):
        st.caption("Comparing by words alone until the English model is here. No text leaves this machine.")
        if not st.button(f"Download it ({minilm.FILES.megabytes} MB)", icon=":material/download:", width="stretch"):
            return False
    minilm.fetch()
    offer.empty()
    return True
