"""An experiment in the forms that leave the app: tables and a script."""

import re
from pathlib import PurePath

from mlosr.experiment import Experiment


def file_stem(experiment: Experiment) -> str:
    """How the name of an exported file begins: with that of the data set, or of the uploaded file."""
    if experiment.upload is None:
        return experiment.settings["data.name"]
    return re.sub(r"[^\w-]+", "_", PurePath(experiment.upload.file_name).stem)[:50].strip("_-") or "upload"
