"""The switch that compares texts and photographs by meaning, and the offer to download its model."""

import streamlit as st

from mlosr._core.checks import InputError
from mlosr.data.encoders import minilm
from mlosr.data.encoders.hub import HubModel
from mlosr.workbench.shell import controls, text


def encoder_switch(model: HubModel = minilm.FILES) -> str | None:
    """Draws the switch, and returns the model's name: None while the switch is off or the model is absent."""
    controls.control("features.encoder")
    if not st.session_state["features.encoder"]:
        return None
    meanwhile = f"Comparing {without(model)}"
    try:
        if model is minilm.FILES:
            minilm.check_installed()
        offer = f"{meanwhile} until the model is here. No row leaves this machine."
        return model.name if model.is_downloaded() or download_on_request(model, offer) else None
    except InputError as error:
        st.warning(f"{meanwhile}. {text.message(error.message)}")
        return None


def without(model: HubModel) -> str:
    """How rows are compared without the model."""
    return "by words alone" if model is minilm.FILES else "by colours alone"


def download_on_request(model: HubModel, why: str, key: str | None = None) -> bool:
    """Offers to download the model, and returns whether it is there. A link alone never starts that."""
    offer = st.empty()
    with offer.container(gap="xsmall"):
        st.caption(why)
        if not st.button(f"Download it ({model.n_bytes / 1e6:.0f} MB)", key=key, icon=":material/download:"):
            return False
    model.fetch()
    offer.empty()
    return True
