"""Where the app's own files are."""

from pathlib import Path


def app_folder() -> Path:
    """The folder of app.py, pages/ and sample_data/: inside an installed wheel, or the checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "_app"
    return installed if installed.is_dir() else package.parent
