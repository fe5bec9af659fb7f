"""The palette. It suits colour-blind readers, on light and dark backgrounds."""

KNOWN = "#2B8CD6"
UNKNOWN = "#E8820C"
THRESHOLD = "#C2479B"
NEUTRAL = "#8A8F98"
ACCENT = "#009E73"
CATEGORIES = (ACCENT, "#8E6BD9", "#D4B106", "#56B4E9", "#D55E00", "#CC79A7", "#7A9A01", "#8C613C")

AS_CSS = (
    f":root {{ --known: {KNOWN}; --unknown: {UNKNOWN}; --threshold: {THRESHOLD}; "
    f"--neutral: {NEUTRAL}; --accent: {ACCENT}; }}"
)
