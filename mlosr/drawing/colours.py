"""The palette. It suits colour-blind readers, on light and dark backgrounds."""

KNOWN = "#2B8CD6"
UNKNOWN = "#E8820C"
THRESHOLD = "#C2479B"
NEUTRAL = "#8A8F98"
ACCENT = "#009E73"

AS_CSS = (
    f":root {{ --known: {KNOWN}; --unknown: {UNKNOWN}; --threshold: {THRESHOLD}; "
    f"--neutral: {NEUTRAL}; --accent: {ACCENT}; }}"
)
