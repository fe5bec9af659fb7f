"""Draws small pictures, and packs them with a table."""

import io
import zipfile

import numpy as np
from PIL import Image

COLOURS = {"red": (220, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 220), "yellow": (230, 230, 30)}


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def plain(colour, kind="PNG"):
    return saved(Image.new("RGB", (24, 16), COLOURS[colour]), kind)


def colours_of(thumbnails):
    """The name of the colour that is nearest to each thumbnail's."""
    means = [np.asarray(Image.open(io.BytesIO(each))).mean(axis=(0, 1)) for each in thumbnails]
    return [min(COLOURS, key=lambda name: abs(mean - COLOURS[name]).sum()) for mean in means]


def zip_of(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def folder_of(files, folder):
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(file.encode() if isinstance(file, str) else file)
    return folder


def album(colours, seed=0, table=True):
    """The files of a folder with a speckled picture of each of these colours, which is its label."""
    random, files = np.random.default_rng(seed), {}
    for number, colour in enumerate(colours):
        pixels = (COLOURS[colour] + random.normal(0, 20, (7, 7, 3))).clip(0, 255).astype(np.uint8)
        files[f"{number + 1}.png"] = saved(Image.fromarray(pixels))
    lines = "".join(f"{name},{colour}\n" for name, colour in zip(files, colours, strict=True))
    return files | {"labels.csv": f"file,tags\n{lines}"} if table else files
