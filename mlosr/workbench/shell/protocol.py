"""The switch for the SLAN paper's protocol. It sets the features to "none", and restores them when off."""

import streamlit as st

from mlosr.experiment.settings import Settings
from mlosr.workbench.shell import controls, state

_OWN_FEATURES = "_features_before_protocol"
_PAPERS_FEATURES, _PAPERS_TRAIN_SHARE = "none", 0.6


def switch() -> None:
    controls.control("split.protocol", on_change=_follow_switch)


def in_place_of_labels(settings: Settings) -> None:
    """What the data choices show while the protocol chooses the unknown labels."""
    st.caption("The SLAN paper's protocol hides half of the labels, drawn by the seed.")
    st.button("Choose them myself", on_click=_turn_off, width="stretch")
    if settings["split.train_share"] != _PAPERS_TRAIN_SHARE:
        controls.set_button(
            f"Train on the paper's {_PAPERS_TRAIN_SHARE:.0%}",
            {"split.train_share": _PAPERS_TRAIN_SHARE},
            width="stretch",
        )


def _follow_switch() -> None:
    if st.session_state["split.protocol"]:
        st.session_state[_OWN_FEATURES] = st.session_state["features.kind"]
        state.assign({"features.kind": _PAPERS_FEATURES})
    else:
        _turn_off()


def _turn_off() -> None:
    state.assign({"split.protocol": False})
    # Any other features were chosen under the protocol, and so are the visitor's own.
    if st.session_state["features.kind"] == _PAPERS_FEATURES:
        state.assign({"features.kind": st.session_state.get(_OWN_FEATURES, "auto")})
