"""What a sheet's XML says that python-calamine does not: its size, uncomputed formulas and number types."""

import functools
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

_CHUNK, _LONGEST_TAG = 1 << 22, 200
_COLUMN = re.compile(rb'r="([A-Z]+)[^>/]*+>')
_ROW = re.compile(rb'r="(\d+)')
_WHOLE_BUT_NO_SHORT_INTEGER = re.compile(rb"<v>-?(?:\d++\.0*+|[\d.]++[eE]\+?\d++|\d{16}[\d.]*+)</v>")
_ROW_OR_CELL = re.compile(
    rb'<(row|c)(?=[\s/>])(?=(?:[^>]*?\sr="([A-Z]*)(\d+))?)(?=(?:[^>]*?\ss="(\d+))?)[^>]*>'
    rb"\s*(?:<f[^>]*(?:/>|>[^<]*</f>)\s*)?(?:<v>(-?[\d.]++(?:[eE][+-]?\d++)?)<)?"
)
_UNCOMPUTED = re.compile(
    rb'<c (?![^>]*t="str")[^>]*?r="(\w+)"[^>]*>\s*<f[^>]*(?:/>|>[^<]*</f>)(?!\s*<(?:v>[^<]|is>))'
)


class SheetXml:
    """The XML of the sheet of this name."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive = archive
        book = next(part for part in archive.namelist() if re.search(r"(?i)workbook\d*\.xml$", part))
        self._folder, file = posixpath.split(book)
        sheet = next(one for one in self._part(file).iterfind(".//{*}sheet") if one.get("name") == name)
        key = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
        self._links = [link.attrib for link in self._part(f"_rels/{file}.rels")]
        self._xml = self._read(next(link["Target"] for link in self._links if link["Id"] == key))
        # Programs built on Microsoft's library write <x:c> for <c>.
        if prefixed := re.search(rb"<(\w+:)worksheet", self._xml[:1000]):
            self._xml = self._xml.replace(b"<" + prefixed[1], b"<").replace(b"</" + prefixed[1], b"</")

    def size(self) -> tuple[int, int]:
        """The last row and column that hold a value. Formatting alone can reach the last of a million."""
        end, columns = max(self._xml.rfind(b"</v>"), self._xml.rfind(b"</is>"), 0), set()
        for start in range(0, end, _CHUNK):
            columns.update(_COLUMN.findall(self._xml, start, start + _CHUNK + _LONGEST_TAG))
        last_row = _ROW.search(self._xml, self._xml.rfind(b"<row ", 0, end), end)
        return int(last_row[1]) if last_row else 0, max(map(_column, columns), default=0)

    def first_uncomputed(self) -> str | None:
        """The first cell whose formula was saved without its result, as in "B7"."""
        match = _UNCOMPUTED.search(self._xml) if b"<f" in self._xml else None
        return match[1].decode() if match else None

    def numbers(self) -> Iterator[tuple[int, int, bytes, int]]:
        """Each number's row and column from 0, its stored text, and the digits of a format such as 00000.

        It gives none if no cell is padded, and every whole number is stored as a short integer.
        """
        digits = dict(self._padding_styles())
        if not (digits or _WHOLE_BUT_NO_SHORT_INTEGER.search(self._xml)):
            return
        row = column = 0
        for match in _ROW_OR_CELL.finditer(self._xml):
            tag, letters, number, style, text = match.groups()
            # A row or cell without a reference follows the one before it.
            if tag == b"row":
                row, column = int(number or row + 1), 0
            else:
                column = _column(letters) if letters else column + 1
                if text:
                    yield row - 1, column - 1, text, digits.get(style, 0)

    def _padding_styles(self) -> Iterator[tuple[bytes, int]]:
        for styles in (
            self._part(link["Target"]) for link in self._links if link["Type"].endswith("/styles")
        ):
            codes = {
                one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")
            }
            for number, style in enumerate(styles.iterfind("{*}cellXfs/*")):
                if re.fullmatch("00+", code := codes.get(style.get("numFmtId"), "")):
                    yield b"%d" % number, len(code)

    def _part(self, path: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._read(path))

    def _read(self, path: str) -> bytes:
        return self._archive.read(posixpath.normpath(posixpath.join("/", self._folder, path))[1:])


@functools.lru_cache(maxsize=1024)
def _column(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[-8:])))
