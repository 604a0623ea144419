"""Draws the gallery: a sheet of the figures in each solved lesson. Run it after changing one."""

import base64
import io
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image, ImageOps

from polytutor import lessons

HERE = Path(__file__).parent
SOLUTIONS = HERE.parent.parent / "notebooks/solutions"
TILE = (480, 320)
COLUMNS = 2


def figures(path: Path) -> list[Image.Image]:
    """The pictures that a notebook shows when it is run."""
    book = nbformat.read(path, 4)
    NotebookClient(book).execute()
    shown = (out.get("data", {}) for cell in book.cells for out in cell.get("outputs", []))
    pngs = (data["image/png"] for data in shown if "image/png" in data)
    return [Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB") for png in pngs]


def sheet(pictures: list[Image.Image]) -> Image.Image:
    """The pictures in rows, with few enough colours to make a small file."""
    width, height = TILE
    rows = -(-len(pictures) // COLUMNS)
    whole = Image.new("RGB", (COLUMNS * width, rows * height), "white")
    for place, picture in enumerate(pictures):
        row, column = divmod(place, COLUMNS)
        whole.paste(ImageOps.pad(picture, TILE, color="white"), (column * width, row * height))
    return whole.quantize(64, Image.Quantize.FASTOCTREE)


if __name__ == "__main__":
    page = ["# The lessons' figures"]
    for number, slug in enumerate(lessons.SLUGS, start=1):
        notebook = lessons.file_name(slug)
        if pictures := figures(SOLUTIONS / notebook):
            sheet(pictures).save(HERE / f"{slug}.png", optimize=True)
            heading = f"## [{number}. {slug}](../../notebooks/{notebook})"
            page += [heading, f"![{lessons.load(slug).title}]({slug}.png)"]
    (HERE / "README.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")
