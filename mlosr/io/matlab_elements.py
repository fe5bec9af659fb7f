"""Checks the framing of a MATLAB file before SciPy sees it.

SciPy's reader trusts each element's type code, and one damaged byte can crash the interpreter.
So it is given only real matrices whose framing is sound; cells, structs and objects stay unread.
"""

import struct
import zlib
from collections.abc import Iterator

from mlosr.io.limits import check_limit

_HEADER_BYTES = 128
_BYTE_ORDERS = {b"IM": "<", b"MI": ">"}
_MATRIX, _COMPRESSED = 14, 15
_NUMBER_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_SPARSE_CLASS, _NUMERIC_CLASSES = 5, range(6, 16)
_COMPLEX_FLAG = 0x800


def keep_real_matrices(content: bytes, file_name: str) -> tuple[bytes, list[str]]:
    """The file with only its real matrices, unpacked, and the names of the variables left out."""
    if 0 in content[:4]:
        # Version 4 has no elements, and SciPy reads it in plain Python.
        return content, []
    order = _BYTE_ORDERS[content[_HEADER_BYTES - 2 : _HEADER_BYTES]]
    kept: list[bytes | memoryview] = [content[:_HEADER_BYTES]]
    left_out = []
    n_bytes = 0
    for kind, body in _elements(memoryview(content)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            # The element's own tag states its size, so that is checked first, and no more is unpacked.
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, 8))
            n_bytes += size
            check_limit(file_name, n_bytes, "bytes when unpacked")
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(body, size + 16)
            if not unpacker.eof:
                raise ValueError("a packed element is not of its stated size")
            kind, body = next(_elements(memoryview(unpacked), order))
        if kind != _MATRIX:
            raise ValueError("a variable is not a matrix element")
        elements = _elements(body, order)
        (_, flags), _, (_, name) = next(elements), next(elements), next(elements)
        flag_bits, _ = struct.unpack(f"{order}II", flags)
        array_class = flag_bits & 0xFF
        if flag_bits & _COMPLEX_FLAG or array_class not in (_SPARSE_CLASS, *_NUMERIC_CLASSES):
            left_out.append(bytes(name).decode("latin-1"))
            continue
        types = [number_type for number_type, _ in elements]
        if len(types) != (3 if array_class == _SPARSE_CLASS else 1) or not _NUMBER_TYPES.issuperset(types):
            raise ValueError("a matrix does not hold numbers")
        kept += [struct.pack(f"{order}II", _MATRIX, len(body)), body]
    return b"".join(kept), left_out


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, position)
        if kind >> 16:
            # Up to four bytes share the eight of their tag.
            kind, size, start, end = kind & 0xFFFF, kind >> 16, position + 4, position + 8
        else:
            start = position + 8
            end = start + size + (0 if kind == _COMPRESSED else -size % 8)
        if start + size > min(end, len(data)):
            raise ValueError("an element is cut short")
        yield kind, data[start : start + size]
        position = end
