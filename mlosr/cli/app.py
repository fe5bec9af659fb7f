"""`mlosr app`."""

import os
import runpy
import sys

import click


@click.command()
@click.option("--address", default="127.0.0.1", show_default=True, help="Where to listen.")
@click.option("--port", type=click.IntRange(1, 65535), help="By default, the first free one from 8501.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--detector",
    "own_detectors",
    multiple=True,
    metavar="MODULE:CLASS",
    help="Add your own detector. MODULE may be a file in this folder. Repeat to add several.",
)
@click.option("--no-uploads", is_flag=True, help="Accept no files from visitors.")
def app(
    address: str, port: int | None, no_browser: bool, no_uploads: bool, own_detectors: tuple[str, ...]
) -> None:
    """Start the workbench."""
    from mlosr._core.locations import app_folder

    if not address.strip():
        raise click.BadParameter("it is empty, which would listen everywhere.", param_hint="--address")
    if own_detectors:
        from mlosr import methods

        methods.own_detectors(own_detectors)
        os.environ[methods.OWN_DETECTORS_VARIABLE] = "\n".join(own_detectors)
    options = {
        "server.address": address,
        "browser.gatherUsageStats": "false",
        "server.showEmailPrompt": "false",
    }
    if address in ("0.0.0.0", "::"):
        # Streamlit would otherwise ask an outside service for this machine's public address.
        options["browser.serverAddress"] = "localhost"
    if no_uploads:
        from mlosr.experiment.uploads import UPLOADS_VARIABLE

        os.environ[UPLOADS_VARIABLE] = "off"
        options["server.maxUploadSize"] = "0"
    if port is not None:
        options["server.port"] = str(port)
    if no_browser:
        options["server.headless"] = "true"
    flags = [f"--{name}={value}" for name, value in options.items()]
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    try:
        # `python -m streamlit` in this very process: however mlosr is ended, no server outlives it.
        runpy.run_module("streamlit", run_name="__main__")
    except OSError as error:
        raise click.ClickException(
            f"The app cannot listen on {address} ({error.strerror}). Choose another --address or --port."
        ) from None
