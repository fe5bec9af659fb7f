"""What every page shares: state, the data choices, controls, uploads, waiting and style."""

import os

# OpenBLAS's idle threads spin for a tenth of a second, on cores that the browser and other visitors need.
# It reads this once, when NumPy is first imported.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
